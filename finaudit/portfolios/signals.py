"""What this app tells higher ones. Each signal is sent inside the transaction of the change."""

from django.dispatch import Signal

# Arguments: portfolio, user.
portfolio_created = Signal()

# Someone joined or left, or has another role. Arguments: portfolio, member, user (who did it).
member_changed = Signal()

# A version was published. Arguments: portfolio, version, user, outcomes_changed (what a model learns
# from differs: known outcomes, or the figures of their rows) and settings_changed (columns, line items,
# unit, concern).
data_changed = Signal()

# An import was applied, changed nothing or failed. Arguments: upload (the Import).
import_finished = Signal()

# One entity is about to become another. Move what is neither frozen nor signed. Arguments: entity, into,
# user, version (the one that is being written).
entities_merged = Signal()
