"""The jobs that give a run or a ranking: train, or let a stored run score the present data."""

from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from django.urls import reverse

from finaudit.errors import Conflict
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.services import enqueue
from finaudit.portfolios.data.snapshots import load_snapshot, take_snapshot
from finaudit.portfolios.data.tables import FrozenTable
from finaudit.portfolios.models import Portfolio, Snapshot
from finaudit.risk import retraining, revising, services
from finaudit.risk.banding import Choice, saved_choice
from finaudit.risk.governance.tidying import remove_leftovers
from finaudit.risk.models import ModelRun, Occasion, Ranking
from finaudit.risk.own_signs import Subjects
from finaudit.risk.publishing import publish_ranking
from finaudit.risk.stored_runs import load_model, store_run
from finaudit.risk.stored_scores import listed_rows, store_ranking
from scoring.model import Model
from scoring.options import SettingError
from scoring.ranking import Run, rank
from scoring.results.capacity import Worklist
from scoring.running.progress import Progress, part_of
from scoring.settings import Settings
from scoring.storage.archive import UnreadableModel


def train(attempt: Attempt) -> None:
    """Follow the data with the active run's settings, less any that the data no longer allows."""
    portfolio, snapshot = begin(attempt)
    if not snapshot.rows:
        with attempt.publish():
            publish_ranking(user=attempt.job.user, portfolio=portfolio, ranking=None)
        return
    frozen, settings, notes = load_snapshot(snapshot), services.active_settings(portfolio), []
    while True:
        try:
            result = rank_snapshot(frozen, settings, part_of(attempt.progress, 0.05, 0.85))
            break
        except SettingError as error:
            if settings == (plainer := _without(settings, error.setting)):
                raise
            settings = plainer
            notes.append(f"A chosen setting no longer suits the data, and was reset. {error}")
    run = store_run(snapshot, attempt.job.user, settings, result, Occasion.DATA, " ".join(notes))
    finish(attempt, run, frozen, result, take_over=True)


def try_settings(attempt: Attempt, settings: Settings, *, take_over: bool) -> None:
    _, snapshot = begin(attempt)
    frozen = load_snapshot(snapshot)
    result = rank_snapshot(frozen, settings, part_of(attempt.progress, 0.05, 0.85))
    run = store_run(snapshot, attempt.job.user, settings, result, Occasion.REQUEST)
    finish(attempt, run, frozen, result, take_over=take_over)


def use_signs(attempt: Attempt, typed: list[tuple[str, str, str]]) -> None:
    portfolio, snapshot = begin(attempt)
    frozen = load_snapshot(snapshot)
    settings = replace(
        services.active_settings(portfolio), riskier=Subjects.of_dataset(frozen.dataset).signs(typed)
    )
    result = rank_snapshot(frozen, settings, part_of(attempt.progress, 0.05, 0.85))
    run = store_run(snapshot, attempt.job.user, settings, result, Occasion.REQUEST)
    finish(attempt, run, frozen, result, take_over=True)


def refresh(attempt: Attempt) -> None:
    """Bring the ranking up to the data in the cheapest way that is right."""
    portfolio = Portfolio.objects.get(jobs=attempt.job)
    current = Ranking.objects.current_of(portfolio)
    if current and current.version >= portfolio.version:
        return
    if current and not retraining.is_due(current, portfolio):
        with suppress(UnreadableModel):
            if rescored := revising.rescore(current, portfolio):
                return revising.revise(attempt, current, saved_choice(current.run), rescored)
        if (snapshot := begin(attempt)[1]).rows:
            return _rank_with(attempt, current.run, snapshot, saved_choice(current.run))
    with attempt.publish(url=reverse("risk:ranking", args=[portfolio.pk])):
        enqueue(services.TRAIN, user=attempt.job.user, portfolio=portfolio)


def activate(attempt: Attempt, run: ModelRun, concern: str | None = None) -> None:
    """`concern` was the portfolio's when a manager chose the run."""
    _rank_with(attempt, run, begin(attempt)[1], saved_choice(run), concern)


def set_bands(attempt: Attempt, run: ModelRun, choice: Choice) -> None:
    """If another run has taken over meanwhile, the bands go to that one, provided they mean the same."""
    current = Ranking.objects.current_of(run.portfolio)
    if not (current and (choice.capacity or current.run.scores_like(run))):
        raise Conflict("Another kind of ranking took over before the bands were saved. Set them again.")
    try:
        revising.revise(attempt, current, choice)
    except UnreadableModel:
        _rank_with(attempt, current.run, begin(attempt)[1], choice)


