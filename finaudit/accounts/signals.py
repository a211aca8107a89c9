"""What this app tells higher ones. Each signal is sent inside the transaction of the change."""

from django.dispatch import Signal

# Whatever lets this user in, such as API tokens, must be revoked. A receiver may raise `HandOverNeeded`.
# Arguments: member, user (who did it).
user_deactivated = Signal()
