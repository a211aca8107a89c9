"""The user's own signs: columns that are riskier when high or low, and policy limits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scoring.concerns.readings import Readings
from scoring.concerns.riskier import Riskier, When
from scoring.concerns.signs import Financial, Shape, Sign, measure
from scoring.dataset import Dataset
from scoring.features.feature import PERCENT, Date, Feature, unit_of, with_verb
from scoring.statements.catalogue import MEASURES

_FURTHEST = 4
# Of a breach's weight, the most that its size adds.
_SIZE_OF_BREACH = 0.1


@dataclass(frozen=True, kw_only=True)
class OwnSign(Sign):
    """`feature` speaks of a column's values. A ratio has none, and speaks for itself."""

    riskier: Riskier
    feature: Feature | None

    @property
    def has_limits(self) -> bool:
        return False

    @property
    def label(self) -> str:
        return f"{self.measure.label} {'is ' * (self.riskier.when == When.IS)}{self.riskier.words}"

    def read(self, readings: Readings) -> np.ndarray:
        when, limit = When(self.riskier.when), self.riskier.value
        if when is When.IS:
            return _equal_to(self.riskier.limit, readings.dataset.columns.get(self.riskier.column), readings)
        values = self._figures(readings)
        if limit is None:
            return values
        # A percentage that was read as a fraction must equal the limit that was typed.
        beyond = np.where(np.isclose(values, limit, 1e-12, 0), 0, when.direction * (values - limit))
        breaches = (beyond > 0) | (beyond == 0) & (when in (When.AT_LEAST, When.AT_MOST))
        size = np.abs(beyond) / (np.abs(beyond) + (abs(limit) or 1))
        return breaches * (1 + _SIZE_OF_BREACH * size)

    def _figures(self, readings: Readings) -> np.ndarray:
        if self.feature is None:
            return readings.figures[self.riskier.column]
        column = readings.dataset.columns.get(self.riskier.column)
        if column is None or column.dtype == "category":
            return np.full(len(readings.dataset), np.nan)
        if isinstance(self.feature, Date):
            column = (column - pd.Timestamp(0)).dt.days
        return column.to_numpy(float, na_value=np.nan)

    def breach(self, readings: Readings, row: int, raised: bool) -> str:
        """Such as "dti is 45, over the limit of 40"."""
        riskier = self.riskier
        if riskier.when == When.IS:
            return f"{with_verb(riskier.column)} {readings.dataset.columns[riskier.column].iat[row]}"
        value = self._figures(readings)[row]
        sentence = self.feature.say(value) if self.feature else self.measure.sentence(value)
        if self.feature and value != riskier.value and sentence == self.feature.say(riskier.value or 0):
            exactly = value * (100 if self.feature.unit == PERCENT else 1)  # Rounded, it is the limit.
            sentence = f"{with_verb(riskier.column)} {exactly:,.10g}{self.feature.unit}"
        side = {When.AT_LEAST: "at or over", When.AT_MOST: "at or under"}.get(
            When(riskier.when), riskier.when
        )
        return f"{sentence}, {side if raised else 'within'} the limit of {riskier.limit}"


def own_signs(dataset: Dataset, wanted: Sequence[Riskier]) -> tuple[OwnSign, ...]:
    """High and low columns count equally, and a breach of a limit more than all of them together."""
    graded = sum(not When(riskier.when).has_limit for riskier in wanted)
    return tuple(_sign(dataset, riskier, 2 * _FURTHEST * max(graded, 1)) for riskier in wanted)


def _sign(dataset: Dataset, riskier: Riskier, weight_of_breach: float) -> OwnSign:
    name, when, feature = riskier.column, When(riskier.when), None
    if name in dataset.columns or name not in MEASURES:
        is_date = name in dataset.columns and pd.api.types.is_datetime64_any_dtype(dataset.columns[name])
        feature = (Date if is_date else Feature)(name, name, (name,), math.nan, unit_of(dataset, name))
    measured = measure(name, name, "0") if feature else MEASURES[name]
    sign = OwnSign(
        replace(measured, zones=()),
        name,
        weight=1,
        usual=0,
        worrying=when.direction,
        financial=Financial.SAME,
        bounds=(-_FURTHEST, _FURTHEST),
        riskier=riskier,
        feature=feature,
    )
    if not when.has_limit:
        return sign
    did = "are too" if when is not When.IS else "have that too"
    return replace(sign, shape=Shape.FLAG, weight=weight_of_breach, suffices=True, peers_did=did)


def _equal_to(level: str, column: pd.Series | None, readings: Readings) -> np.ndarray:
    if column is None or column.dtype != "category":
        return np.full(len(readings.dataset), np.nan)
    alike = [str(name).strip().casefold() == level.casefold() for name in column.cat.categories]
    return np.array([*alike, np.nan])[column.cat.codes.to_numpy()]
