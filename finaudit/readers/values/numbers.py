"""Numbers as people write them. Each column keeps to one convention, which its own cells show."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.cells import UNKNOWN, Cells, matches, rewrite, to_mask
from finaudit.readers.names import quoted
from finaudit.readers.questions import Question, Unsettled
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.values.currencies import CURRENCY
from finaudit.readers.values.number_marks import GAP, MINUS, Marks, split_marks
from scoring.errors import DataError

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def _pattern(decimal: str, grouped: str) -> str:
    whole = rf"\d+|\d{{1,3}}(?:[{GAP}]\d{{3}})+|{grouped}"
    return rf"-?(?:(?:{whole})(?:{decimal}\d*)?|{decimal}\d+)(?:e[-+]?\d+)?"


_FITS = {
    ".": _pattern(
        r"\.", r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}"
    ),  # The second is lakh and crore.
    ",": _pattern(",", r"[1-9]\d{0,2}(?:\.\d{3})+"),
}
_NIL = rf"(?:{CURRENCY})?[{GAP}]*[{MINUS}]{{1,3}}[{GAP}]*(?:{CURRENCY}|%)?|nil"
_FEW = 0.05
_LARGEST = 1e30  # Past this lie only placeholders, which would overflow every sum.
NOT_A_NUMBER = "is not a number"
# Below this, rounding a float gives back exactly the whole number of minor units that was written.
_MAX_MINOR_UNITS = 2**51


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column read as numbers.

    Attributes:
        values: NaN where blank, unknown or stray. Percentages are fractions, as a spreadsheet holds them.
        stray: The cells that hold something else.
        mark: The decimal mark, if the column's own cells show it.
        doubt: The position of a cell such as `1.234`, if they do not.
        witness: The position of the cell that shows the mark, if so few do that it may be a slip.
        clash: The cells that use the other decimal mark.
        currencies: The currency signs and codes seen.
        percent: The cells that have a percent sign, if any.
        scaled: The cells that have a scale, as `1.2m` has, if any. Their values are in ones.
        sides: 1 for a cell marked Dr, -1 for Cr and else 0, if any is marked. Credits are negative.
        withheld: Cells that were blanked although they look like numbers, under the reason.
    """

    values: np.ndarray
    stray: np.ndarray
    mark: str | None = None
    doubt: int | None = None
    witness: int | None = None
    clash: np.ndarray | None = None
    currencies: frozenset[str] = frozenset()
    percent: np.ndarray | None = None
    scaled: np.ndarray | None = None
    sides: np.ndarray | None = None
    withheld: dict[str, np.ndarray] = field(default_factory=dict)

    def withhold(self, cells: np.ndarray | None, problem: str) -> None:
        """Blank the cells, if any. `problem` continues a cell in a sentence: "may be in thousands"."""
        if cells is not None:
            self.values[cells], self.withheld[problem] = np.nan, cells


def scan(cells: Cells, decimal: str | None = None) -> Numbers:
    """Read without judging. `decimal` serves only where the cells do not show the mark."""
    numbers = Numbers(np.full(len(cells), np.nan), np.zeros(len(cells), bool))
    if cells.texts is not None:
        numbers = _plain(cells) or _with_marks(cells.trimmed(), decimal)
    if cells.stored is not None:
        np.copyto(numbers.values, cells.stored, where=~np.isnan(cells.stored))
    if (infinite := np.abs(numbers.values) > _LARGEST).any():
        numbers.values[infinite], numbers.stray[infinite] = np.nan, True
    return numbers


def settle(cells: Cells, numbers: Numbers, decimal: str | None) -> None:
    """Stop where the decimal mark is in doubt, or where both marks are in real use."""
    if numbers.doubt is not None and decimal is None:
        raise Unsettled(decimal_question(cells, numbers.doubt))
    clashes = 0 if numbers.clash is None else numbers.clash.sum()
    if numbers.clash is not None and clashes > np.isfinite(numbers.values).sum() / 5:
        cells.reject(numbers.clash, f'has another decimal mark than the "{numbers.mark}" of the other rows')


