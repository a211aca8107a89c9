"""An entity's own earlier outcomes, each from the day on which it is known and not before."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.features.feature import Feature
from scoring.inputs.rows import entity_ids, period_days, previous_rows
from scoring.options import SettingError
from scoring.outcomes.events import Definition, OutcomeEvent

_GROUP = ("Earlier outcomes",)
_LEAST_REPEATS = 10


@dataclass(frozen=True)
class EarlierOutcomes(Feature):
    """The share of cases among them. `event` is as `Report.event`."""

    event: str = ""

    @property
    def _case(self) -> str:
        return self.event.removeprefix("the outcome is ") or "yes"

    def show(self, value: float) -> str:
        return f"{value:.0%}"

    def say(self, value: float) -> str:
        share = "None" if value == 0 else "All" if value == 1 else self.show(value)
        return f"{share} of its known earlier outcomes were {self._case}"

    def say_blank(self) -> str:
        return "No earlier outcome was known yet"


@dataclass(frozen=True)
class LastOutcome(EarlierOutcomes):
    def show(self, value: float) -> str:
        return self._case if value >= 0.5 else f"not {self._case}" if self.event else "no"

    def say(self, value: float) -> str:
        return f"Its last known outcome was {self.show(value)}"

    def say_peers(self, value: float) -> str:
        return f"portfolio: mostly {self.peer_value}"


@dataclass(frozen=True)
class Record:
    """An outcome is known from so many `months` after the end of its period."""

    months: int
    definition: Definition
    event: str

    @classmethod
    def of(cls, dataset: Dataset, event: OutcomeEvent, months: int) -> Self:
        if dataset.period_end is None:
            raise SettingError(
                "outcome_known_after", "Earlier outcomes need periods, and these rows have none."
            )
        return cls(months, event.definition, event.words)

    @property
    def features(self) -> tuple[Feature, ...]:
        return (
            LastOutcome("last_outcome", "Last known outcome", _GROUP, event=self.event),
            EarlierOutcomes("earlier_outcomes", "Earlier outcomes", _GROUP, event=self.event),
        )

    def known_from(self, days: np.ndarray) -> np.ndarray:
        """For periods that end on these days, the first period end that may use their outcome."""
        ends, place = np.unique(days, return_inverse=True)
        due = pd.DatetimeIndex(ends.astype("datetime64[D]")) + pd.DateOffset(months=self.months)
        return np.maximum(due.to_numpy().astype("datetime64[D]").astype(np.int64), ends + 1)[place]

    def read(self, dataset: Dataset) -> dict[str, np.ndarray]:
        """By the code of each feature, its value in every row."""
        outcome, days = self.definition.outcome(dataset), period_days(dataset)
        entity, known = np.unique(entity_ids(dataset), return_inverse=True)[1], ~np.isnan(outcome)
        # One sorted list of all outcomes, by entity and then by the day on which each became known.
        start = (entity.astype(np.int64) << 32) + (1 << 31)
        moments = start[known] + self.known_from(days[known])
        order = np.lexsort((days[known], moments))
        moments, told = moments[order], outcome[known][order]
        first, end = (
            np.searchsorted(moments, start - (1 << 31)),
            np.searchsorted(moments, start + days, "right"),
        )
        count, cases = np.where(end > first, end - first, np.nan), np.append(0, told.cumsum())
        return {
            "last_outcome": np.where(end > first, np.append(np.nan, told)[end], np.nan),
            "earlier_outcomes": (cases[end] - cases[first]) / count,
        }


def repetition(dataset: Dataset, outcome: np.ndarray) -> tuple[str, ...]:
    """A sentence where cases tend to follow cases, for a run that does not use earlier outcomes."""
    previous = previous_rows(entity_ids(dataset), period_days(dataset))
    before = np.where((previous >= 0) & ~np.isnan(outcome), outcome[previous], np.nan)
    again, fresh = outcome[before == 1], outcome[before == 0]
    if again.sum() < _LEAST_REPEATS or not len(fresh) or again.mean() < 2 * fresh.mean():
        return ()
    return (
        f"Outcomes repeat: {again.mean():.0%} of the rows after a known failure fail too, against "
        f"{fresh.mean():.0%} of the others. This run does not use an entity's earlier outcomes. To use them, "
        "say after how many months an outcome is known.",
    )
