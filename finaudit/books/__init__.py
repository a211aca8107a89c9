"""Audit work on a client's books, on plain tables. Nothing here imports Django."""