def decimal_question(cells: Cells, position: int) -> Question:
    text = (
        f"Row {cells.rows[position]}, column {quoted(cells.name)}: {quoted(cells.at(position))} may have "
        "three decimals or a thousands separator, and the file does not show which. "
        "What is its decimal mark?"
    )
    return Question("decimal", text, ((".", "A point, as in 1,234.50"), (",", "A comma, as in 1.234,50")))


def decimal_mark(columns: Iterable[Cells]) -> str | None:
    """The decimal mark on which all the columns that show one agree."""
    marks = {scan(cells).mark for cells in columns} - {None}
    return marks.pop() if len(marks) == 1 else None


def parse_numbers(
    cells: Cells, decimal: str | None = None, report: ReadingReport | None = None
) -> np.ndarray:
    """The column as floats. Stray cells go blank into the report; without one they raise `RowErrors`."""
    return _parse(cells, decimal, report, with_sides=False)


def parse_amounts(
    cells: Cells, decimal: str | None = None, places: int = 2, report: ReadingReport | None = None
) -> pd.arrays.IntegerArray:
    """The column exactly, in minor units (cents, with two `places`). `12 CR` is negative."""
    scaled = _parse(cells, decimal, report, with_sides=True) * 10**places
    cells.reject(np.abs(scaled) >= _MAX_MINOR_UNITS, "is too large to be an amount")
    minor = np.rint(scaled)
    finer = np.abs(scaled - minor) > 1e-6 + np.abs(scaled) * 2**-51
    if report is None:
        cells.reject(finer, f"has more than {places} decimals")
    elif finer.any():
        message = (
            f"Column {quoted(cells.name)}: {finer.sum():,} amounts have more than {places} decimals and were "
            f"rounded, the first in row {cells.rows[finer][0]}."
        )
        report.add(Remark(RemarkKind.NOTE, message, column=cells.name))
    return pd.arrays.IntegerArray(np.nan_to_num(minor).astype(np.int64), np.isnan(minor))


def parse_number(text: str, decimal: str | None = ".") -> float | None:
    """One number that a user typed; None if blank. Raises `DataError` for anything else."""
    numbers = scan(cells := Cells.from_values("Value", np.ones(1, int), [text]), decimal)
    if numbers.stray[0] or numbers.sides is not None:
        raise DataError(f"{quoted(text)} {NOT_A_NUMBER}.")
    settle(cells, numbers, decimal)
    return None if np.isnan(numbers.values[0]) else float(numbers.values[0])


def _parse(
    cells: Cells, decimal: str | None, report: ReadingReport | None, *, with_sides: bool
) -> np.ndarray:
    numbers = scan(cells, decimal)
    settle(cells, numbers, decimal)
    cells.reject(numbers.stray, NOT_A_NUMBER, report)
    numbers.withhold(numbers.scaled, "is rounded to a scale. Write it in full")
    if numbers.sides is not None and not with_sides:
        numbers.withhold(numbers.sides != 0, "is marked as a debit or a credit, which has no meaning here")
    for problem, withheld in numbers.withheld.items():
        cells.reject(withheld, problem, report)
    return numbers.values


def _plain(cells: Cells) -> Numbers | None:
    """The quick way, for a column that a program wrote and whose points are plainly decimal."""
    try:
        _floats(cells.take(slice(200)).written)  # A cast that fails is slow, so try a little first.
        values = cells.each(lambda once: _floats(once.written))
    except pa.ArrowInvalid:
        return None
    stray = np.zeros(len(values), bool)
    marked = cells.each(lambda once: to_mask(pc.match_substring(once.written, ".")))
    pointed = cells.take(np.flatnonzero(marked)[:200]).written or ()
    if not len(pointed):
        return Numbers(values, stray)
    certain = ~matches(pointed, r"[-+]?[1-9]\d{0,2}\.\d{3}")
    return Numbers(values, stray, ".") if certain.mean() > _FEW else None


