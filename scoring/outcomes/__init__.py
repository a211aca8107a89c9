"""Ranking from known outcomes: what is learnt from, the folds, and their blend."""
