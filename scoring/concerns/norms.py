"""Like with like: what is usual for each sign among one period's peers, industry by industry.

An industry's centre and spread are drawn towards the whole portfolio's, the more the fewer its members.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from scoring.concerns.peers import Ranks
from scoring.concerns.readings import Readings
from scoring.concerns.signs import Shape, Sign
from scoring.inputs.rows import rows_by_label

WORST_TENTH = ndtri(0.9)
# The numbers of other members with which an industry counts as much as the portfolio. A spread takes more
# to learn than a centre does.
_EVEN_CENTRE, _EVEN_SPREAD = 5, 20
_FEWEST_MEMBERS = 3
_MOST_INDUSTRIES = 300
_LEAST_SPREAD = 0.6


class Quoted(NamedTuple):
    """What reasons quote of each sign, for these rows."""

    rows: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Norms:
    """Arrays are signs by industries. The last column is the whole portfolio, which serves any other row.

    Attributes:
        centres, spreads: Of a ranked sign in normal scores among all peers, and of a stark one in its own
            unit. A stark sign's spread is negative where low values are the risky ones.
        members: How many peers have a value. An entity counts once.
        typical: What a reason quotes of the peers: a median, or the share that raise a flag.
    """

    industries: tuple[str, ...]
    centres: np.ndarray
    spreads: np.ndarray
    members: np.ndarray
    typical: np.ndarray

    @classmethod
    def of_portfolio(cls, signs: Sequence[Sign], ranks: Ranks, typical: np.ndarray) -> Self:
        quantiles = np.array([ranks.quantiles(0.1), ranks.medians, ranks.quantiles(0.9)])[:, :, None]
        stark = _stark(signs)
        centres, spreads = np.where(stark, quantiles[1], 0), np.where(stark, _reach(signs, *quantiles), 1)
        return cls((), centres, spreads, ranks.counts[:, None], typical[:, None])

    @classmethod
    def of(
        cls,
        signs: Sequence[Sign],
        ranks: Ranks,
        values: np.ndarray,
        readings: Readings,
        peers: np.ndarray,
        quoted: Quoted,
    ) -> Self:
        """From the `values` of the rows that are the `peers`, and their `ranks`."""
        names, whole = readings.industry_names, cls.of_portfolio(signs, ranks, _typical(signs, quoted.values))
        rows, all_rows = (
            {names[code]: own for code, own in rows_by_label(readings.industries[some]).items()}
            for some in (peers, quoted.rows)
        )
        sizes = {name: len(np.unique(readings.entities[peers[own]])) for name, own in rows.items() if name}
        largest = sorted(sizes, key=lambda name: (-sizes[name], name))[:_MOST_INDUSTRIES]
        if not (kept := tuple(name for name in largest if sizes[name] >= _FEWEST_MEMBERS)):
            return whole
        found = np.stack([_deciles(values[:, rows[name]]) for name in kept], axis=2)
        members = np.minimum(found[0], [sizes[name] for name in kept]).astype(int)
        low, middle, high = (ndtri(ranks.share_below(level)) for level in found[1:])
        stark, others = _stark(signs), np.maximum(members - 1, 0)
        centres = np.where(stark, found[2], middle)
        width = np.maximum((high - low) / (2 * WORST_TENTH), _LEAST_SPREAD)
        spreads = np.where(stark, _reach(signs, *found[1:]), width)

        typical = [
            _typical(signs, quoted.values[:, all_rows[name]]) if name in all_rows else whole.typical
            for name in kept
        ]

        def drawn(own: np.ndarray, portfolios: np.ndarray, even: int) -> np.ndarray:
            blend = portfolios + np.nan_to_num(own - portfolios) * others / (others + even)
            return np.hstack([blend, portfolios])

        return cls(
            kept,
            drawn(centres, whole.centres, _EVEN_CENTRE),
            drawn(spreads, whole.spreads, _EVEN_SPREAD),
            np.hstack([members, whole.members]),
            np.column_stack([*typical, whole.typical]),
        )

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.industries)}

    def column_of(self, industry: str) -> int:
        return self._columns.get(industry, len(self.industries))

    @cached_property
    def leads(self) -> np.ndarray:
        """Where an industry counts at least as much as the portfolio, and so is named as the peers."""
        return (self.members > _EVEN_CENTRE) & (np.arange(self.members.shape[1]) < len(self.industries))


def _stark(signs: Sequence[Sign]) -> np.ndarray:
    return np.array([[sign.shape is Shape.STARK] for sign in signs])


def _reach(signs: Sequence[Sign], low: np.ndarray, middle: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Size matters to a stark sign: the highest among peers is nothing if it is barely above them."""
    least = np.array([[(sign.worrying - sign.usual) / 3] for sign in signs])
    return (
        np.where(least > 0, np.maximum(high - middle, least), np.minimum(low - middle, least)) / WORST_TENTH
    )


def _deciles(values: np.ndarray) -> np.ndarray:
    """For each sign: how many values it has, and their lowest, middle and highest decile."""
    ordered, counts = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1)
    places, signs = np.array([[0.1], [0.5], [0.9]]) * np.maximum(counts - 1, 0), np.arange(len(values))
    below, above = (ordered[signs, rounded(places).astype(int)] for rounded in (np.floor, np.ceil))
    return np.vstack([counts, below + (above - below) * (places % 1)])


def _typical(signs: Sequence[Sign], quoted: np.ndarray) -> np.ndarray:
    counts, _, medians, _ = _deciles(quoted)
    shares = (quoted > 0).sum(axis=1) / np.where(counts, counts, np.nan)
    return np.where([sign.shape is Shape.FLAG for sign in signs], shares, medians)
