"""From the values of signs to points, against one period's frozen peers or against fixed limits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from scoring.concerns.norms import WORST_TENTH, Norms
from scoring.concerns.peers import Ranks
from scoring.concerns.readings import Readings
from scoring.concerns.signs import Financial, Shape, Sign

#: Fewer entities than this are too few for ranks, where a sign has fixed limits to fall back on.
FEWEST_PEERS = 20
_STARKEST = 4
# Without peers the published limits are the firmest ground, so they count for more.
_PUBLISHED_ALONE = 5
# About the spread of the weighted mean of a row's points, so that a score without peers reads like a rank.
_SPREAD = 0.7
# Makes one balance high by itself once it is out of line by about three times its limit.
_TRACE_ALONE = 0.22


@dataclass(frozen=True, eq=False)
class DirectedPeriod:
    """The peers of one period: the ranks of their signs, of their totals and of each part's, or None."""

    day: int
    signs: Ranks | None = None
    totals: Ranks | None = None
    norms: Norms | None = None
    parts: tuple[Ranks, ...] = ()

    def compares(self, place: int, sign: Sign) -> bool:
        """Whether enough peers show the sign at this place."""
        return bool(self.signs and self.signs.counts[place] >= (FEWEST_PEERS if sign.has_limits else 1))

    def points(
        self, signs: Sequence[Sign], values: np.ndarray, readings: Readings, rows: np.ndarray
    ) -> np.ndarray:
        """Weighted points towards risk, for the `values` of these rows. A blank counts for nothing."""
        points, financial = np.empty_like(values), readings.financial[rows]
        codes, each = np.unique(readings.industries[rows], return_inverse=True)
        names = [readings.industry_names[code] for code in codes.tolist()]
        columns = np.array([self.norms.column_of(name) if self.norms else 0 for name in names], int)[each]
        for place, sign in enumerate(signs):
            risk = self._risk(place, sign, values[place], columns)
            if sign.shape is Shape.STARK:
                risk = _starkness(risk, sign.ordinary)
            elif self.signs is None:  # Fixed limits know how far out a value lies, which ranks do not.
                risk = WORST_TENTH * risk if sign.shape is Shape.FLAG else np.maximum(risk, -1)
            elif sign.shape is Shape.RANKED:
                risk += (1 - sign.beyond) * (np.clip(risk, *sign.bounds) - risk) - sign.offset
            if sign.financial is Financial.AMONG_THEMSELVES and financial.any():
                norms = self.norms if self.compares(place, sign) else None
                risk[financial & ~norms.leads[place][columns] if norms else financial] = 0
            if sign.excused:
                risk[(readings.compute(sign.excused)[rows] == 1) & (risk > 0)] = 0
            points[place] = np.where(np.isnan(risk), 0, sign.weight * risk)
        for sign, own in zip(signs, values, strict=True):
            if sign.rescales != 1 and self.signs:
                points *= np.where(np.isnan(own), 1, sign.rescales)
        return points

    def _risk(self, place: int, sign: Sign, values: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """In standard deviations, but for a flag."""
        if sign.shape is Shape.FLAG:
            return values - sign.usual
        if self.signs and self.norms and self.compares(place, sign):
            centres, spreads = self.norms.centres[place][columns], self.norms.spreads[place][columns]
            if sign.shape is Shape.STARK:
                return (values - centres) / spreads
            towards_risk = np.sign(sign.worrying - sign.usual)
            return towards_risk * (ndtri(self.signs.share_of(place, values)) - centres) / spreads
        if not sign.has_limits:
            return np.zeros_like(values)
        farthest = 3 + sign.ordinary * (sign.shape is Shape.STARK)
        return np.clip(WORST_TENTH * (values - sign.usual) / (sign.worrying - sign.usual), -1.5, farthest)


def _starkness(risk: np.ndarray, ordinary: float) -> np.ndarray:
    """Less its mean on a bell curve, so that a blank is no better than the average peer."""
    density = np.exp(-(ordinary**2) / 2) / np.sqrt(2 * np.pi)
    mean = (1 + ordinary**2) * ndtr(-ordinary) - ordinary * density
    return (np.clip(risk, ordinary, _STARKEST) - ordinary) ** 2 - mean


def as_mean(signs: Sequence[Sign], values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Without peers to rank their sum among, the points as parts of a weighted mean."""
    more = np.array([[_PUBLISHED_ALONE if sign.measure.zones else 1] for sign in signs])
    known = more * [[sign.weight * (not sign.only_warns)] for sign in signs] * ~np.isnan(values)
    return points * more / (_SPREAD * np.maximum(known.sum(axis=0), 1))


def as_sum(signs: Sequence[Sign], points: np.ndarray) -> np.ndarray:
    """The same for traces, each of which stands alone: none counts for more because others are blank."""
    firm = [[bool(sign.measure.zones or sign.suffices)] for sign in signs]
    return points * np.where(firm, _PUBLISHED_ALONE, 1) * _TRACE_ALONE
