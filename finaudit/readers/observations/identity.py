"""Which entity and period each row is about."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.cells import Cells, matches, to_mask
from finaudit.readers.names import quoted
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole
from finaudit.readers.observations.year_ends import odd_lengths, takes_own_length
from finaudit.readers.report import MAX_LISTED, ReadingReport, Remark, RemarkKind, RowErrors
from finaudit.readers.table import Table
from finaudit.readers.values.numbers import parse_numbers
from finaudit.readers.values.periods import Period, month_end, own_months, parse_periods, usual_months
from scoring.statements.items import ITEMS

MAX_KEY_LENGTH = 200
NEEDS_PERIOD = "If the rows are for different periods, choose the period column."


@dataclass(frozen=True, eq=False)
class Periods:
    """A period column: `codes` gives each row's position in `distinct`, or -1 if its cell is no period."""

    cells: Cells
    distinct: list[Period]
    codes: np.ndarray

    @classmethod
    def read(cls, table: Table, mapping: ColumnMapping, order: str | None) -> Self | None:
        if not (name := mapping.name_of(ColumnRole.PERIOD)):
            return None
        cells = table[name]
        if part_name := mapping.name_of(ColumnRole.PERIOD_PART):
            part = table[part_name].text()
            letter = "M" if "month" in part_name.lower() or matches(part, r"0\d|[5-9]|1[0-2]").any() else "Q"
            part = pc.replace_substring_regex(part, r"^(\d\d?)(?:\.0)?$", rf"{letter}\1")
            joined = pc.utf8_trim_whitespace(pc.binary_join_element_wise(cells.text(), part, " "))
            cells = cells.reworded(joined)
        parsed, codes = parse_periods(cells, order, mapping.year_end)
        position = {period: i for i, period in enumerate(dict.fromkeys(filter(None, parsed)))}
        return cls(cells, list(position), np.array([position[p] if p else -1 for p in parsed])[codes])

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, cells=self.cells.take(rows), codes=self.codes[rows])

    def resolve(
        self,
        named: Cells,
        keys: np.ndarray,
        lengths: Cells | None,
        mapping: ColumnMapping,
        report: ReadingReport,
    ) -> tuple[pd.DataFrame, int | None]:
        """Each row's `end`, `months` and `label`, and the length that was given to dates.

        `keys` are codes for the entities `named`. Raises `RowErrors` for cells that are no period.
        """
        self.cells.reject(self.codes < 0, "is not a period, such as 2024, 2024 Q1, Mar 2024 or 2024-03-31")
        periods, length = self.distinct, mapping.period_months
        if lengths is None and all(period.label == f"{period.end:%Y-%m}" for period in periods):
            # Mar-23 beside Mar-24 names the ends of years.
            ends = np.array([period.end for period in periods], "datetime64[D]")[self.codes]
            yearly = 12 if re.search(r"year.?end|\bfye\b", self.cells.name, re.IGNORECASE) else 1
            if (length or usual_months(keys, ends) or yearly) > 1 and not mapping.having(
                ColumnRole.PERIOD_PART
            ):
                periods = [Period(period.end, 0, period.end.isoformat()) for period in periods]
            else:
                length = 1
        dates = np.array([period.months == 0 for period in periods])[self.codes]
        if dates.any() and lengths is None:
            if length is None:
                length = self._length(keys, dates, mapping)
                what = f"periods of {length} months" if length > 1 else "months" if length else "single days"
                note = f"The dates in {quoted(self.cells.name)} were taken to stand for {what}."
                report.add(Remark(RemarkKind.NOTE, note, column=self.cells.name))
            periods = [period if period.months else _lasting(period, length) for period in periods]
        months = np.array([period.months for period in periods])[self.codes]
        if dates.any() and lengths is None and mapping.period_months is None and length:
            days = np.array([period.end for period in periods], "datetime64[D]")[self.codes]
            own = own_months(keys, days)
            if (differs := dates & (own > 0) & (own != length)).any():
                months, length = np.where(differs, own, months), None
                note = f"{len(np.unique(keys[differs])):,} entities keep the spacing of their own dates."
                report.add(Remark(RemarkKind.NOTE, note, column=self.cells.name))
        if lengths is not None:
            given = parse_numbers(lengths, ".")
            lengths.reject(dates & ~np.isin(given, np.arange(25)), "is not a number of months from 0 to 24")
            months = np.where(dates, np.nan_to_num(given), months).astype(np.int64)
        ends = np.array([period.end for period in periods], "datetime64[s]")[self.codes]
        flows = any(c.item and ITEMS[c.item].is_flow for c in mapping.having(ColumnRole.FIGURE))
        if flows and lengths is None and dates.any():
            own = odd_lengths(keys, ends, months) * dates
            if len(odd := np.flatnonzero(own)):
                first = named.at(odd[0]), ends[odd[0]].astype("datetime64[D]"), int(own[odd[0]])
                if takes_own_length(mapping.answers, *first, len(odd)):
                    months = np.where(own > 0, own, months)
        labels = pa.array([period.label for period in periods]).take(self.codes).to_pandas()
        return pd.DataFrame({"end": ends, "months": months, "label": labels}), length

    def _length(self, keys: np.ndarray, dates: np.ndarray, mapping: ColumnMapping) -> int:
        ends = np.array([period.end for period in self.distinct], "datetime64[D]")[self.codes[dates]]
        if (usual := usual_months(keys[dates], ends)) is not None:
            return usual
        statements = any(column.item for column in mapping.having(ColumnRole.FIGURE))
        days = pd.DatetimeIndex(ends)
        if statements or days.is_month_end.all():
            return 12
        return int(days.is_month_start.all() and len(set(days.month)) > 1)


