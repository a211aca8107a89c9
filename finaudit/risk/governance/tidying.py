"""Removing promptly what a later ranking has superseded, and what dead attempts wrote."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from finaudit.portfolios.models import Portfolio, Snapshot
from finaudit.risk.governance.pruning import cited_in
from finaudit.risk.models import Ranking, Score

# Whoever has just frozen the data is still reading it.
GRACE = timedelta(minutes=10)


def untidy_portfolios() -> list[Portfolio]:
    superseded = Ranking.objects.filter(_has_rows() | _is_between(), is_current=False)
    found = set(superseded.values_list("portfolio", flat=True))
    for portfolio in Portfolio.objects.filter(pk__in=_unused().values("portfolio")):
        if _idle_snapshots(portfolio):
            found.add(portfolio.pk)
    return list(Portfolio.objects.filter(pk__in=found))


def remove_leftovers(portfolio: Portfolio, each_batch: Callable[[int], object]) -> None:
    """Call it under the lock of the portfolio's ranking."""
    from finaudit.risk.stored_scores import put_away

    superseded = portfolio.rankings.filter(is_current=False)
    going = list(superseded.filter(Q(published_at=None) | _is_between()))
    for ranking in superseded.filter(_has_rows()):
        put_away(ranking, each_batch, keep=ranking not in going)
    for ranking in going:
        _delete(ranking, ranking.scores_file)
    for run in portfolio.runs.filter(finished_at=None):
        _delete(run, run.model_file, run.report_file)
    for snapshot in _idle_snapshots(portfolio):
        _delete(snapshot, snapshot.file)


def _has_rows() -> Exists:
    return Exists(Score.objects.filter(ranking=OuterRef("pk")))


def _is_between() -> Q:
    """Neither the first nor the last of its run, which back-tests and roll-backs read."""
    same = Ranking.objects.filter(run=OuterRef("run"), published_at__isnull=False)
    return Q(Exists(same.filter(pk__lt=OuterRef("pk"))), Exists(same.filter(pk__gt=OuterRef("pk"))))


def _unused() -> QuerySet[Snapshot]:
    later = Portfolio.objects.filter(pk=OuterRef("portfolio"), version__gt=OuterRef("version"))
    old = Snapshot.objects.filter(Exists(later), created_at__lt=timezone.now() - GRACE)
    return old.filter(runs=None, rankings=None)


def _idle_snapshots(portfolio: Portfolio) -> list[Snapshot]:
    unused = list(_unused().filter(portfolio=portfolio))
    cited = cited_in(portfolio) if unused else set()
    return [snapshot for snapshot in unused if snapshot.sha256 not in cited]


def _delete(row: Any, *files: Any) -> None:
    """The row first, so that none is ever left without its file."""
    row.delete()
    for file in filter(None, files):
        default_storage.delete(file.name)
