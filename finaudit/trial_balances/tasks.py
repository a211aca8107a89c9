from finaudit.trial_balances import importing  # noqa: F401  (declares its kind of file)