def refill(attempt: Attempt) -> None:
    """Keep the high band at its capacity after a dismissal or a restoration."""
    assert attempt.job.portfolio
    current = Ranking.objects.current_of(attempt.job.portfolio)
    choice = Choice(capacity=current.capacity if current else None)
    if current and choice and asdict(choice.cutoffs_of(current)) != current.cutoffs:
        revising.revise(attempt, current, choice)


def repair(attempt: Attempt, run: ModelRun) -> None:
    if run.rankings.filter(is_current=True).exists():
        activate(attempt, run)


def begin(attempt: Attempt) -> tuple[Portfolio, Snapshot]:
    portfolio = attempt.job.portfolio
    assert portfolio
    attempt.progress(0, "Freezing the data")
    remove_leftovers(portfolio, lambda _: attempt.progress(0))
    return portfolio, take_snapshot(portfolio)


def rank_snapshot(frozen: FrozenTable, settings: Settings, progress: Progress) -> Run:
    """The bands are shares of the list that the page shows, which has each entity once."""
    return rank(frozen.dataset, settings, progress, Worklist(listed_rows(frozen)))


def finish(attempt: Attempt, run: ModelRun, frozen: FrozenTable, result: Run, *, take_over: bool) -> None:
    """Show a new run, and with `take_over` make its scores the ranking."""
    ranking = None
    if take_over:
        model, scores, choice = result.model, result.scores, saved_choice(run)
        if choice:
            model = choice.applied(model, run, frozen, scores.priority)
            scores = model.score(frozen.dataset)
        drift, progress = result.report.drift, part_of(attempt.progress, 0.85, 1)
        ranking = store_ranking(run, run.snapshot, frozen, model, scores, drift, progress)
        ranking.has_saved_bands, ranking.capacity = bool(choice.cutoffs), choice.capacity
    _publish(attempt, run, ranking)


def _rank_with(
    attempt: Attempt, run: ModelRun, snapshot: Snapshot, choice: Choice, concern: str | None = None
) -> None:
    if not snapshot.rows:
        raise Conflict("No observation is left to rank.")
    run, model = _readable(attempt, run)
    frozen = load_snapshot(snapshot)
    attempt.progress(0.5, "Scoring")
    model, drift = model.check_drift(frozen.dataset)
    assessment = model.ranker.assess(frozen.dataset, model.muted)
    model = choice.applied(model, run, frozen, assessment.priority)
    scores = model.scores_of(assessment, frozen.dataset)
    ranking = store_ranking(run, snapshot, frozen, model, scores, drift, part_of(attempt.progress, 0.7, 1))
    ranking.has_saved_bands, ranking.capacity = bool(choice.cutoffs), choice.capacity
    _publish(attempt, run, ranking, concern)


def _readable(attempt: Attempt, run: ModelRun) -> tuple[ModelRun, Model]:
    """The run with its model; or, if that cannot be read, a new one from the same snapshot and settings."""
    try:
        return run, load_model(run)
    except UnreadableModel as error:
        note = f"Trained from the snapshot and settings of {str(run).lower()}. {error}"
    settings = Settings(**run.settings)
    result = rank_snapshot(load_snapshot(run.snapshot), settings, part_of(attempt.progress, 0.05, 0.5))
    return store_run(run.snapshot, attempt.job.user, settings, result, Occasion.REPAIR, note), result.model


def _publish(attempt: Attempt, run: ModelRun, ranking: Ranking | None, concern: str | None = None) -> None:
    user, portfolio = attempt.job.user, run.portfolio
    page = reverse("risk:ranking", args=[portfolio.pk]) if ranking else run.get_absolute_url()
    with attempt.publish(url=page, result={"model_run": run.pk}):
        if concern:
            services.adopt_concern(user=user, run=run, instead_of=concern)
        if not run.finished_at:
            services.finish_run(user=user, run=run)
        if ranking:
            publish_ranking(user=user, portfolio=portfolio, ranking=ranking)


def _without(settings: Settings, name: str) -> Settings:
    if name == "model":
        return settings.for_kind("auto")
    default: dict[str, Any] = {name: getattr(Settings(), name)}
    try:
        return replace(settings, **default)
    except SettingError:  # Other settings depend on it.
        return Settings(concern=settings.concern, include=settings.include, riskier=settings.riskier)
