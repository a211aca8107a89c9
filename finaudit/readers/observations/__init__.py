"""Entities' figures by period. Start at `proposal`, then `reading`."""
