"""Which bands a ranking gets. A band always follows from the row's priority and two cut-offs."""

from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np

from finaudit.portfolios.data.tables import FrozenTable
from finaudit.query_hints import looked_up
from finaudit.risk.case_states import case_states
from finaudit.risk.models import ModelRun, Ranking
from finaudit.risk.places import Places
from finaudit.risk.stored_runs import load_model
from finaudit.risk.stored_scores import listed_rows
from scoring.model import Model
from scoring.results.bands import Cutoffs
from scoring.results.capacity import cutoffs_for


@dataclass(frozen=True)
class Choice:
    """What a manager saved: the least priority of each band, a capacity, or neither."""

    cutoffs: dict[str, float] | None = None
    capacity: int | None = None

    def __bool__(self) -> bool:
        return bool(self.cutoffs or self.capacity)

    def applied(self, model: Model, run: ModelRun, frozen: FrozenTable, priority: np.ndarray) -> Model:
        if self.cutoffs:
            return replace(model, cutoffs=Cutoffs(**self.cutoffs))
        if not self.capacity:
            return model
        listed = listed_rows(frozen) & ~np.isnan(priority)
        if not listed.any():
            return model
        # Dismissed entities are not on the list, so they take no place.
        shown = listed & ~np.isin(frozen.entity_ids, case_states().dismissed_in(run.portfolio_id))
        values = priority[shown if shown.any() else listed]
        return replace(model, cutoffs=cutoffs_for(self.capacity, values, run.settings["medium_share"]))

    def cutoffs_of(self, ranking: Ranking) -> Cutoffs:
        """As `applied`, for scores that are stored. Raises `UnreadableModel`."""
        if self.cutoffs:
            return Cutoffs(**self.cutoffs)
        if self.capacity and len(shown := _Shown(ranking)):
            return cutoffs_for(self.capacity, shown, ranking.run.settings["medium_share"])
        return load_model(ranking.run).cutoffs


class _Shown:
    """The priorities of a ranking's listed entities, less the dismissed ones unless that leaves none."""

    def __init__(self, ranking: Ranking) -> None:
        self._places = Places(ranking)
        entities = looked_up(case_states().dismissed_in(ranking.portfolio_id))
        scores = self._places.scores.filter(entity__in=entities).assessed().order_by()
        self._size, dismissed = self._places.reaching(), list(scores.values_list("priority", flat=True))
        self._dismissed = sorted(dismissed, reverse=True) if len(dismissed) < self._size else []

    def __len__(self) -> int:
        return self._size - len(self._dismissed)

    def reaching(self, least: float) -> int:
        return self._places.reaching(least) - sum(priority >= least for priority in self._dismissed)

    def at(self, rank: int) -> float:
        """It stands lower in the whole list by as many places as there are dismissed entities above it."""
        dismissed, at = self._dismissed, self._places.priority_at
        above = bisect_left(range(len(dismissed)), True, key=lambda n: dismissed[n] < at(rank + n))
        return at(rank + above)


def saved_choice(run: ModelRun) -> Choice:
    """A capacity suits any run. Cut-offs are those of the last ranking whose scores were of the same kind."""
    published = Ranking.objects.filter(portfolio=run.portfolio, published_at__isnull=False).order_by("-pk")
    if capacity := published.values_list("capacity", flat=True).first():
        return Choice(capacity=capacity)
    for ranking in (
        published.select_related("run")
        .only("cutoffs", "has_saved_bands", "run__summary", "run__settings")
        .iterator()
    ):
        if ranking.run.scores_like(run):
            return Choice(ranking.cutoffs if ranking.has_saved_bands else None)
    return Choice()
