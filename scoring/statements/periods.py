"""Finding the same entity's earlier periods."""

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.statements.units import currency_column

DAYS_IN_MONTH = 365.25 / 12
# A 53-week year is six days longer than a calendar year; half a month would reach the next period.
SLACK_DAYS = 10
_SPAN = 1 << 23
# A first quarter may last 16 weeks, and the SEC's data sets move its end to that of a month.
_YEAR_TO_DATE_SLACK_DAYS = 45


class Timeline:
    """A table's rows in order of entity and period, for repeated look-ups.

    Attributes:
        days: Each period's end, in days since 1970; 0 without periods.
        months: Each period's length. A table without periods holds years. Periods that are single
            days get the table's usual spacing if that is a month, a quarter or half a year, else a year.
    """

    def __init__(self, dataset: Dataset) -> None:
        self._entities = entities = pd.factorize(dataset.keys)[0].astype(np.int64)
        column = currency_column(dataset)
        self._currencies = None if column is None else dataset.columns[column].cat.codes.to_numpy()
        self.days = np.zeros(len(dataset), dtype=np.int64)
        self.months = np.full(len(dataset), 12)
        if dataset.period_end is not None:
            ends = dataset.period_end.to_numpy("datetime64[D]")
            self.days = np.where(np.isnat(ends), 0, ends.astype(np.int64))
            stated = 0 if dataset.period_months is None else dataset.period_months.fillna(0).to_numpy(int)
            usual = 0 if np.all(stated) else _usual_spacing(entities * _SPAN + self.days)
            self.months[:] = np.where(stated, stated, usual)
        # One number per row, in which only an entity's periods of one length lie close together.
        self._places = (entities * 1024 + self.months) * _SPAN + self.days
        self._order = np.argsort(self._places, kind="stable")
        self._sorted = self._places[self._order]

    def earlier(self, months: int | np.ndarray = 12) -> np.ndarray:
        """For each row, the position of the period of the same length that many months before, or -1.

        A period in another currency is none.
        """
        back = np.broadcast_to(np.rint(months * DAYS_IN_MONTH).astype(np.int64), self._places.shape)
        wanted = self._sorted - back[self._order]
        after = np.searchsorted(self._sorted, wanted)
        before = np.maximum(after - 1, 0)
        nearest = np.where(
            np.abs(self._sorted[before] - wanted) < self._sorted[after] - wanted, before, after
        )
        rows = np.empty_like(self._order)
        close = np.abs(self._sorted[nearest] - wanted) <= SLACK_DAYS
        rows[self._order] = np.where(close, self._order[nearest], -1)
        return self._in_one_currency(rows)

    def last_year(self) -> np.ndarray:
        """For each row, the position of the year that ended as its period began, or -1."""
        rows = self.before(self.months == 12)
        off = self.days - self.days[rows] - self.months * DAYS_IN_MONTH
        return np.where(np.abs(off) <= _YEAR_TO_DATE_SLACK_DAYS, rows, -1)

    def before(self, among: np.ndarray) -> np.ndarray:
        """For each row, the position of the last of these rows to end less than a year before, or -1."""
        if not among.any():
            return np.full(len(among), -1)
        places = self._entities * _SPAN + self.days
        order = np.flatnonzero(among)[np.argsort(places[among])]
        rows = order[np.searchsorted(places[order], places) - 1]
        gap = places - places[rows]
        return self._in_one_currency(np.where((gap > 0) & (gap < 365 - SLACK_DAYS), rows, -1))

    def _in_one_currency(self, rows: np.ndarray) -> np.ndarray:
        if (own := self._currencies) is not None:
            rows[(own != own[rows]) & (own >= 0) & (own[rows] >= 0)] = -1
        return rows


def _usual_spacing(places: np.ndarray) -> int:
    gaps = np.diff(np.sort(places))
    gaps = gaps[gaps < _SPAN // 2]
    months = round(np.median(gaps) / DAYS_IN_MONTH) if len(gaps) else 12
    return months if months in (1, 3, 6) else 12


def values_at(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[rows]`, and NaN where `rows` is -1."""
    return np.where(rows >= 0, values[rows], np.nan)
