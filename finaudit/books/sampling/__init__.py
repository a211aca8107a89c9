"""Audit sampling: the plan, the draw and the projection."""
