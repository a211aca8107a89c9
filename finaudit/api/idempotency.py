"""A call that is repeated under its Idempotency-Key gets its first answer, and does nothing more."""

from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from finaudit.accounts.encryption import cipher
from finaudit.accounts.models import User
from finaudit.api.models import Receipt
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.models import Portfolio

KEPT_FOR = timedelta(days=7)
ABANDONED_AFTER = timedelta(minutes=10)

Answer = tuple[int, bytes]


def once(
    user: User,
    key: str,
    fingerprint: str,
    act: Callable[[], Answer],
    slow: bool,
    about: Callable[[], Portfolio | None],
) -> tuple[Answer, bool]:
    """The answer, and whether it is a repeated one. A refused call leaves its key free.

    The change and its receipt commit together, except for `slow` calls, which must not hold the
    database while they read a table or store a file. `about` gives the portfolio, once `act` has run.
    """
    if len(key) > 255 or not (key.isascii() and key.isprintable()):
        raise UserError("An Idempotency-Key is at most 255 printable ASCII characters.")
    own = Receipt.objects.filter(user=user, key=key)
    own.filter(status=None, created_at__lt=timezone.now() - ABANDONED_AFTER).delete()
    receipt, first = own.get_or_create(user=user, key=key, defaults={"fingerprint": fingerprint})
    if receipt.fingerprint != fingerprint:
        raise UserError("This Idempotency-Key was used for a different request, or with another token.")
    if receipt.status and not receipt.body:
        raise Conflict("This call was carried out. Its answer has gone in an erasure since.")
    if receipt.status:
        return (receipt.status, cipher("receipt").decrypt(bytes(receipt.body))), True
    if not first:
        raise Conflict("The first call with this Idempotency-Key is still at work. Try again shortly.")
    try:
        with nullcontext() if slow else transaction.atomic():
            status, body = act()
            own.update(status=status, portfolio=about(), body=cipher("receipt").encrypt(body))
    except Exception:
        own.filter(status=None).delete()
        raise
    return (status, body), False
