"""Rows of a journal that add up its lines: what their words suggest, and whether the sums agree."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from finaudit.readers.cells import Cells, matches, to_mask
from finaudit.readers.formats.header_row import any_filled
from finaudit.readers.journal.columns import money_columns
from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.readers.names import amount, listed, quoted
from finaudit.readers.report import Check, ReadingReport, Remark, RemarkKind
from finaudit.readers.sides import credits_positive, marks
from finaudit.readers.table import Table
from finaudit.readers.totals import TOTAL_WORD
from finaudit.readers.values.dates import MONTHS
from finaudit.readers.values.numbers import decimal_mark, scan
from scoring.results.words import counted

TOTAL = rf"(?:report )?(?:{TOTAL_WORD}):?"
_CARRIED = (
    r"(?:beginning|opening|closing|ending) balance|balance [bc]/?f.*"
    r"|(?:balance )?(?:brought|carried) (?:forward|down)|saldovortrag"
)
_BALANCE = rf"{_CARRIED}|net (?:movement|change|activity)|[üu]e?bertrag"
SUMMARY = rf"{TOTAL}(?: .*)?|.* totals?:?|{_BALANCE}"
_PERIOD = rf"(?:{'|'.join(MONTHS)}|day|week|month|period|quarter|year|q[1-4])(?:[ -]\d+)?"
# No party is called so.
_PERIOD_TOTAL = rf"(?:grand |sub-? ?)totals?:?|{_PERIOD} (?:sub-? ?)?totals?:?|totals? (?:for )?{_PERIOD}:?"
_SURE = rf"{TOTAL}|(?:sub-? ?)?total for .*"
_UNITS, _ROUNDS = 10**4, 4


@dataclass(frozen=True, eq=False)
class _Suspects:
    """The rows `at` these positions may be totals.

    Attributes:
        sure: No line is worded so.
        likely: Worded like a total, or not at all. The others only lack what a line has.
        own: Yet it has a reference or a party's name, as a line would.
        common: Many true lines look the same, as those without an invoice number do.
        thin: It has no party, reference or description.
        bare: It has nothing but amounts.
    """

    at: np.ndarray
    sure: np.ndarray
    likely: np.ndarray
    own: np.ndarray
    bare: np.ndarray
    common: np.ndarray
    thin: np.ndarray


def total_rows(
    table: Table,
    columns: Mapping[Field, str],
    priced: np.ndarray,
    dated: np.ndarray,
    mapping: JournalMapping,
    report: ReadingReport,
) -> np.ndarray:
    """Raises `Unsettled` for a row that neither its words nor the sums show to be a line or a total."""
    total, suspects = np.zeros(len(table), bool), _suspects(table, columns, priced, dated)
    if not len(at := suspects.at):
        return total
    gross, net = _amounts(table, columns, mapping.decimal)
    nil = (suspects.thin | ~(suspects.common | suspects.own)) & ~np.any(
        [values[at] for values in gross.values()], axis=0
    )
    sure, found = suspects.sure | nil, np.ones(len(at), bool)
    unworded = ~suspects.likely & ~sure
    for _ in range(_ROUNDS):  # A suspect that proves to be a line belongs in the later sums.
        total[at], before = found, found
        terms = _terms(gross, net, priced & ~total, at, suspects.likely)
        proven = terms > np.where(suspects.likely & ~suspects.own, 0, 1)
        single = unworded & (terms == 1) & proven[unworded].any()
        if ((found := sure | proven | single | (suspects.likely & ~suspects.own)) == before).all():
            break
    # Among many such rows, a few will equal the lines above them by chance.
    common = suspects.common & unworded
    if 2 * (terms[common] > 0).sum() < common.sum():
        found[common] = proven[common] = False
        terms[common] = 0
    total[at] = found
    last = len(table) - 1 - (priced & ~total)[::-1].argmax()
    doubtful = found & ~sure & ~proven & ((at < last) | ~suspects.bare)
    doubtful |= common & dated[at] & proven & (proven[common].sum() == 1)
    # A row that repeats the one line above it may be its total, where rows like it are totals.
    doubtful |= single & found
    if doubtful.any():
        shown = [f"{row}: {' '.join(cells)}" for row, cells in table.take(at[doubtful][:3]).lines()]
        text = (
            f"The file does not show whether {counted(int(doubtful.sum()), 'row')} with amounts, such as "
            f"{listed(shown)}, are lines or totals. Which are they?"
        )
        choices = {"lines": "Lines: count them", "totals": "Totals: leave them out"}
        total[at[doubtful]] = mapping.answer("loose_rows", text, choices) == "totals"
    if proven.any():
        report.checks.append(
            Check(f"The lines add up to {counted(int(proven.sum()), 'total')} in the file.", True)
        )
    below = at[(at > last) & ~proven & suspects.likely]
    _check_grand_total(table, gross, priced & ~total, below, mapping, report)
    return total


def _suspects(table: Table, columns: Mapping[Field, str], priced: np.ndarray, dated: np.ndarray) -> _Suspects:
    numbers = [table[columns[f]] for f in (Field.ENTRY, Field.ACCOUNT, Field.REFERENCE) if f in columns]
    lacking = priced & ~any_filled(numbers) if numbers else priced.copy()
    telling = 2 * lacking.sum() < priced.sum()
    at = np.flatnonzero(lacking | (priced & ~dated))
    rows, lacking, dated = table.take(at), lacking[at], dated[at]
    money = money_columns(columns)

    def filled(*fields: Field) -> np.ndarray:
        cells = [rows[columns[field]] for field in fields if field in columns]
        return any_filled(cells) if cells else np.zeros(len(at), bool)

    def says(pattern: str, *fields: Field) -> np.ndarray:
        names = [columns[f] for f in fields if f in columns] if fields else set(rows.names) - set(money)
        return np.any([np.zeros(len(at), bool), *(_fits(rows[name], pattern) for name in names)], axis=0)

    sure = lacking & says(_PERIOD_TOTAL, Field.PARTY, Field.DESCRIPTION)
    # A cash book dates its opening balance, and has no account to post it to.
    described = filled(Field.PARTY) & filled(Field.DESCRIPTION)
    if Field.ACCOUNT not in columns:
        sure |= lacking & ~described & says(_CARRIED, Field.PARTY, Field.DESCRIPTION)
    thin = ~filled(Field.PARTY, Field.REFERENCE, Field.DESCRIPTION)
    if dated.all():
        kept = sure | telling
        return _Suspects(*(each[kept] for each in (at, sure, sure, ~sure, sure & False, ~sure, thin)))
    has_dates = Field.DATE in columns
    # A printed journal dates only each entry's first line, and the others still have their account.
    continuing = filled(Field.ACCOUNT) & ~filled(Field.DATE) & ~says(SUMMARY, Field.ACCOUNT)
    continuing &= has_dates and continuing.sum() > 0.3 * priced.sum()
    undated = ~dated & ~continuing
    named = filled(*(field for field, name in columns.items() if name not in money))
    bare = ~named & (2 * (~named).sum() < priced.sum())
    worded, in_party = says(SUMMARY), says(SUMMARY, Field.PARTY)
    referenced = filled(Field.REFERENCE) & ~says(SUMMARY, Field.REFERENCE)
    sure |= undated & (says(_SURE) | (has_dates & (says(_BALANCE) | (worded & ~in_party & ~referenced))))
    echo = np.zeros(len(at), bool)
    if has_dates and Field.ACCOUNT in columns:  # The total of an account may bear just its name.
        above = table[columns[Field.ACCOUNT]].take(np.maximum(at - 1, 0)).text()
        same = [to_mask(pc.equal(rows[name].text(), above)) for name in set(columns.values()) - set(money)]
        echo = (
            ~dated
            & np.any(same, axis=0)
            & (np.sum([c.filled() for c in rows.columns if c.name not in money], 0) == 1)
        )
    likely = sure | echo | (undated & (worded | bare | (filled(Field.DATE) & thin)))
    own = (
        ~sure
        & ~bare
        & (referenced | (not has_dates) | (echo & continuing & (echo.sum() < continuing.sum() / 2)))
    )
    common = dated | continuing | (not has_dates)
    kept = likely | (lacking & telling) | (undated & has_dates & ~referenced) | (continuing & thin)
    return _Suspects(*(each[kept] for each in (at, sure, likely, own, bare, common, thin)))


def _fits(cells: Cells, pattern: str) -> np.ndarray:
    distinct = cells.text().dictionary_encode()
    return matches(distinct.dictionary, pattern)[distinct.indices.to_numpy()]


def _amounts(
    table: Table, columns: Mapping[Field, str], decimal: str | None
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each column of money as it is written, and the net of each row. What is no number counts as nil."""
    names = money_columns(columns)
    decimal = decimal or decimal_mark(table[name].take(slice(2000)) for name in names)
    gross = {}
    for name in names:
        values = np.nan_to_num(scan(table[name], decimal).values, copy=False).clip(-9e14, 9e14)
        gross[name] = np.rint(np.multiply(values, _UNITS, out=values), out=values).astype("int64")
    if Field.AMOUNT not in columns:
        return gross, gross[names[0]] - credits_positive(gross[names[1]])
    net = gross[names[0]]
    return gross, np.where(
        marks(table[columns[Field.SIDE]]) < 0, -abs(net), net
    ) if Field.SIDE in columns else net


