"""The filings behind a portfolio's figures, and their revisions."""
