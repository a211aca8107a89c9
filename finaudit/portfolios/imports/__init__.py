"""From an uploaded file to a new version of a portfolio's data, and back by undo."""
