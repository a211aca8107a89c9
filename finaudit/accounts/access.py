"""Who is asking for a page."""

from django.http import HttpRequest

from finaudit.accounts.models import User


def acting_user(request: HttpRequest) -> User:
    assert isinstance(request.user, User), "LoginRequiredMiddleware lets no one else through"
    return request.user


def origin(request: HttpRequest) -> dict[str, str]:
    """Where the request comes from, for an event's `after`."""
    return {"from": request.META.get("REMOTE_ADDR", "")}
