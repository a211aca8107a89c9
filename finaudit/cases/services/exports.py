"""Handing things out. Each export is an event in the trail, and a large one is a job."""

from typing import IO

from django.core.files import File
from django.db import transaction
from django.db.models import Count
from django.http import QueryDict

from finaudit.accounts.models import User
from finaudit.cases.archive import write_archive
from finaudit.cases.exports.lists import case_sheet
from finaudit.cases.exports.papers import engagement_report, working_paper
from finaudit.cases.filters import CaseFilter
from finaudit.cases.guard import require_access
from finaudit.cases.models import Case, Engagement, Evidence
from finaudit.cases.services.evidence import describe
from finaudit.cases.services.recording import record_in
from finaudit.errors import Conflict
from finaudit.jobs.exporting import Export, export_kind
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Portfolio, Role
from finaudit.storage import sha256_of
from scoring.running.progress import Progress

LARGEST_REPORT_WITHOUT_A_JOB = 200


def open_evidence(*, user: User, evidence: Evidence) -> File:
    """The file, open at its start, provided that it is still the one that was attached."""
    case = evidence.case
    require_access(user, case.engagement)
    file = evidence.file.open("rb")
    if sha256_of(file) != evidence.sha256:
        file.close()
        raise Conflict(f"{evidence.name} no longer matches its SHA-256. Ask an administrator to restore it.")
    file.seek(0)
    record_in(case.engagement, user, "case.evidence_downloaded", subject=case, after=describe(evidence))
    return file


def export_working_paper(*, user: User, case: Case) -> bytes:
    """The event comes first, so the head that the paper prints includes its own export."""
    require_access(user, case.engagement)
    record_in(case.engagement, user, "case.exported", subject=case, after={"state": case.state})
    return working_paper(case)


def export_report(*, user: User, engagement: Engagement) -> bytes:
    require_access(user, engagement)
    record_in(engagement, user, "engagement.report_exported")
    return engagement_report(engagement)


def export_archive(*, user: User, engagement: Engagement, target: IO[bytes], progress: Progress) -> None:
    _require_seal(user, engagement)
    manifest = write_archive(engagement, target, progress)
    record_in(engagement, user, "engagement.archive_exported", after={"manifest_sha256": manifest})


@export_kind("cases.list", label="Exporting cases")
def case_list(user: User, portfolio: Portfolio, *, query: str) -> Export:
    """Under the filters of a query string."""
    require_role(user, portfolio, Role.VIEWER)
    cases = CaseFilter(QueryDict(query), user=user, portfolio=portfolio).cases()
    # One event for each engagement: a common one would tell other members of a closed team's cases.
    counts = dict(cases.order_by().values_list("engagement").annotate(Count("pk")))
    events = [
        {
            "action": "engagement.cases_exported",
            "subject": engagement,
            "engagement_id": engagement.pk,
            "after": {"cases": counts[engagement.pk], "filters": query},
        }
        for engagement in portfolio.engagements.filter(pk__in=counts)
    ]
    return Export("cases", case_sheet(cases), events, lambda: sum(counts.values()))


@transaction.atomic
def export_later(*, user: User, kind: str, about: Engagement) -> Job:
    """The report or the archive. Only its author sees the job and its file."""
    if kind == "cases.archive":
        _require_seal(user, about)
    return enqueue(kind, user=user, portfolio=about.portfolio, engagement_id=about.pk, private=True)


def _require_seal(user: User, engagement: Engagement) -> None:
    require_access(user, engagement, Role.AUDITOR, archived_too=True)
    if not engagement.sealed_at:
        raise Conflict("Only a sealed engagement has an archive. Seal it first.")
