"""Checks of a ledger as a whole: control totals, numbering, agreement and digits."""
