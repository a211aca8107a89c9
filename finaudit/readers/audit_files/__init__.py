"""Standard audit files, each of which holds a journal with its accounts and opening balances."""
