"""What signs read of a table's rows. Nothing here depends on another entity."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from scoring.concerns.signs import Financial, Shape, Sign
from scoring.dataset import Dataset
from scoring.inputs.rows import entity_ids, industries_of, period_days
from scoring.statements.figures import Figures, stated_item
from scoring.statements.industries import is_financial, is_retail


class _Figures(Figures):
    def __getitem__(self, name: str) -> np.ndarray:
        """`yearly_return` is the return on assets, at a shorter period's own pace until a year is known.

        `retailer` is 1 or 0.
        """
        if name == "retailer":
            industries, names = industries_of(self.dataset)
            return np.array([is_retail(each) for each in names], float)[industries]
        if name != "yearly_return":
            return super().__getitem__(name)
        income = stated_item(self.dataset, "net_income") * 12 / self.timeline.months
        pace = income / np.where(self["total_assets"] > 0, self["total_assets"], np.nan)
        return np.where(np.isnan(self["return_on_assets"]), pace, self["return_on_assets"])

    def rests_on_annualised(self, formula: str) -> np.ndarray:
        if not self._interim.any():
            return self.annualised
        rows, unlike = self._sources(formula)
        return (self.annualised | unlike)[rows]


class Readings:
    """Several concerns may share one. Arrays of values are signs by rows.

    Attributes:
        industries: Each row's place in `industry_names`, whose last name is blank.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.days = dataset, period_days(dataset)
        self.industries, self.industry_names = industries_of(dataset)
        self.financial = np.array([is_financial(name) for name in self.industry_names])[self.industries]
        self._computed: dict[str, np.ndarray] = {}

    @cached_property
    def figures(self) -> _Figures:
        return _Figures(self.dataset)

    @cached_property
    def entities(self) -> np.ndarray:
        return entity_ids(self.dataset)

    def industry_of(self, row: int) -> str:
        return self.industry_names[self.industries[row]]

    def values(self, signs: Sequence[Sign]) -> np.ndarray:
        """Blank also where a sign means nothing for the row."""
        values = np.empty((len(signs), len(self.dataset)))
        for own, sign in zip(values, signs, strict=True):
            own[:] = sign.read(self)
            if sign.financial is Financial.NOTHING:
                own[self.financial] = np.nan
        return values

    def compute(self, formula: str) -> np.ndarray:
        """As `Figures.compute`, once. Do not write to the result."""
        if formula not in self._computed:
            self._computed[formula] = self.figures.compute(formula)
        return self._computed[formula]

    def of_whole_years(self, formula: str) -> np.ndarray:
        """As `compute`, but blank where the value rests on annualised flows."""
        return np.where(self.figures.rests_on_annualised(formula), np.nan, self.compute(formula))

    def quoted(self, signs: Sequence[Sign], values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For the `values` of these rows, what reasons compare: each value, or a quoted figure's change."""
        quoted = values.copy()
        for own, sign in zip(quoted, signs, strict=True):
            if sign.quotes and sign.shape is not Shape.FLAG:
                own[:] = np.where(np.isnan(own), own, self.compute(f"change({sign.quotes.expression})")[rows])
        return quoted
