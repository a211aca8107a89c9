"""Removing what is old and of no further use. `RULE` says what that is."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from finaudit.jobs.attempt import Attempt
from finaudit.portfolios.models import Portfolio, Snapshot
from finaudit.risk.models import ModelRun, RunStanding
from finaudit.risk.signals import collecting_references
from finaudit.trail.models import Event
from finaudit.trail.services import record

DAYS, LATEST_RUNS = 90, 10
RULE = (
    f"The active run, the latest {LATEST_RUNS} runs, whatever a case refers to and everything from the last "
    f"{DAYS} days are kept whole. Of the rest, a run that was never active is removed. A run that was active "
    "keeps its report, its snapshot and the scores of its first and last ranking; its stored model is "
    "removed, and is trained again if you roll back to it. Snapshots that nothing uses are removed."
)


def portfolios_with_a_past() -> QuerySet[Portfolio]:
    return Portfolio.objects.filter(
        pk__in=Snapshot.objects.filter(created_at__lt=_horizon()).values("portfolio")
    )


def prune(attempt: Attempt) -> None:
    portfolio = attempt.job.portfolio
    assert portfolio
    answers: Any = collecting_references.send(ModelRun, portfolio=portfolio)
    cited = {found for _, answer in answers for found in answer}
    runs = ModelRun.objects.filter(portfolio=portfolio, finished_at__isnull=False)
    old = runs.filter(finished_at__lt=_horizon()).exclude(pk__in=[pk for pk in cited if isinstance(pk, int)])
    old = old.exclude(pk__in=list(runs.order_by("-number").values_list("pk", flat=True)[:LATEST_RUNS]))
    unused, retired = (list(old.in_standing(one)) for one in (RunStanding.UNUSED, RunStanding.RETIRED))
    models = [run for run in retired if default_storage.exists(str(run.model_file.name))]
    spans = portfolio.rankings.filter(run__in=retired, published_at__isnull=False).values("run")
    ends = [pk for span in spans.annotate(a=Min("pk"), z=Max("pk")).values_list("a", "z") for pk in span]
    between = portfolio.rankings.filter(run__in=retired, published_at__lt=_horizon(), scores=None)
    rankings = list(between.exclude(pk__in=ends))
    with attempt.publish():
        files: list[Any] = [run.model_file for run in (*unused, *models)]
        files += [*(run.report_file for run in unused), *(ranking.scores_file for ranking in rankings)]
        removed = {"runs": [run.number for run in unused], "models": [run.number for run in models]}
        portfolio.rankings.filter(pk__in=[ranking.pk for ranking in rankings]).delete()
        portfolio.runs.filter(pk__in=[run.pk for run in unused]).delete()
        snapshots = portfolio.snapshots.filter(created_at__lt=_horizon(), runs=None, rankings=None)
        idle = [s for s in snapshots.filter(version__lt=portfolio.version) if s.sha256 not in cited]
        portfolio.snapshots.filter(pk__in=[snapshot.pk for snapshot in idle]).delete()
        files += [snapshot.file for snapshot in idle]
        if files:
            after = removed | {"rankings": len(rankings), "snapshots": [s.sha256 for s in idle]}
            record(
                user=None,
                action="run.pruned",
                summary="Pruned old model runs",
                portfolio=portfolio,
                after=after,
            )
    # Only now, so that no row is ever left without its file.
    for file in files:
        default_storage.delete(file.name)


def pruned_models() -> Iterator[str]:
    """A finished run never changes, so it goes on naming a model that was removed."""
    for event in Event.objects.filter(action="run.pruned"):
        runs = ModelRun.objects.filter(portfolio=event.portfolio_id, number__in=event.after["models"])
        yield from runs.values_list("model_file", flat=True)


def _horizon() -> datetime:
    return timezone.now() - timedelta(days=DAYS)
