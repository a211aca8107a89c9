"""What an account is, judged from its type and its English name. Start at `meaning`."""