def _terms(
    gross: Mapping[str, np.ndarray], net: np.ndarray, lines: np.ndarray, at: np.ndarray, likely: np.ndarray
) -> np.ndarray:
    """How many lines each row `at` adds up, or 0. They begin at the top, a heading or another total."""
    breaks, counts = np.append(0, np.flatnonzero(~lines)), _before(lines, lines)
    # Totals may stand one below the other, or above their lines.
    start = breaks[np.maximum(np.searchsorted(counts[breaks], counts[at]) - 1, 0)]
    end = np.append(breaks, len(lines))[np.searchsorted(breaks, at, "right")]
    first, *others = gross.values()
    terms = np.zeros(len(at), "int64")
    # Debits and credits must both agree, so they are folded into one number.
    for values in (first + sum(each * 1_000_003 for each in others), net):
        running, stated = _before(values, lines), values[at]
        sideless = values is net and not others and net is not first  # Its column of marks may be blank.
        for a, b in ((start, at), (np.zeros_like(at), at), (at + 1, end)):
            added = running[b] - running[a]
            agrees = (added == stated) | (sideless & (added == -stated) & (stated > 0))
            terms = np.maximum(terms, (counts[b] - counts[a]) * (agrees & (stated != 0)))
        nested = likely & (terms == 0) & (stated != 0) & np.isin(running[at] - stated, running[breaks])
        terms[nested] = 1
    return terms


