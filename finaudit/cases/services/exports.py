"""Handing things out. Each export is an event in the trail, and a large one is a job."""

from typing import IO, Any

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
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Portfolio, Role
from finaudit.spreadsheets import Sheet
from finaudit.storage import sha256_of
from scoring.running.progress import Progress

LARGEST_REPORT_WITHOUT_A_JOB = 200
LARGEST_LIST_WITHOUT_A_JOB = 2_000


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


def export_cases(*, user: User, portfolio: Portfolio, query: QueryDict, kind: str) -> Sheet:
    """The case list under the filters in `query`, to be written as "csv" or "xlsx"."""
    require_role(user, portfolio, Role.VIEWER)
    cases = CaseFilter(query, user=user, portfolio=portfolio).cases()
    # One event for each engagement: a common one would tell other members of a closed team's cases.
    counts = dict(cases.order_by().values_list("engagement").annotate(Count("pk")))
    with transaction.atomic():
        for engagement in portfolio.engagements.filter(pk__in=counts):
            after = {"format": kind, "cases": counts[engagement.pk], "filters": query.urlencode()}
            record_in(engagement, user, "engagement.cases_exported", after=after)
    return case_sheet(cases)


@transaction.atomic
def export_later(*, user: User, kind: str, about: Engagement | Portfolio, **arguments: Any) -> Job:
    """Only its author sees the job and its file, which holds whatever they could see."""
    if isinstance(about, Portfolio):
        return enqueue(kind, user=user, portfolio=about, private=True, arguments=arguments)
    if kind == "cases.archive":
        _require_seal(user, about)
    return enqueue(kind, user=user, portfolio=about.portfolio, engagement_id=about.pk, private=True)


def _require_seal(user: User, engagement: Engagement) -> None:
    require_access(user, engagement, Role.AUDITOR, archived_too=True)
    if not engagement.sealed_at:
        raise Conflict("Only a sealed engagement has an archive. Seal it first.")
