"""Gaps in the entry numbers, looked for within each series."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from finaudit.books.journal.grouping import firsts, group
from finaudit.books.journal.lines import Lines
from finaudit.books.journal.summary import LISTED, Control, ControlState
from finaudit.readers.audit_files.stated import UNNUMBERED
from finaudit.readers.journal.fields import Field
from finaudit.readers.journal.texts import text_of
from scoring.results.words import counted

_NAME = "Gaps in numbering"
_DIGITS = "0123456789"
# A jump this far, and further than twice the ledger's entries, is to another range of numbers.
_ANOTHER_RANGE = 1_000
_MOSTLY = 0.9
_SOME = 1_000


@dataclass(frozen=True, eq=False)
class _Labels:
    """One way to cut the labels: each is `before`, a counter and `after`. `at` is its entry's first line.

    With `through`, the last number in `before` is a period, and the counter runs on from one to the next.
    """

    at: np.ndarray
    before: pd.Series
    digits: pd.Series
    after: pd.Series
    through: bool = False

    @cached_property
    def number(self) -> np.ndarray:
        return _numbers(self.digits)

    @cached_property
    def kind(self) -> np.ndarray:
        before, texts = pd.factorize(self.before)
        if self.through:
            before = pd.factorize(texts.str.replace(r"[0-9]+[^0-9]+$", "", regex=True))[0][before]
        return group(before, pd.factorize(self.after)[0]).astype("int32")


@dataclass(frozen=True, eq=False)
class _Numbering:
    """Labels whose counters start again `within` each of something."""

    labels: _Labels
    within: dict[str, np.ndarray]

    @cached_property
    def steps(self) -> tuple[np.ndarray, np.ndarray]:
        """The position of each label that another follows in its series, and how far on that one is."""
        series, number = group(self.labels.kind, *self.within.values()).astype("int32"), self.labels.number
        order = np.lexsort((number, series))
        step = np.diff(number[order])
        follows = (np.diff(series[order]) == 0) & (step <= max(_ANOTHER_RANGE, 2 * len(order)))
        return order[:-1][follows].astype("int32"), step[follows].astype("int32")

    @property
    def missing(self) -> int:
        return int((self.steps[1] - 1).clip(0).sum())

    @property
    def series(self) -> int:
        return len(self.labels.at) - len(self.steps[1])

    @property
    def doubt(self) -> int:
        """How much the reading leaves unexplained. A number that comes twice is as odd as a series more."""
        return self.missing + 3 * (self.series + int((self.steps[1] == 0).sum()))


def numbering_gaps(lines: Lines) -> Control:
    """Of the ways in which books number their entries, the one that explains most is taken."""
    if not lines.has(Field.ENTRY):
        return Control(_NAME, ControlState.NOT_RUN, "There is no entry number.")
    best = None
    for reading in _readings(lines):
        best = reading if best is None or reading.doubt < best.doubt else best
        if best.doubt <= 3:
            break
    if best is None or (len(lines.head) > 1 and 2 * (len(best.steps[1]) + 1) < len(lines.head)):
        return Control(_NAME, ControlState.NOT_RUN, "The entry numbers do not form series.")
    where = f" of each of the {best.series:,} series" if best.series > 1 else ""
    if not best.missing:
        return Control(
            _NAME, ControlState.AGREES, f"No number is missing between the first and the last{where}."
        )
    gaps = [part[best.steps[1] > 1] for part in best.steps]
    items = [
        _gap_words(lines, best, at, step) for at, step in zip(*(part[:LISTED] for part in gaps), strict=True)
    ]
    missing = counted(best.missing, "number is", "numbers are")
    where = f" within {best.series:,} series" if best.series > 1 else ""
    return Control(
        _NAME, ControlState.DIFFERS, f"{missing} missing, in {counted(len(gaps[0]), 'gap')}{where}.", items
    )


def _gap_words(lines: Lines, reading: _Numbering, at: int, step: int) -> str:
    labels = reading.labels
    digits = labels.digits.iloc[at]
    width = len(digits) if digits.startswith("0") else 0
    ends = dict.fromkeys((labels.number[at] + 1, labels.number[at] + step - 1))
    text = " to ".join(f"{labels.before.iloc[at]}{end:0{width}}{labels.after.iloc[at]}" for end in ends)
    line = {name: column.iloc[labels.at[at]] for name, column in lines.frame.items()}
    if "source" in reading.within and pd.notna(line[Field.SOURCE]):
        text += f" of journal {line[Field.SOURCE]}"
    if {"year", "month"} & set(reading.within) and pd.notna(line[Field.DATE]):
        text += f", after {line[Field.DATE].day} {line[Field.DATE]:%b %Y}"
    return text


def _readings(lines: Lines) -> Iterator[_Numbering]:
    heads = lines.head[lines.codes(Field.ENTRY)[lines.head] > 0]
    labels = text_of(lines.frame[Field.ENTRY].iloc[heads]).reset_index(drop=True)
    if lines.stated:
        heads, labels = _as_numbered(heads, labels, lines.stated.empty)
    if not len(heads):
        return
    for before, digits, after in _counters(labels, lines.entry_month[lines.entry[heads]]):
        usable = digits.str.len().between(1, 18).to_numpy()
        if usable.any():
            kept = slice(None) if usable.all() else usable
            cut = _Labels(heads[kept], before[kept], digits[kept], after[kept])
            yield from (_Numbering(cut, within) for within in _restarts(lines, cut.at))
            if cut.before.iloc[:_SOME].str.contains("[0-9][^0-9]+$").mean() >= _MOSTLY:
                yield _Numbering(replace(cut, through=True), {})


def _numbers(digits: pd.Series) -> np.ndarray:
    return digits.astype("int64[pyarrow]").to_numpy("int64")


def _as_numbered(heads: np.ndarray, labels: pd.Series, empty: list[str]) -> tuple[np.ndarray, pd.Series]:
    """An audit file's own numbers. An entry without lines takes its journal and date from a neighbour."""
    if empty and len(labels):
        order = np.argsort(labels.to_numpy())
        near = np.searchsorted(labels.to_numpy()[order], empty).clip(max=len(labels) - 1)
        before = (near - 1).clip(0)
        # Of the two labels around it, the one that begins as it does.
        alike = labels.iloc[order[near]].str.rstrip(_DIGITS).to_numpy() == [e.rstrip(_DIGITS) for e in empty]
        heads = np.append(heads, heads[order[np.where(alike, near, before)]])
        labels = pd.concat([labels, pd.Series(empty, dtype="str")], ignore_index=True)
    own = ~labels.str.contains(UNNUMBERED, regex=False).to_numpy()
    return heads[own], labels[own].reset_index(drop=True)


