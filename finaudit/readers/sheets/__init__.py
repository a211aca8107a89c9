"""Workbooks with a sheet for each company, year or statement, read as one table."""
