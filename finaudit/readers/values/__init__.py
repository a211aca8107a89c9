"""What one cell holds: numbers, dates, periods and currencies as people write them."""