def _floats(text: pa.Array | pa.ChunkedArray) -> np.ndarray:
    if pc.any(empty := pc.equal(text, "")).as_py():
        text = pc.if_else(empty, pa.scalar(None, pa.string()), text)
    return np.array(text.cast(pa.float64()).to_numpy(zero_copy_only=False))


def _with_marks(text: pa.Array, decimal: str | None) -> Numbers:
    text = rewrite(text, r"[\x{ff01}-\x{ff5e}]", lambda cell: cell.translate(_FULL_WIDTH))
    kinds, kind = [Marks(1)], np.zeros(len(text), np.int32)
    blank, nil = to_mask(pc.equal(text, "")), np.zeros(len(text), bool)
    digits = text
    if (marked := ~blank & ~matches(text, r"-?[\d.,]*\d")).any():
        rest = text.filter(marked)
        blank[marked], nil[marked] = matches(rest, UNKNOWN), matches(rest, _NIL)
        bare, found, codes = split_marks(rest)
        kinds, kind[marked] = kinds + found, codes + 1
        digits = pc.replace_with_mask(text, marked, bare)
    sign = np.array([each.sign for each in kinds], float)[kind]
    currencies = {each.currency for each in kinds} - {""}

    fits = {mark: matches(digits, pattern) & ~np.isnan(sign) for mark, pattern in _FITS.items()}
    only = {".": fits["."] & ~fits[","], ",": fits[","] & ~fits["."]}
    mark = max(only, key=lambda m: only[m].sum()) if only["."].any() or only[","].any() else None
    doubtful = fits["."] & fits[","] & matches(digits, ".*[.,].*")
    doubt = witness = None
    if mark is None and doubtful.any():
        if currencies & {"$", "£"} and not pc.any(pc.match_substring(digits, ".")).as_py():
            mark = "."  # Nobody writes dollars or pounds with three decimals after a comma.
        elif _commas_group(digits):
            mark = "."
        else:
            doubt = int(doubtful.argmax())
    elif mark and only[mark].sum() < _FEW * doubtful.sum():
        witness = int(only[mark].argmax())

    used = (mark or decimal or ".") if witness is None else (decimal or mark or ".")
    other = "," if used == "." else "."
    clean = pc.replace_substring(pc.if_else(fits[used], digits, ""), other, "")
    for gap in GAP if marked.any() else ():
        clean = pc.replace_substring(clean, gap, "")
    power = np.array([each.power for each in kinds], np.int8)[kind]
    sides = np.array([each.side for each in kinds], np.int8)[kind] * fits[used]
    values = _times_ten(pc.replace_substring(clean, ",", "."), power * fits[used]) * sign + 0.0
    values[nil] = 0
    return Numbers(
        values,
        ~(fits[used] | blank | nil),
        mark,
        doubt,
        witness,
        only[other],
        frozenset(currencies),
        percent=_if_any(power < 0),
        scaled=_if_any((power > 0) & fits[used]),
        sides=_if_any(sides),
    )


def _if_any(marks: np.ndarray) -> np.ndarray | None:
    return marks if marks.any() else None


def _times_ten(digits: pa.Array, power: np.ndarray) -> np.ndarray:
    """By exponent where it can be, since 7.51 / 100 is not quite 0.0751."""
    values = _floats(digits)
    if power.any():
        values *= 10.0**power
        exact = (power != 0) & ~matches(digits, ".*e.*")
        exponents = pa.array(power[exact]).cast(pa.string())
        values[exact] = _floats(pc.binary_join_element_wise(digits.filter(exact), exponents, "e"))
    return values


def _commas_group(digits: pa.Array) -> bool:
    """Whether 1,800 stands beside 950. A format that keeps the zeros of 1,800 would write 950,000."""
    found = (matches(digits, shape).any() for shape in (r"-?\d+,\d\d0", r"-?[1-9]\d{1,2}", r".*\..*"))
    return list(found) == [True, True, False]
