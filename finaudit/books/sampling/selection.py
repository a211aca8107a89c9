"""Draws a sample. The same population, plan and seed always give the same items."""

import io
import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.books.sampling.projection import SampleDesign
from scoring.errors import DataError

_FEWEST_IN_A_STRATUM = 3


@dataclass(frozen=True, eq=False)
class Population:
    """Items in a fixed order, with their book values in minor units (all 1 where there is no amount).

    `strata` names each item's band or peer group, and `ranks` is its place by risk (0 for none).
    """

    keys: pd.Series
    values: np.ndarray
    strata: np.ndarray
    ranks: np.ndarray

    def to_csv(self) -> bytes:
        """The form in which a population is stored and hashed."""
        table = pd.DataFrame(
            {"key": self.keys, "value": self.values, "stratum": self.strata, "rank": self.ranks}
        )
        return table.to_csv(index=False, lineterminator="\r\n").encode()

    @classmethod
    def from_csv(cls, content: bytes) -> Self:
        table = pd.read_csv(
            io.BytesIO(content), dtype={"key": "str", "stratum": "str"}, keep_default_na=False
        )
        return cls(table["key"], *(table[name].to_numpy() for name in ("value", "stratum", "rank")))


@dataclass(frozen=True, eq=False)
class Selection:
    """Positions in the population, with how many items each stands for; 1 where all its like were taken."""

    at: np.ndarray
    weights: np.ndarray
    design: SampleDesign


def select(population: Population, plan: Plan) -> Selection:
    values, count = population.values, len(population.values)
    if not count or not values.any():
        raise DataError("There is nothing to sample: the population is empty, or all its amounts are zero.")
    # NumPy promises that this generator's numbers never change, which its newer ones do not.
    chance = np.random.RandomState(plan.seed)
    size, interval = plan.size, 0.0
    if plan.method is SamplingMethod.TOP:
        ranked = np.flatnonzero(population.ranks)
        if not len(ranked):
            raise DataError("No item has a rank yet, so there is no top to select.")
        at = ranked[np.argsort(population.ranks[ranked], kind="stable")[:size]]
        weights = np.ones(len(at))
    elif plan.method is SamplingMethod.MONETARY_UNIT:
        interval = float(values.sum()) / size
        at = _monetary_units(values, interval, chance)
        weights = np.maximum(interval / values[at], 1)
    else:
        size = min(size, count)
        if plan.method is SamplingMethod.SYSTEMATIC:
            at = (chance.randint(count) + np.arange(size) * count) // size
            weights = np.full(size, count / size)
        else:
            strata = np.zeros(count) if plan.method is SamplingMethod.RANDOM else population.strata
            at, weights = _stratified(strata, size, chance)
    unseen = np.cumsum(np.sort(np.delete(values, at))[::-1])
    # Steps of 1% keep this list short at any size, and rounding up to the next one errs on the safe side.
    steps = np.unique(np.minimum(np.ceil(1.01 ** np.arange(math.log(count + 1, 1.01) + 1)), len(unseen)))
    largest = [(int(step), int(unseen[int(step) - 1])) for step in steps if step]
    return Selection(at, weights, SampleDesign(size, count, int(values.sum()), interval, largest))


def _monetary_units(values: np.ndarray, interval: float, chance: np.random.RandomState) -> np.ndarray:
    """Every item as large as the interval, and one unit per interval of the rest in shuffled order."""
    rest = chance.permutation(np.flatnonzero(values < interval))
    reach = np.cumsum(values[rest])
    units = np.arange(chance.uniform(0, interval), values[rest].sum(), interval)
    return np.union1d(np.flatnonzero(values >= interval), rest[np.searchsorted(reach, units, "right")])


def _stratified(
    strata: np.ndarray, size: int, chance: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """Each stratum gets at least its share, so no item has less chance than in a plain random sample."""
    codes, _ = pd.factorize(strata, sort=True)
    weights = np.zeros(len(strata))
    for code in range(codes.max() + 1):
        members = np.flatnonzero(codes == code)
        share = -(-size * len(members) // len(strata))
        taken = min(max(share, min(size, _FEWEST_IN_A_STRATUM)), len(members))
        weights[chance.permutation(members)[:taken]] = len(members) / taken
    return np.flatnonzero(weights), weights[weights > 0]