def _before(values: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """The sum of the lines above each row, and lastly of all."""
    sums = np.zeros(len(values) + 1, "int64")
    np.multiply(values, lines, out=sums[1:])
    return np.cumsum(sums, out=sums)


def _check_grand_total(
    table: Table,
    gross: Mapping[str, np.ndarray],
    lines: np.ndarray,
    below: np.ndarray,
    mapping: JournalMapping,
    report: ReadingReport,
) -> None:
    """A total below the last line that nothing explains shows that lines were lost or changed."""
    rows = table.take(below)
    other = np.any([_fits(cells, rf"{_BALANCE}|{TOTAL} .*") for cells in rows.columns], axis=0)
    for at in below[~other][-1:]:
        for name, values in gross.items():
            if values[at] and values[at] != (added := int(values[lines].sum())):
                row = int(table.rows[at])
                message = (
                    f"Row {row} gives {table[name].at(at)} as the total of {quoted(name)}, "
                    f"but the lines add up to {amount(added / _UNITS)}."
                )
                choices = {"lines": "Use the lines as they stand"}
                mapping.answer("stated_total", f"{message} Lines may be missing. Go on?", choices)
                report.add(Remark(RemarkKind.TOTAL_MISMATCH, message, row, name))
                report.checks.append(Check(message, holds=False))
