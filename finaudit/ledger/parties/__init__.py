"""Vendors and customers, ranked with reasons, and aged lists. Nothing here imports Django."""
