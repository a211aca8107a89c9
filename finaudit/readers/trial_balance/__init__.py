"""Balances by account. Start at `reading`."""
