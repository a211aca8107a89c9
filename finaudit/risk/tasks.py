from datetime import timedelta
from typing import Any

from django.db.models import Exists, F, OuterRef

from finaudit.errors import Conflict
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import Queue, job_kind
from finaudit.jobs.services import enqueue
from finaudit.risk import exports, services  # noqa: F401  (`exports` declares its job)
from finaudit.risk.governance import pruning, tidying
from finaudit.risk.models import ModelRun, Occasion, Ranking
from scoring.settings import Settings

LOCK = "ranking"
PRUNE, TIDY = "risk.prune", "risk.tidy"


@job_kind(services.TRAIN, label="Training", queue=Queue.LONG, coalesce=True, lock=LOCK)
def train(attempt: Attempt) -> None:
    from finaudit.risk import training

    training.train(attempt)


@job_kind(services.REFRESH, label="Scoring the new figures", coalesce=True, lock=LOCK)
def refresh(attempt: Attempt) -> None:
    from finaudit.risk import training

    training.refresh(attempt)


@job_kind(services.TRIAL, label="Training with chosen settings", queue=Queue.LONG, coalesce=True, lock=LOCK)
def trial(attempt: Attempt, *, settings: dict[str, Any], activate: bool) -> None:
    from finaudit.risk import training

    training.try_settings(attempt, Settings(**settings), take_over=activate)


@job_kind(services.SIGNS, label="Ranking by your own signs", queue=Queue.LONG, lock=LOCK)
def signs(attempt: Attempt, *, signs: list[tuple[str, str, str]]) -> None:
    from finaudit.risk import training

    training.use_signs(attempt, signs)


@job_kind(services.ACTIVATE, label="Activating a model run", lock=LOCK)
def activate(attempt: Attempt, *, run_id: int, concern: str | None = None) -> None:
    from finaudit.risk import training

    training.activate(attempt, _run(run_id), concern)


@job_kind(services.BANDS, label="Applying the bands", lock=LOCK)
def bands(attempt: Attempt, *, run_id: int, **choice: Any) -> None:
    from finaudit.risk import banding, training

    training.set_bands(attempt, _run(run_id), banding.Choice(**choice))


@job_kind(services.REFILL, label="Keeping the high band at its capacity", coalesce=True, lock=LOCK)
def refill(attempt: Attempt) -> None:
    from finaudit.risk import training

    training.refill(attempt)


@job_kind(services.REPAIR, label="Retraining an unreadable model", queue=Queue.LONG, coalesce=True, lock=LOCK)
def repair(attempt: Attempt, *, run_id: int) -> None:
    from finaudit.risk import training

    training.repair(attempt, _run(run_id))


@job_kind(services.CHALLENGE, label="Scheduled retraining", queue=Queue.LONG, coalesce=True, lock=LOCK)
def challenge(attempt: Attempt) -> None:
    from finaudit.risk.governance import challenging

    challenging.challenge(attempt)


@job_kind(services.BACKTEST, label="Testing earlier scores", queue=Queue.LONG, coalesce=True, lock="tests")
def backtest(attempt: Attempt) -> None:
    from finaudit.risk.governance import backtesting

    backtesting.backtest(attempt)


@job_kind(PRUNE, label="Pruning old model runs", queue=Queue.LONG, coalesce=True, lock=LOCK)
def prune(attempt: Attempt) -> None:
    pruning.prune(attempt)


@job_kind(TIDY, label="Removing superseded rankings", queue=Queue.LONG, coalesce=True, lock=LOCK)
def tidy(attempt: Attempt) -> None:
    assert attempt.job.portfolio
    tidying.remove_leftovers(attempt.job.portfolio, lambda _: attempt.progress(0))


@job_kind("risk.find_leftovers", label="Looking for superseded rankings", every=timedelta(minutes=15))
def find_leftovers(attempt: Attempt) -> None:
    untidy = tidying.untidy_portfolios()
    with attempt.publish():
        for portfolio in untidy:
            enqueue(TIDY, portfolio=portfolio, upkeep=True)


@job_kind("risk.schedule", label="Weekly care of the models", every=timedelta(days=7))
def schedule(attempt: Attempt) -> None:
    """Each version of the data is trained on unasked at most once, so a roll-back lasts until it changes."""
    tried = ModelRun.objects.filter(
        portfolio=OuterRef("portfolio"),
        snapshot__version=OuterRef("portfolio__version"),
        occasion__in=[Occasion.SCHEDULE, Occasion.DATA],
        finished_at__isnull=False,
    )
    behind = Ranking.objects.filter(
        ~Exists(tried), is_current=True, run__snapshot__version__lt=F("portfolio__version")
    )
    with attempt.publish():
        for ranking in behind.filter(portfolio__archived_at=None).select_related("portfolio"):
            enqueue(services.CHALLENGE, portfolio=ranking.portfolio, upkeep=True)
        for portfolio in pruning.portfolios_with_a_past().filter(archived_at=None):
            enqueue(PRUNE, portfolio=portfolio, upkeep=True)


@job_kind(services.COMPARE, label="Comparing models", queue=Queue.LONG, coalesce=True, lock="comparison")
def compare(attempt: Attempt, *, models: list[str]) -> None:
    from finaudit.risk.workbench import studies

    studies.compare_models(attempt, models)


@job_kind(services.BOUNDARY, label="Drawing the decision boundary", coalesce=True)
def boundary(attempt: Attempt, *, run_id: int, x: str, y: str) -> None:
    from finaudit.risk.workbench import studies

    studies.draw_boundary(attempt, _run(run_id), x, y)


@job_kind(services.EXPLORE, label="Describing the data", coalesce=True, lock="exploration")
def explore(attempt: Attempt, *, version: int) -> None:
    """`version` only tells this job from that of an earlier version. The latest data is described."""
    from finaudit.risk.workbench import studies

    studies.explore_data(attempt)


def _run(run_id: int) -> ModelRun:
    if run := ModelRun.objects.filter(pk=run_id).select_related("portfolio", "snapshot").first():
        return run
    raise Conflict("That model run has been pruned.")
