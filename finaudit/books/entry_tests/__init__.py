"""The journal-entry tests, each a function and its declaration."""
