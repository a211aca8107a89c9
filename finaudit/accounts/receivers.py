"""What follows from allauth's steps: events for sign-ins and failed ones, and the end of old links."""

import time
from typing import Any

from allauth.account import signals as account
from allauth.mfa import signals as mfa
from django.contrib.auth import signals as auth
from django.dispatch import receiver
from django.http import HttpRequest

from finaudit.accounts.access import origin
from finaudit.accounts.middleware import ACTIVE_AT
from finaudit.accounts.models import User
from finaudit.trail.services import record


@receiver(account.user_logged_in)
def record_sign_in(request: HttpRequest, user: User, **_: Any) -> None:
    """The session reaches the browser only afterwards, so there is no sign-in without its event."""
    record(user=user, action="user.signed_in", summary="Signed in", subject=user, after=origin(request))


@receiver(mfa.authentication_failed)
def record_wrong_code(request: HttpRequest, user: User, **_: Any) -> None:
    summary = "Gave a wrong two-step code"
    record(user=user, action="user.sign_in_failed", summary=summary, subject=user, after=origin(request))


@receiver(account.password_changed)
def spend_links(user: User, **_: Any) -> None:
    user.links.all().delete()


@receiver(auth.user_login_failed)
def record_wrong_password(credentials: dict[str, Any], request: HttpRequest, **_: Any) -> None:
    # Unknown addresses are left out: people type passwords into that field, and the trail is for ever.
    if user := User.objects.filter(email=credentials.get("email", "").lower()).first():
        summary = f"A sign-in as {user} failed"
        record(user=None, action="user.sign_in_failed", summary=summary, subject=user, after=origin(request))


@receiver(auth.user_logged_in)
def start_idle_clock(request: HttpRequest, **_: Any) -> None:
    request.session[ACTIVE_AT] = time.time()
