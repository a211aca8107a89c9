from finaudit.trail import exports  # noqa: F401  (declares its job)
