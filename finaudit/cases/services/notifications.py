"""Telling people about cases and rankings, in the app and by email."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from smtplib import SMTPRecipientsRefused
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.guard import people_of
from finaudit.cases.models import Case, Engagement, Notification
from finaudit.errors import UserError
from finaudit.jobs.services import enqueue
from finaudit.portfolios.models import Portfolio
from scoring.results.words import counted

GATHERED_FOR = timedelta(hours=1)


def notify(
    people: Iterable[User | None],
    actor: User | None,
    deed: str,
    engagement: Engagement,
    case: Case | None = None,
) -> None:
    """Tell those of `people` who can see the engagement, except the actor.

    `deed` names no client, because it also travels by email.
    """
    wanted = {person.pk for person in people if person and person != actor}
    if not wanted:
        return
    about = {"portfolio_id": engagement.portfolio_id, "engagement": engagement, "case": case}
    _tell(people_of(engagement).filter(pk__in=wanted), f"{actor or 'A rule'} {deed}", **about)


def notify_of_high_band(portfolio: Portfolio, newcomers: int) -> None:
    """Every member sees the ranking, so every member is told, though not anew for each post of a feed."""
    if not newcomers:
        return
    recent = Notification.objects.filter(created_at__gt=timezone.now() - GATHERED_FOR)
    unread = recent.filter(portfolio=portfolio, engagement=None).unread()
    unread.update(text="Several entities have newly entered the high band")
    others = people_of(Engagement(portfolio=portfolio)).exclude(pk__in=unread.values("recipient"))
    text = f"{counted(newcomers, 'entity has', 'entities have')} newly entered the high band"
    _tell(others, text, portfolio=portfolio)


def _tell(people: Iterable[User], text: str, **about: Any) -> None:
    by_email = bool(settings.EMAIL_HOST)
    created = Notification.objects.bulk_create(
        Notification(recipient=person, text=text, email_due=by_email, **about) for person in people
    )
    if created and by_email:
        enqueue("cases.email")


def mark_read(*, user: User, case: Case | None = None) -> None:
    """Those about one case, or all."""
    unread = Notification.objects.filter(recipient=user, **({"case": case} if case else {})).unread()
    if unread.exists():  # so that reading a case does not wait for SQLite's one writer
        unread.update(read_at=timezone.now())


@contextmanager
def _mail_server() -> Iterator[Any]:
    try:
        with get_connection() as server:
            yield server
    except OSError as error:
        raise UserError("The mail server did not take the emails. They will be tried again.") from error


def send_due_emails() -> None:
    """What a mail server's fault leaves unsent stays due, and the scheduler tries it again."""
    due = list(Notification.objects.filter(email_due=True).select_related("recipient", "engagement", "case"))
    if not due:
        return
    with _mail_server() as server:
        for notification in reversed(due):
            within = notification.engagement or Engagement(portfolio_id=notification.portfolio_id)
            if not notification.read_at and people_of(within).contains(notification.recipient):
                sentence = " ".join(notification.text.split())
                body = f"{sentence}.\n\n{settings.SITE_URL}{notification.get_absolute_url()}\n"
                with suppress(SMTPRecipientsRefused):  # one dead address must not hold up the others
                    server.send_messages([EmailMessage(sentence, body, to=[notification.recipient.email])])
            Notification.objects.filter(pk=notification.pk).update(email_due=False)
