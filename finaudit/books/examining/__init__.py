"""Runs the checks and tests, sets aside what is routine, and ranks the findings."""
