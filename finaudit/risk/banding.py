"""Which bands a ranking gets. A band always follows from the row's priority and two cut-offs."""

from dataclasses import dataclass, replace

import numpy as np

from finaudit.portfolios.data.tables import FrozenTable
from finaudit.risk.case_states import case_states
from finaudit.risk.models import ModelRun, Ranking
from finaudit.risk.stored_scores import listed_rows, load_scores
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
        return replace(
            model, cutoffs=_filled(self.capacity, run, frozen.entity_ids[listed], priority[listed])
        )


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


def is_full(ranking: Ranking) -> bool:
    """Whether its high band is still what its capacity asks for, given the dismissals of this moment."""
    if not ranking.capacity:
        return True
    listed = load_scores(ranking).query("is_listed").dropna(subset=ranking.priority_name)
    if listed.empty:
        return True
    entities, priority = listed["entity_id"].to_numpy(), listed[ranking.priority_name].to_numpy()
    return _filled(ranking.capacity, ranking.run, entities, priority).high == ranking.cutoffs["high"]


def _filled(capacity: int, run: ModelRun, entities: np.ndarray, priority: np.ndarray) -> Cutoffs:
    """Dismissed entities are not on the list, so they take no place."""
    shown = priority[~np.isin(entities, case_states().dismissed_in(run.portfolio_id))]
    return cutoffs_for(capacity, shown if len(shown) else priority, run.settings["medium_share"])
