"""Removing what is old and of no further use. `RULE` says what that is."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from finaudit.jobs.attempt import Attempt
from finaudit.portfolios.models import Portfolio, Snapshot
from finaudit.risk.models import ModelRun, RunStanding
from finaudit.risk.signals import collecting_references
from finaudit.trail.models import Event
from finaudit.trail.services import record

DAYS, LATEST_RUNS = 90, 10
RULE = (
    f"The active run, the latest {LATEST_RUNS} runs, whatever a case refers to and the runs of the last "
    f"{DAYS} days are kept whole. Of the rest, a run that was never active is removed. A run that was active "
    "keeps its report, its snapshot and the scores of its first and last ranking; its stored model is "
    "removed, and is trained again if you roll back to it. The rankings between, and snapshots that nothing "
    "uses, go within the hour."
)


def portfolios_with_a_past() -> QuerySet[Portfolio]:
    return Portfolio.objects.filter(
        pk__in=Snapshot.objects.filter(created_at__lt=_horizon()).values("portfolio")
    )


def prune(attempt: Attempt) -> None:
    portfolio = attempt.job.portfolio
    assert portfolio
    cited = cited_in(portfolio)
    runs = ModelRun.objects.filter(portfolio=portfolio, finished_at__isnull=False)
    old = runs.filter(finished_at__lt=_horizon()).exclude(pk__in=[pk for pk in cited if isinstance(pk, int)])
    old = old.exclude(pk__in=list(runs.order_by("-number").values_list("pk", flat=True)[:LATEST_RUNS]))
    unused, retired = (list(old.in_standing(one)) for one in (RunStanding.UNUSED, RunStanding.RETIRED))
    models = [run for run in retired if default_storage.exists(str(run.model_file.name))]
    with attempt.publish():
        files: list[Any] = [run.model_file for run in (*unused, *models)]
        files += [run.report_file for run in unused]
        removed = {"runs": [run.number for run in unused], "models": [run.number for run in models]}
        portfolio.runs.filter(pk__in=[run.pk for run in unused]).delete()
        if files:
            record(
                user=None,
                action="run.pruned",
                summary="Pruned old model runs",
                portfolio=portfolio,
                after=removed,
            )
    # Only now, so that no row is ever left without its file.
    for file in files:
        default_storage.delete(file.name)


def cited_in(portfolio: Portfolio) -> set[int | str]:
    """The ids of runs and the SHA-256 of snapshots."""
    answers: Any = collecting_references.send(ModelRun, portfolio=portfolio)
    return {found for _, answer in answers for found in answer}


def pruned_models() -> Iterator[str]:
    """A finished run never changes, so it goes on naming a model that was removed."""
    for event in Event.objects.filter(action="run.pruned"):
        runs = ModelRun.objects.filter(portfolio=event.portfolio_id, number__in=event.after["models"])
        yield from runs.values_list("model_file", flat=True)


def _horizon() -> datetime:
    return timezone.now() - timedelta(days=DAYS)