def _counters(labels: pd.Series, month: np.ndarray) -> Iterator[tuple[pd.Series, pd.Series, pd.Series]]:
    """The counter is the last run of digits, or what follows a year or month in it, or else the first run."""
    before, nothing = labels.str.rstrip(_DIGITS), labels.str[:0]
    digits = labels.str.replace(r"^.*[^0-9]", "", regex=True) if before.str.len().max() else labels
    yield before, digits, nothing
    year, length = 1970 + month // 12, digits.str.len().to_numpy("int32")
    start = _numbers(digits.str[:6].str.pad(6, "right", "0"))
    for width, stamp in (
        (4, year),
        (2, year % 100),
        (6, 100 * year + month % 12 + 1),
        (4, year % 100 * 100 + month % 12 + 1),
    ):
        if (length > width).mean() >= _MOSTLY:
            head = start // 10 ** (6 - length.clip(0, width))
            # A financial year may bear the name of the year before or after. Without dates, any will do.
            fits = np.abs(head - stamp) <= 1 if month.any() else (head > 1990) & (head < 2100)
            if fits.mean() >= _MOSTLY:
                yield before + digits.str[:width], digits.str[width:], nothing
    if before.str.contains("[0-9]").mean() >= _MOSTLY:
        after = labels.str.replace(r"^[^0-9]*[0-9]*", "", regex=True)
        digits = labels.str.replace(r"^[^0-9]*([0-9]*).*", r"\1", regex=True)
        yield labels.str.replace(r"[0-9].*", "", regex=True), digits, after


def _restarts(lines: Lines, heads: np.ndarray) -> Iterator[dict[str, np.ndarray]]:
    """Numbers may run through the books, or start again in each journal, year or month."""
    source = {"source": lines.codes(Field.SOURCE)[heads]} if lines.has(Field.SOURCE) else {}
    yield {}
    if source:
        yield source
    if lines.dated.any() and np.bincount(lines.codes(Field.ENTRY)[heads]).max() > 1:
        month = lines.entry_month[lines.entry[heads]]
        starts = np.unique(month[firsts(group(month // 12))] % 12)[:1].tolist()
        years = [{"year": (month - start) // 12} for start in dict.fromkeys([0, *starts])]
        for period in (*years, {"month": month}):
            yield period
            if source:
                yield source | period
