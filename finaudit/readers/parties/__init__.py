"""Lists of vendors, customers or staff, and aged lists of their balances."""
