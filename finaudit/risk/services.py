"""Asking for a training or a comparison, choosing the active run and its bands, and publishing results."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from math import isfinite
from typing import Any

from django.db import transaction
from django.utils import timezone

from finaudit.errors import Conflict, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.portfolios.access import require_role
from finaudit.portfolios.gathering import follow_change, pause_for
from finaudit.portfolios.models import Concern, Import, Portfolio, Role
from finaudit.portfolios.ranking_questions import FOR_THE_RANKING
from finaudit.risk.models import ModelRun, Ranking
from finaudit.risk.own_signs import Subjects
from finaudit.risk.retraining import is_small, last_learnt
from finaudit.risk.signals import run_finished
from finaudit.trail.services import record
from scoring.catalogue import MODELS, REGRESSORS
from scoring.options import SettingError
from scoring.settings import DatasetFacts, Method, Settings

TRAIN, REFRESH, TRIAL, CHALLENGE = "risk.train", "risk.refresh", "risk.trial", "risk.challenge"
ACTIVATE, BANDS, REFILL, REPAIR = "risk.activate", "risk.bands", "risk.refill", "risk.repair"
COMPARE, BOUNDARY, EXPLORE, BACKTEST = "risk.compare", "risk.boundary", "risk.explore", "risk.backtest"
SIGNS = "risk.signs"
#: They carry out what someone chose, and leave the data's version as it is.
CHOICES = (SIGNS, ACTIVATE, BANDS, REFILL)
_RANKING_JOBS = (*CHOICES, TRAIN, REFRESH, REPAIR)
MOST_CAPACITY = 10**9
_DECISIONS = (
    *("concern", "use_outcomes", "include", "risky_classes", "risky_end", "high_share", "medium_share"),
    *("seed", "validation", "folds", "repeats", "outcome_known_after", "exposure", "riskier"),
)


def follow_data(
    portfolio: Portfolio, user: Any, outcomes_changed: bool, settings_changed: bool, **_: Any
) -> None:
    """Retrain when what a model learns from has changed. In a large portfolio, a refresh judges that."""
    learn = settings_changed or (
        outcomes_changed and (is_small(portfolio) or not portfolio.rankings.exists())
    )
    enqueue(TRAIN if learn else REFRESH, user=user, portfolio=portfolio)
    if outcomes_changed and portfolio.rankings.exists():
        follow_change(portfolio, BACKTEST)


def follow_answers(upload: Import, **_: Any) -> None:
    """Retrain with what the user said of the ranking in an import's preview, even if no figure changed."""
    if not (answers := _answers([upload.about])):
        return
    user, portfolio = upload.author, upload.portfolio
    if upload.state == Import.State.APPLIED:
        enqueue(TRAIN, user=user, portfolio=portfolio)
    elif upload.state == Import.State.UNCHANGED:
        settings = asdict(replace(active_settings(portfolio), **answers))
        enqueue(TRIAL, user=user, portfolio=portfolio, arguments={"settings": settings, "activate": True})


