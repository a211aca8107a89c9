"""Vendors and customers, ranked with reasons, and aged lists."""