def _lasting(date: Period, months: int) -> Period:
    if months == 1 and (date.end.day == 1 or date.end == month_end(date.end.year, date.end.month)):
        # A spreadsheet turns "Mar 2024" into the first of March.
        return Period(month_end(date.end.year, date.end.month), 1, date.label[:7])
    return replace(date, months=months)


def complete_keys(keys: Cells, with_periods: bool, report: ReadingReport) -> Cells:
    """Keys for all rows. A key that is written once for its periods, as in a merged cell, runs down."""
    written = keys.text()
    blank = to_mask(pc.equal(written, ""))
    if (
        blank.any()
        and with_periods
        and not blank[0]
        and len(written.unique()) - 1 == (~blank).sum() <= 2 * blank.sum()
    ):
        note = f"{blank.sum():,} rows with no {quoted(keys.name)} took the one above, as under a merged cell."
        report.add(Remark(RemarkKind.NOTE, note, column=keys.name))
        keys = keys.filled_down()
    else:
        keys.reject(blank, "is blank, so the row belongs to no entity")
    long = to_mask(pc.greater(pc.utf8_length(written), MAX_KEY_LENGTH))
    keys.reject(long, f"is longer than the {MAX_KEY_LENGTH} characters that a key may have")
    unique = written.unique()
    if len((lower := pc.utf8_lower(unique)).unique()) < len(unique):
        twin = unique[int(lower.to_pandas().duplicated().argmax())].as_py()
        note = f"Keys that differ only in letter case, such as {quoted(twin)}, are separate entities."
        report.add(Remark(RemarkKind.NOTE, note, column=keys.name))
    return keys


def check_unique(keys: Cells, codes: np.ndarray, periods: pd.DataFrame | None) -> None:
    """Refuse a key and period that appear twice. `codes` stand for the keys."""
    if codes.max(initial=-1) + 1 == len(codes):  # no key comes twice
        return
    parts = pd.DataFrame({"key": codes}) if periods is None else periods[["end", "months"]].assign(key=codes)
    if not len(again := np.flatnonzero(parts.duplicated())):
        return
    groups = parts.groupby(list(parts), sort=False).ngroup().to_numpy()
    first = np.unique(groups, return_index=True)[1]
    errors = []
    for position in again[:MAX_LISTED]:
        row, key = int(keys.rows[position]), keys.at(position)
        label = None if periods is None else periods["label"].iat[position]
        what = f"the key {quoted(key)}" + (f" and the period {label}" if label else "")
        message = f"Row {row} repeats {what} of row {keys.rows[first[groups[position]]]}."
        errors.append(Remark(RemarkKind.STRAY, message, row, keys.name, key, label))
    hint = "" if periods is not None else NEEDS_PERIOD
    raise RowErrors(errors, len(again), hint)
