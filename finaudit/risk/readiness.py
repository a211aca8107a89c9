"""Whether the ranking shows some data yet and, if it does not, whether it still will."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from django.db.models import Q

from finaudit.jobs.kinds import KINDS
from finaudit.jobs.models import Job, JobState
from finaudit.portfolios.models import Import, Portfolio
from finaudit.risk import services


class Stage(StrEnum):
    PENDING = "pending"
    RANKED = "ranked"
    REVIEW = "review"
    EMPTY = "empty"
    FAILED = "failed"


@dataclass(frozen=True)
class Readiness:
    state: Stage
    detail: str
    version: int
    ranked_version: int | None


def readiness(portfolio: Portfolio, job: Job | None = None) -> Readiness:
    """Of the data as `job` left it, whatever has come since. Without one, of all that was asked for.

    Each job enqueues the next as it publishes. So all is read in that order, and no hand-over is missed.
    """
    awaited = (job if job.is_active else None) if job else _first_to_come(portfolio)
    upload = portfolio.imports.filter(pk=job.result.get("import_id", 0)).first() if job else None
    portfolio.refresh_from_db(fields=["version", "observation_count"])
    version = portfolio.version if awaited or not job else _left_by(job, upload, portfolio)
    ranker = services.job_to_show(portfolio, services.TRIAL)
    # Meanwhile the earlier model may have scored the rows, and those scores are about to be replaced.
    trainings = portfolio.jobs.active().filter(kind=services.TRAIN)
    if job and job.finished_at:
        trainings = trainings.filter(created_at__lte=job.finished_at)
    training = trainings.exists()
    ranked = portfolio.rankings.filter(is_current=True).values_list("version", flat=True).first()
    answer = partial(Readiness, version=version, ranked_version=ranked)

    if awaited:
        return answer(Stage.PENDING, f"The job “{awaited}” has not ended yet.")
    if job and job.state != JobState.SUCCEEDED:
        return answer(Stage.FAILED, _why(job))
    if upload and upload.state in Import.OPEN:
        return answer(Stage.REVIEW, f"Nothing was stored yet. Import {upload.pk} waits to be accepted.")
    if not portfolio.observation_count:
        return answer(Stage.EMPTY, "The portfolio has no observations to rank.")
    if ranked is not None and ranked >= version and not training:
        return answer(Stage.RANKED, "The ranking shows the data.")
    if training or (ranker and ranker.is_active):
        return answer(Stage.PENDING, "The data is stored, and is being ranked.")
    return answer(Stage.FAILED, f"The data is stored, but not ranked. {_why(ranker)}".strip())


def _first_to_come(portfolio: Portfolio) -> Job | None:
    """Of the jobs that change the data, or how it is ranked and banded."""
    kinds = [*(name for name, kind in KINDS.items() if kind.changes_data), *services.CHOICES]
    changing = Q(kind__in=kinds) | Q(kind=services.TRIAL, arguments__activate=True)
    return portfolio.jobs.active().filter(changing).order_by("pk").first()


def _left_by(job: Job, upload: Import | None, portfolio: Portfolio) -> int:
    if upload and upload.version and upload.state == Import.State.APPLIED:
        return upload.version
    earlier = portfolio.versions.filter(created_at__lte=job.finished_at).order_by("number")
    return earlier.values_list("number", flat=True).last() or 0


def _why(job: Job | None) -> str:
    if job and job.state == JobState.CANCELLED:
        return f"The job “{job}” was cancelled."
    return job.error if job else ""
