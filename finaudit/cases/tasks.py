"""The background work of cases."""

from datetime import timedelta
from io import BytesIO
from tempfile import TemporaryFile
from typing import Any

from django.urls import reverse

from finaudit.accounts.models import User
from finaudit.cases.archive import safe_name
from finaudit.cases.models import Engagement
from finaudit.cases.services import dismissals, exports, notifications, opening
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import Queue, job_kind


def _context(attempt: Attempt) -> tuple[Any, Engagement]:
    return attempt.job.user, Engagement.objects.get(pk=attempt.job.engagement_id or 0)


@job_kind("cases.open", label="Opening cases")
def open_cases(attempt: Attempt, *, entity_ids: list[int], people: dict[str, int], **plan: Any) -> None:
    user, engagement = _context(attempt)
    plan |= {part: User.objects.get(pk=pk) for part, pk in people.items()}
    opened = opening.open_cases(
        user=user,
        engagement=engagement,
        entities=list(engagement.portfolio.entities.filter(pk__in=entity_ids)),
        progress=attempt.progress,
        **plan,
    )
    url = reverse("cases:list", args=[engagement.portfolio_id], query={"engagement": engagement.pk})
    with attempt.publish(url=url, result={"opened": len(opened.cases), "already_open": opened.already_open}):
        pass


@job_kind("cases.rule", label="Opening cases by rule", queue=Queue.LONG, coalesce=True)
def apply_rule(attempt: Attempt) -> None:
    _, engagement = _context(attempt)
    dismissals.restore_risen(engagement.portfolio)  # their own job may not have run yet
    opening.apply_rule(engagement, attempt.progress)


@job_kind("cases.dismissals", label="Checking dismissed entities", coalesce=True)
def restore_risen(attempt: Attempt) -> None:
    job: Any = attempt.job
    dismissals.restore_risen(job.portfolio)


@job_kind(
    "cases.email", label="Emailing notifications", coalesce=True, lock="email", every=timedelta(minutes=15)
)
def send_emails(attempt: Attempt) -> None:
    notifications.send_due_emails()


@job_kind("cases.report", label="Writing the engagement report")
def write_report(attempt: Attempt) -> None:
    user, engagement = _context(attempt)
    report = exports.export_report(user=user, engagement=engagement)
    attempt.attach(f"{safe_name(engagement.name)} report.pdf", BytesIO(report))


@job_kind("cases.archive", label="Writing the sealed archive")
def write_archive(attempt: Attempt) -> None:
    user, engagement = _context(attempt)
    with TemporaryFile() as file:
        exports.export_archive(user=user, engagement=engagement, target=file, progress=attempt.progress)
        attempt.attach(f"{safe_name(engagement.name)} archive.zip", file)
