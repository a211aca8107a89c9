"""Earlier rankings against the outcomes that arrived after them."""

from dataclasses import asdict

import numpy as np
import pandas as pd
from django.db.models import Max
from django.urls import reverse

from finaudit.errors import MissingFile
from finaudit.jobs.attempt import Attempt
from finaudit.portfolios.data.snapshots import load_snapshot, take_snapshot
from finaudit.risk.models import Backtest, ModelRun, Ranking
from finaudit.risk.stored_runs import load_model
from finaudit.risk.stored_scores import load_scores, period_ends
from scoring.dataset import Dataset
from scoring.evaluation import backtest as statistics
from scoring.inputs.rows import certain_rows
from scoring.outcomes.events import OutcomeEvent
from scoring.outcomes.supervised import SupervisedRanker
from scoring.settings import Settings
from scoring.storage.archive import UnreadableModel

LATEST_RUNS = 12


def backtest(attempt: Attempt) -> None:
    """Test the last ranking of each recent run, and again of each that was tested before.

    Outcomes recorded in cases do not count: only flagged entities get cases, so they would flatter it.
    """
    portfolio = attempt.job.portfolio
    assert portfolio
    snapshot = take_snapshot(portfolio)
    frozen = load_snapshot(snapshot)
    rows = pd.MultiIndex.from_arrays([frozen.entity_ids, period_ends(frozen.dataset)])
    earlier = portfolio.rankings.filter(
        published_at__isnull=False, run__snapshot__version__lt=snapshot.version
    )
    last = earlier.values("run").annotate(last=Max("pk")).order_by("-last").values_list("last", flat=True)
    chosen = [*last[:LATEST_RUNS], *last.filter(run__backtest__isnull=False)[:LATEST_RUNS]]
    rankings = list(Ranking.objects.filter(pk__in=chosen).select_related("run"))
    results = []
    for done, ranking in enumerate(rankings):
        attempt.progress(done / len(rankings), f"Testing {str(ranking.run).lower()}")
        happened = np.where(certain_rows(frozen.dataset), _cases(frozen.dataset, ranking.run), np.nan)
        try:
            then = _before_their_outcomes(load_scores(ranking))
        except (MissingFile, Ranking.DoesNotExist):
            continue
        keys = pd.MultiIndex.from_frame(then[["entity_id", "period_end"]])
        then = then.assign(happened=pd.Series(happened, rows).reindex(keys).to_numpy()).dropna(
            subset="happened"
        )
        if len(then) and ranking.published_at:
            columns = (then[name].to_numpy() for name in ("score", "band", "happened", "entity_id"))
            result = asdict(statistics.backtest(*columns))
            results.append(Backtest(run=ranking.run, ranked_at=ranking.published_at, result=result))
    with attempt.publish(url=reverse("risk:runs", args=[portfolio.pk])):
        Backtest.objects.filter(run__in=[ranking.run for ranking in rankings]).delete()
        Backtest.objects.bulk_create(results)


def _before_their_outcomes(scores: pd.DataFrame) -> pd.DataFrame:
    """A file of an earlier release has no `open_score`."""
    known = scores.outcome != ""
    return scores.assign(
        score=scores.score.mask(known, scores.get("open_score", np.nan)),
        band=scores.band.mask(known, scores.get("open_band", "")),
    ).dropna(subset="score")


def _cases(dataset: Dataset, run: ModelRun) -> np.ndarray:
    """1, 0 or NaN. Of several classes or a number, a case is what the run took it to be."""
    if not run.summary["event"]:
        return OutcomeEvent.of(dataset, Settings()).outcome
    try:
        ranker = load_model(run).ranker
    except UnreadableModel:
        return np.full(len(dataset), np.nan)
    assert isinstance(ranker, SupervisedRanker)
    return ranker.definition.outcome(dataset)
