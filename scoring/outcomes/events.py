"""What counts as a failure, so that a score is a probability whatever the kind of outcome."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from scoring.dataset import LARGEST, Dataset
from scoring.features.feature import show_number
from scoring.features.ranks import tamed
from scoring.inputs.rows import outcomes
from scoring.options import SettingError
from scoring.outcomes.scales import best_to_worst
from scoring.settings import Settings

_EXTREME_SHARE = 0.10
_RISKY_SHARE = 0.05
_ENOUGH_CASES = 10


@dataclass(frozen=True)
class Definition:
    """What a run took for a failure: a `risky` class, a number at or beyond `limit`, or else a "yes"."""

    risky: tuple[str, ...] = ()
    limit: float | None = None
    sign: int = 1

    def outcome(self, dataset: Dataset) -> np.ndarray:
        """1 for a failure, 0 for none and NaN for unknown; also for outcomes that arrived after the run."""
        series = dataset.outcome
        if series is not None and self.risky:
            return np.where(series.isna(), np.nan, series.astype(str).isin(self.risky))
        if series is not None and self.limit is not None:
            values = series.to_numpy(float)
            return np.where(np.abs(values) <= LARGEST, self.sign * values >= self.sign * self.limit, np.nan)
        return outcomes(dataset)


@dataclass(frozen=True, eq=False)
class OutcomeEvent:
    """Each array has an entry for every row.

    Attributes:
        outcome: 1 for a failure, 0 for none and NaN for unknown.
        words: As `Report.event`.
        classes: The names of several classes, from best to worst where they form a familiar scale.
        codes: Each row's position in `classes`, or -1.
        amounts: A numeric outcome, less `centre` and divided by `scale`, whose sign makes higher riskier.
    """

    outcome: np.ndarray
    words: str = ""
    definition: Definition = field(default_factory=Definition)
    classes: tuple[str, ...] = ()
    codes: np.ndarray | None = None
    amounts: np.ndarray | None = None
    centre: float = 0
    scale: float = 1

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Self:
        series = dataset.outcome
        if not settings.use_outcomes or (series is not None and series.isna().all()):
            return cls(np.full(len(dataset), np.nan))
        if series is not None and series.dtype.kind not in "fiub":
            return cls._of_classes(dataset, series.astype("category"), settings)
        if series is not None and not series.dropna().isin((0, 1)).all():
            return cls._of_numbers(dataset, series.to_numpy(float), settings.risky_end == "high")
        return cls(outcomes(dataset))

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.outcome)

    @property
    def risky(self) -> tuple[str, ...]:
        return self.definition.risky

    def applied_to(self, dataset: Dataset) -> Dataset:
        """The dataset with yes or no for its outcome. A numeric outcome leaves no place for a loss."""
        if not self.words:
            return dataset
        return replace(
            dataset, outcome=pd.Series(self.outcome), loss=dataset.loss if self.amounts is None else None
        )

    @classmethod
    def _of_classes(cls, dataset: Dataset, series: pd.Series, settings: Settings) -> Self:
        series = series.cat.rename_categories(str).cat.remove_unused_categories()
        counts = series.value_counts(sort=False)
        scale = best_to_worst(list(counts.index))
        classes = tuple(scale or counts.index)
        for fault in settings.unsuited_classes(classes):
            raise SettingError(*fault)
        chosen = settings.risky_classes
        if not chosen:
            ordered = counts[scale[::-1]] if scale else counts.sort_values(kind="stable")
            enough = max(_RISKY_SHARE * counts.sum() if scale else 0, _ENOUGH_CASES)
            chosen = tuple(ordered.index[: min((ordered.cumsum() < enough).sum() + 1, len(counts) - 1) or 1])
        risky = tuple(name for name in classes if name in chosen)
        codes = series.cat.reorder_categories(classes).cat.codes.to_numpy()
        listed = " or ".join(filter(None, (", ".join(risky[:-1]), risky[-1])))
        definition = Definition(risky)
        return cls(definition.outcome(dataset), f"the outcome is {listed}", definition, classes, codes)

    @classmethod
    def _of_numbers(cls, dataset: Dataset, values: np.ndarray, high: bool) -> Self:
        values, sign = np.where(np.abs(values) <= LARGEST, values, np.nan), 1 if high else -1
        known = np.sort(sign * values[~np.isnan(values)])
        count = max(1, min(max(round(_EXTREME_SHARE * len(known)), _ENOUGH_CASES), len(known) // 2))
        # Where most values are equal, such as nil, those are no failures.
        limit = max(known[-count], known[min(np.searchsorted(known, known[0], "right"), len(known) - 1)])
        definition = Definition(limit=float(sign * limit), sign=sign)
        outcome = definition.outcome(dataset)
        side = f"or {'more (the highest' if high else 'less (the lowest'} {np.nanmean(outcome):.0%})"
        usual = tamed(known)
        centre, scale = float(sign * usual.mean()), sign * (float(usual.std()) or 1)
        words = f"the outcome is {show_number(sign * limit)} {side}"
        return cls(outcome, words, definition, amounts=(values - centre) / scale, centre=centre, scale=scale)
