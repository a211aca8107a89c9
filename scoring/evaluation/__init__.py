"""How good a ranking is, and whether it still holds."""
