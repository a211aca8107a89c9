"""Figures as a kind of file: fitted to a portfolio's columns, merged into a new version, and undone."""
