"""The text of annual reports: how it comes in with an import, and how it is kept."""
