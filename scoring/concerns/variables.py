"""What the unusual and likeness rankings read from any table."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from scoring.concerns.catalogue import are_statements
from scoring.concerns.peers import Ranks
from scoring.concerns.wording import category_reason, figure_reason, measure_reason
from scoring.dataset import Dataset
from scoring.errors import DataError
from scoring.features.feature import unit_of
from scoring.features.ranks import median_of
from scoring.inputs.families import Facts
from scoring.inputs.rows import period_days
from scoring.ranker import Coverage, Reason
from scoring.statements.catalogue import can_compute
from scoring.statements.figures import Figures
from scoring.statements.ratios import RATIOS

_RELATED = 0.8


@dataclass(frozen=True, eq=False)
class Values:
    """`numbers` is ratios, figures, facts by rows. `codes` is categories by rows: 0 blank, 1 never seen."""

    numbers: np.ndarray
    codes: np.ndarray
    figures: Figures | None = None

    def take(self, rows: np.ndarray) -> "Values":
        return Values(self.numbers[:, rows], self.codes[:, rows])

    @property
    def coverage(self) -> Coverage:
        """Any one value is enough for a score."""
        known = (~np.isnan(self.numbers)).sum(axis=0) + (self.codes > 0).sum(axis=0)
        possible = np.broadcast_to(len(self.numbers) + len(self.codes), known.shape)
        return Coverage(
            known, possible, known > 0, lambda rows: ["Lacks a value in every column"] * len(rows)
        )


@dataclass(frozen=True, eq=False)
class PeerVariables:
    """The variables among one period's peers: ranks of the numbers, and the count of each category code."""

    day: int
    ranks: Ranks
    counts: tuple[np.ndarray, ...]
    #: What reasons quote. A model stored without them quotes the middle rank.
    medians: tuple[float, ...] = ()

    def normal_scores(self, values: Values) -> np.ndarray:
        """Each number's rank in standard deviations; 0 for a blank."""
        return np.nan_to_num(ndtri(self.ranks.share_below(values.numbers)))


@dataclass(frozen=True, eq=False)
class Variables:
    """Ratios stand in for the line items of a statement, since amounts mostly measure size."""

    ratios: tuple[str, ...]
    figures: tuple[str, ...]
    units: tuple[str, ...]
    categories: dict[str, list[str]]
    facts: Facts

    @classmethod
    def of(cls, dataset: Dataset, failures: np.ndarray | None = None) -> Self:
        """With messages, links to the rows where `failures` is true are among the facts."""
        items = frozenset(dataset.items if are_statements(dataset.items) else ())
        replaced = {dataset.items[item] for item in items}
        columns, days = dataset.columns, period_days(dataset)
        figures = tuple(name for name in columns.select_dtypes("number") if name not in replaced)
        variables = cls(
            tuple(name for name, ratio in RATIOS.items() if can_compute(ratio.expression, items)),
            figures,
            tuple(unit_of(dataset, name) for name in figures),
            {name: list(columns[name].cat.categories) for name in columns.select_dtypes("category")},
            Facts.of(dataset, columns, days == days.min(), failures),
        )
        if not (variables.ratios or variables.figures or variables.categories or variables.facts.features):
            raise DataError("There are no figures or categories to rank by.")
        return variables

    def read(self, dataset: Dataset) -> Values:
        numbers = np.full((len(self.ratios) + len(self.figures), len(dataset)), np.nan)
        if figures := Figures(dataset) if self.ratios else None:
            numbers[: len(self.ratios)] = [figures[name] for name in self.ratios]
        for number, name in enumerate(self.figures, len(self.ratios)):
            if pd.api.types.is_numeric_dtype(column := dataset.columns.get(name)):
                numbers[number] = column
        if derived := self.facts.read(dataset):
            numbers = np.vstack([numbers, *derived.values()])
        numbers[np.isinf(numbers)] = np.nan
        codes = np.zeros((len(self.categories), len(dataset)), dtype=np.int32)
        for number, (name, known) in enumerate(self.categories.items()):
            if name in dataset.columns:
                column = dataset.columns[name].astype("category").array
                codes[number] = np.append(pd.Index(known).get_indexer(column.categories) + 2, 0)[column.codes]
        return Values(numbers, codes, figures if dataset.filed else None)

    @property
    def warning_weights(self) -> np.ndarray:
        """Of each number."""
        plain = [0.0] * (len(self.ratios) + len(self.figures))
        return np.array([*plain, *(feature.warning_weight for feature in self.facts.features)])

    @property
    def shares(self) -> list[bool]:
        """Whether each number is known to be a part of a whole."""
        plain = [False] * (len(self.ratios) + len(self.figures))
        return [*plain, *(feature.is_share for feature in self.facts.features)]

    def count(self, values: Values) -> tuple[np.ndarray, ...]:
        pairs = zip(values.codes, self.categories.values(), strict=True)
        return tuple(np.bincount(codes, minlength=len(known) + 2) for codes, known in pairs)

    def spread(self, day: int, peers: Values) -> PeerVariables:
        return PeerVariables(
            day, Ranks.of(peers.numbers), self.count(peers), tuple(map(median_of, peers.numbers))
        )

    def groups(self, correlation: np.ndarray) -> list[str]:
        """A label for each variable: ratios share their family's, and figures that move together one."""
        labels = [str(RATIOS[name].family) for name in self.ratios]
        related = np.abs(correlation[len(labels) :, len(labels) :]) > _RELATED
        leaders: list[int] = []
        for number in range(len(related)):
            first = int(related[number, : number + 1].argmax()) if related[number, :number].any() else number
            leaders.append(leaders[first] if first < number else number)
        return labels + [str(leader) for leader in leaders] + [f"={name}" for name in self.categories]

    def reason(
        self,
        dataset: Dataset,
        values: Values,
        spread: PeerVariables,
        row: int,
        variable: int,
        remark: str = "",
    ) -> Reason:
        if (category := variable - len(values.numbers)) >= 0:
            name, code, counts = list(self.categories)[category], values.codes[category, row], spread.counts
            shown = str(dataset.columns[name].iat[row]) if code else "blank"
            return category_reason(name, shown, counts[category][code] / counts[category].sum())
        value, peer = values.numbers[variable, row], (spread.medians or spread.ranks.medians)[variable]
        if variable < len(self.ratios):
            if values.figures and (basis := values.figures.remark(self.ratios[variable], row)):
                remark = f", {basis}{remark}" * (not np.isnan(value))
            return measure_reason(RATIOS[self.ratios[variable]], dataset, value, peer, remark)
        if (fact := variable - len(self.ratios) - len(self.figures)) >= 0:
            return replace(self.facts.features[fact], peer=peer).reason(value)
        figure = variable - len(self.ratios)
        return figure_reason(self.figures[figure], self.units[figure], value, peer, remark)