def _answers(abouts: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return {name: about[name] for about in abouts for name in FOR_THE_RANKING if name in about}


def active_settings(portfolio: Portfolio) -> Settings:
    """Those of the active run, or the defaults, with the portfolio's concern.

    What was said in the preview of an import applies until a run on its figures has been active.
    """
    current = Ranking.objects.current_of(portfolio)
    seen = last_learnt(portfolio)
    since = portfolio.imports.filter(state=Import.State.APPLIED, version__gt=seen).order_by("version")
    stored = current.run.settings if current else {}
    return _with_concern(Settings(**stored | _answers(since.values_list("about", flat=True))), portfolio)


def plain_settings(portfolio: Portfolio) -> Settings:
    """The automatic model, with the active run's decisions on the data and on how to validate."""
    active = active_settings(portfolio)
    return Settings(**{name: getattr(active, name) for name in _DECISIONS})


def latest_with_outcomes(portfolio: Portfolio) -> ModelRun | None:
    """The latest run that was free to learn from outcomes. It says whether they suffice, and for what."""
    return portfolio.runs.filter(finished_at__isnull=False, settings__use_outcomes=True).order_by("pk").last()


def check_settings(portfolio: Portfolio, settings: Settings) -> None:
    """Raise `SettingError` for what the portfolio's data rules out, as far as its runs have shown."""
    if settings.exposure and settings.exposure not in portfolio.schema_at(portfolio.version).amount_columns:
        raise SettingError(
            "exposure", f"The portfolio has no column of amounts called “{settings.exposure}”."
        )
    run = latest_with_outcomes(portfolio)
    if not (run and settings.use_outcomes):
        return
    if run.summary["method"] == Method.SUPERVISED:
        settings.check(DatasetFacts(**run.summary["facts"]))
    elif settings.model != "auto":
        raise SettingError("model", f"This model needs outcomes to learn from. {run.summary['why']}")


@transaction.atomic
def retrain(*, user: Any, portfolio: Portfolio) -> Job:
    """Train again with the active run's settings. The new run takes over."""
    _require_data(user, portfolio, Role.AUDITOR)
    return _ask(user, portfolio, TRAIN, "run.requested", "Asked for a new ranking")


@transaction.atomic
def train(*, user: Any, portfolio: Portfolio, settings: Settings, activate: bool = False) -> Job:
    """Train with these settings. The run takes over only with `activate`, which needs a manager.

    The concern and the user's own signs stay. The finished job's `result["model_run"]` is the run's id.
    """
    _require_data(user, portfolio, Role.MANAGER if activate else Role.AUDITOR)
    check_settings(portfolio, settings)
    chosen = asdict(replace(_with_concern(settings, portfolio), riskier=active_settings(portfolio).riskier))
    summary = "Asked for a model run with chosen settings"
    return _ask(user, portfolio, TRIAL, "run.requested", summary, settings=chosen, activate=activate)


def role_to_set_signs(portfolio: Portfolio) -> Role:
    """They take the place of the concern, so only a manager may overrule one that a manager chose."""
    return Role.AUDITOR if portfolio.concern == Concern.AUTOMATIC else Role.MANAGER


@transaction.atomic
def set_own_signs(*, user: Any, portfolio: Portfolio, typed: Sequence[tuple[str, str, str]]) -> Job:
    """Rank by these signs, each a column, a `When` and a limit. Without any, return to the concern."""
    _require_data(user, portfolio, role_to_set_signs(portfolio))
    current = Ranking.objects.current_of(portfolio)
    if typed and current and current.run.summary["method"] != Method.CONCERN:
        raise Conflict("This ranking rests on known outcomes, so signs of your own would not count.")
    signs = [(s.column, s.when, s.limit) for s in Subjects.of_schema(portfolio.schema).signs(typed)]
    summary = "Asked for a ranking by own signs" if signs else "Removed the own signs"
    return _ask(user, portfolio, SIGNS, "signs.set", summary, signs=signs)


@transaction.atomic
def activate(*, user: Any, run: ModelRun) -> Job:
    """Let this run score the present data and take over. To roll back, activate an earlier run."""
    _require_data(user, run.portfolio, Role.MANAGER)
    if run.rankings.filter(is_current=True).exists():
        raise Conflict(f"{run} is already active.")
    concern = Portfolio.objects.get(pk=run.portfolio_id).concern
    summary = f"Chose {str(run).lower()} as the active one"
    return _ask(user, run.portfolio, ACTIVATE, "run.chosen", summary, run_id=run.pk, concern=concern)


@transaction.atomic
def save_bands(*, user: Any, run: ModelRun, high: float | None, medium: float | None) -> Job:
    """Set the least score (0 to 1; with losses, the least expected loss) of each band, for the active run.

    Later runs keep them while their scores are of the same kind. None for both returns to the run's own.
    """
    _require_active(user, run)
    if high is None and medium is None:
        summary = "Returned to the run's own bands"
        return _ask(user, run.portfolio, BANDS, "bands.reset", summary, run_id=run.pk, cutoffs=None)
    if high is None or medium is None or not (isfinite(high) and 0 < medium <= high):
        raise UserError("The medium band must begin above zero, and no higher than the high band.")
    if high > 1 and not run.summary["has_losses"]:
        raise UserError("No score is that high, so the high band would always be empty.")
    cutoffs = {"high": high, "medium": medium}
    return _ask(user, run.portfolio, BANDS, "bands.saved", "Saved the bands", run_id=run.pk, cutoffs=cutoffs)


@transaction.atomic
def set_capacity(*, user: Any, run: ModelRun, capacity: int) -> Job:
    """Make the high band the top so many of the list, in the active run and in every one that follows."""
    _require_active(user, run)
    if not 1 <= capacity <= MOST_CAPACITY:
        raise UserError(f"The capacity must be a whole number from 1 to {MOST_CAPACITY:,}.")
    summary = f"Set the capacity to {capacity:,}"
    return _ask(user, run.portfolio, BANDS, "bands.saved", summary, run_id=run.pk, capacity=capacity)


@transaction.atomic
def set_exposure(*, user: Any, run: ModelRun, column: str) -> Job:
    """Rank again as the active run does, with this column as the amount at stake. Blank means none."""
    _require_active(user, run)
    settings = replace(active_settings(run.portfolio), exposure=column or None)
    return train(user=user, portfolio=run.portfolio, settings=settings, activate=True)


def follow_dismissals(portfolio: Portfolio) -> None:
    """Call it when an entity leaves the list or returns to it."""
    if portfolio.rankings.filter(is_current=True, capacity__isnull=False).exists():
        enqueue(REFILL, portfolio=portfolio)


@transaction.atomic
def compare(*, user: Any, portfolio: Portfolio, models: Sequence[str] = ()) -> Job:
    """Fill a leaderboard with every kind of model, or those named. Its id is the result `comparison`."""
    _require_data(user, portfolio, Role.AUDITOR)
    run = latest_with_outcomes(portfolio)
    if run and run.summary["method"] != Method.SUPERVISED:
        raise Conflict(f"Models can be compared only on outcomes. {run.summary['why']}")
    kinds = REGRESSORS if run and run.summary["facts"]["numeric"] else MODELS
    if unknown := set(models) - set(kinds):
        raise UserError(f"There is no model called “{min(unknown)}” here. Choose from: {', '.join(kinds)}.")
    summary = "Asked for a comparison of models"
    return _ask(user, portfolio, COMPARE, "comparison.requested", summary, models=list(models))


@transaction.atomic
def draw_boundary(*, user: Any, run: ModelRun, x: str, y: str) -> Job:
    """`x` and `y` are codes of the report's axes. The job's result is the `Boundary`."""
    require_role(user, run.portfolio, Role.AUDITOR)
    codes = {axis["code"] for axis in (run.report["details"] or {}).get("axes", ())}
    if x == y or not {x, y} <= codes:
        raise UserError("Choose two different figures that the model reads.")
    summary = f"Asked for a decision boundary of {str(run).lower()}"
    return _ask(user, run.portfolio, BOUNDARY, "boundary.requested", summary, run_id=run.pk, x=x, y=y)


def describe_data(*, user: Any, portfolio: Portfolio) -> Job:
    _require_data(user, portfolio, Role.AUDITOR)
    return enqueue(EXPLORE, user=user, portfolio=portfolio, arguments={"version": portfolio.version})


def update_description(portfolio: Portfolio, described: int | None) -> Job:
    """For a page that finds no description, or one of the earlier version `described`."""
    pause = timedelta() if described is None else pause_for(portfolio, EXPLORE, since=described)
    if job := portfolio.jobs.active().filter(kind=EXPLORE).first():
        if job.is_deferred and not pause:
            return enqueue(EXPLORE, portfolio=portfolio, arguments=job.arguments)
        return job
    if pause:
        version = {"version": portfolio.version}
        return enqueue(EXPLORE, portfolio=portfolio, arguments=version, upkeep=True, delay=pause)
    return ensure_job(EXPLORE, portfolio, version=portfolio.version)


def backtest_to_come(portfolio: Portfolio) -> Job | None:
    return portfolio.jobs.active().filter(kind=BACKTEST).first()


def job_to_show(portfolio: Portfolio, *kinds: str) -> Job | None:
    """Of the jobs that replace the ranking, and these: the next to end or, if none is at work, the last."""
    jobs = portfolio.jobs.filter(kind__in=[*_RANKING_JOBS, *kinds]).order_by("pk")
    return jobs.active().first() or jobs.last()


def ensure_job(kind: str, portfolio: Portfolio, **arguments: Any) -> Job:
    """For work that a page finds undone. A job that failed or was cancelled is shown, not repeated."""
    job = portfolio.jobs.filter(kind=kind, arguments=arguments).order_by("pk").last()
    if job and job.state != Job.State.SUCCEEDED:
        return job
    return enqueue(kind, portfolio=portfolio, arguments=arguments)


def _require_data(user: Any, portfolio: Portfolio, role: Role) -> None:
    require_role(user, portfolio, role)
    if not portfolio.observation_count:
        raise Conflict("There is nothing to rank yet. Import a file first.")


def _require_active(user: Any, run: ModelRun) -> None:
    _require_data(user, run.portfolio, Role.MANAGER)
    if not run.rankings.filter(is_current=True).exists():
        raise Conflict(f"{run} is not the active run. Set the bands on the one that is.")


def _ask(user: Any, portfolio: Portfolio, kind: str, action: str, summary: str, **arguments: Any) -> Job:
    job = enqueue(kind, user=user, portfolio=portfolio, arguments=arguments)
    record(user=user, action=action, summary=summary, portfolio=portfolio, subject=job, after=arguments)
    return job


def _with_concern(settings: Settings, portfolio: Portfolio) -> Settings:
    return replace(settings, concern=None if portfolio.concern == Concern.AUTOMATIC else portfolio.concern)


def adopt_concern(*, user: Any, run: ModelRun, instead_of: str) -> None:
    """A run that takes over brings its concern with it, or the next change of data would switch it back.

    A concern that was chosen while the run was being activated stands.
    """
    concern = run.settings["concern"] or Concern.AUTOMATIC.value
    if run.summary["method"] != Method.CONCERN or concern == instead_of:
        return
    if Portfolio.objects.filter(pk=run.portfolio_id, concern=instead_of).update(concern=concern):
        record(
            user=user,
            action="portfolio.changed",
            summary=f"Returned to the concern of {str(run).lower()}",
            portfolio=run.portfolio,
            subject=run.portfolio,
            before={"concern": instead_of},
            after={"concern": concern},
        )


def finish_run(*, user: Any, run: ModelRun) -> None:
    """Call it in the job's publishing transaction, as `publishing.publish_ranking`."""
    run.finished_at = timezone.now()
    run.save(update_fields=["finished_at"])
    run_finished.send(ModelRun, portfolio=run.portfolio, run=run)
    record(
        user=user,
        action="run.finished",
        summary=f"{run} finished on {run.snapshot.rows:,} observations. {run.note}".strip(". "),
        portfolio=run.portfolio,
        subject=run,
        after={"snapshot": run.snapshot.sha256, "model": run.model_sha256, "settings": run.settings},
    )
