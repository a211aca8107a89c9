"""The jobs that inform and change no ranking: the leaderboard, a decision boundary, the Data tab."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from math import ceil
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.urls import reverse

from finaudit.errors import Conflict
from finaudit.jobs.attempt import Attempt
from finaudit.portfolios.data.snapshots import load_snapshot, take_snapshot
from finaudit.risk import services
from finaudit.risk.models import Exploration, ModelRun
from finaudit.risk.stored_runs import load_model
from finaudit.trail.services import record
from scoring.comparison import compare
from scoring.details.boundary import boundary
from scoring.exploration.overview import explore
from scoring.running.progress import part_of
from scoring.storage.archive import UnreadableModel

# A boundary shows a few hundred points, so a larger table gives only some of its entities.
BOUNDARY_ROWS = 100_000


def compare_models(attempt: Attempt, names: Sequence[str]) -> None:
    portfolio, user = attempt.job.portfolio, attempt.job.user
    assert portfolio
    assert user
    snapshot = take_snapshot(portfolio)
    settings = replace(services.plain_settings(portfolio), use_outcomes=True)
    board = compare(load_snapshot(snapshot).dataset, settings, part_of(attempt.progress, 0.02, 1), names)
    with attempt.publish(url=reverse("risk:compare", args=[portfolio.pk])):
        comparison = portfolio.comparisons.create(
            author=user, version=snapshot.version, snapshot_sha256=snapshot.sha256, result=asdict(board)
        )
        attempt.job.result = {"comparison": comparison.pk}
        record(
            user=user,
            action="comparison.finished",
            summary=f"Compared {len(board.entries)} models. {board.sentence}",
            portfolio=portfolio,
            subject=comparison,
            after={"snapshot": snapshot.sha256},
        )


def draw_boundary(attempt: Attempt, run: ModelRun, x: str, y: str) -> None:
    try:
        model = load_model(run)
    except UnreadableModel as error:
        raise Conflict(f"{error} Train with the same settings to draw its boundary.") from error
    attempt.progress(0.2, "Scoring a grid of values")
    frozen, every = load_snapshot(run.snapshot), ceil(run.snapshot.rows / BOUNDARY_ROWS)
    some = np.unique(frozen.entity_ids, return_inverse=True)[1] % every == 0
    drawn = boundary(model, frozen.dataset if every == 1 else frozen.dataset.take(some), x, y)
    page = reverse("risk:drivers", args=[run.portfolio_id, run.number])
    with attempt.publish(url=f"{page}?{urlencode({'x': x, 'y': y})}#boundary", result=asdict(drawn)):
        pass


def explore_data(attempt: Attempt) -> None:
    portfolio = attempt.job.portfolio
    assert portfolio
    attempt.progress(0, "Freezing the data")
    snapshot = take_snapshot(portfolio)
    if Exploration.objects.filter(portfolio=portfolio, version=snapshot.version).exists():
        return
    frozen = load_snapshot(snapshot)
    result: dict[str, Any] = asdict(explore(frozen.dataset, part_of(attempt.progress, 0.2, 1)))
    for found in (*result["outliers"], *result["faults"]):
        row = found.pop("row")
        found |= {"entity_id": int(frozen.entity_ids[row]), "period": frozen.period_labels.iat[row]}
    with attempt.publish(url=reverse("risk:data", args=[portfolio.pk])):
        described = {"version": snapshot.version, "result": result}
        Exploration.objects.update_or_create(portfolio=portfolio, defaults=described)
