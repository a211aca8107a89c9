"""What the cases app tells the apps above it."""

from django.dispatch import Signal

# Sent inside the transaction with `case`, `action` (such as "approved") and `user` (None for a rule).
case_changed = Signal()

# An engagement was saved with another materiality. A receiver may refuse that. Arguments: engagement.
materiality_typed = Signal()

# A sample is being planned. A receiver may answer with performance materiality. Arguments: engagement.
tolerable_error_sought = Signal()
