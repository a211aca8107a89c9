"""Amounts in several currencies. Only those in the books' own add up."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.cells import Cells, matches, to_mask
from finaudit.readers.headings import called, fitting, mentions
from finaudit.readers.journal.columns import alike_columns, money_columns, named_columns
from finaudit.readers.journal.fields import MONEY, Field, JournalMapping
from finaudit.readers.names import listed, quoted
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.sides import FOREIGN, OWN_CURRENCY
from finaudit.readers.table import Table
from finaudit.readers.values.currencies import currency_code, stated_currencies
from finaudit.readers.values.number_marks import split_marks
from scoring.results.words import counted

_CURRENCY = (
    "(transaction|trans|txn|document|doc|invoice)?(currency|ccy|curr|cur)(code|id)?|"
    "waers|wkzumsatz|währung|moneda"
)
_BLANK, _AS_WRITTEN = "[blank]", "[all]"


def in_own_currency(
    table: Table, columns: dict[Field, str], mapping: JournalMapping, report: ReadingReport
) -> tuple[Table, list[str]]:
    """Where amounts are given twice, `columns` is pointed at the books' own, and those used are named.

    An export may fill that column only for foreign lines. The other lines then keep their one amount.
    """
    fields = [field for field in MONEY if field in columns]
    twins = {field: _twins(table, columns[field], field, mapping) for field in fields}
    recognised = named_columns(table.names, {})
    if not all(twins.values()) or any(columns[field] != recognised.get(field) for field in fields):
        return table, []
    own, other = ([table[pair[at]] for pair in twins.values() if pair] for at in (0, 1))
    nil = np.all([~cells.filled() | matches(cells.text(), r"[-0.,]+") for cells in own], axis=0)
    single = nil.copy()
    single[nil] = np.any([matches(cells.take(nil).text(), r".*[1-9].*") for cells in other], axis=0)
    columns |= {field: cells.name for field, cells in zip(fields, own, strict=True)}
    if not single.any():
        return table, [cells.name for cells in own]
    if coded := _currency_column(table):
        # Lines without a second amount must all be in one currency, which no converted line has.
        home = stated_currencies([*table.titles, *(cells.name for cells in own)])
        left, converted = (_codes(coded.take(rows)) - {""} for rows in (single, ~nil))
        if foreign := sorted(left - home if home else left if len(left) > 1 else left & converted):
            text = (
                f"Some lines in {listed(foreign)} have no amount in {quoted(own[0].name)}. Is their "
                f"{quoted(other[0].name)} in the books' own currency? If not, fill that column in."
            )
            mapping.answer("unconverted", text, {"own": "Yes: count them as they are written"})
    joined = [_either(single, second, first) for first, second in zip(own, other, strict=True)]
    columns |= {field: cells.name for field, cells in zip(fields, joined, strict=True)}
    message = (
        f"Amounts are from {listed([c.name for c in own])}, and from {listed([c.name for c in other])} on "
        f"the {counted(int(single.sum()), 'row')} where that is blank."
    )
    report.add(Remark(RemarkKind.NOTE, message))
    return replace(table, columns=(*table.columns, *joined), header=()), [c.name for c in (*own, *other)]


def _twins(table: Table, name: str, field: Field, mapping: JournalMapping) -> tuple[str, str] | None:
    """The column in the books' own currency and the one in each line's, if this is one of such a pair."""
    others = [other for other in alike_columns(table.names, field) if other != name]
    named = [each for each in (name, *others) if stated_currencies([each])]
    if (
        len(stated_currencies(named)) > 1
        and name in named
        and not any(mentions(n, OWN_CURRENCY) for n in named)
    ):
        codes = {code: each for each in named for code in stated_currencies([each])}
        text = f"Amounts are given in {listed(sorted(codes))}. In which currency are the books kept?"
        own = codes[mapping.answer("books_currency", text, {code: code for code in codes})]
        return own, own
    coded = _currency_column(table) is not None

    def rank(each: str) -> int:
        return 2 * mentions(each, OWN_CURRENCY) - 2 * called(each, FOREIGN) + (coded and each in named)

    # Without a currency in sight, a "Base amount" is more likely the base of a tax.
    if not coded and not any(called(each, FOREIGN) for each in (name, *others)):
        return None
    for other in sorted(others, key=rank, reverse=True):
        if rank(other) != rank(name) and (rank(other) or not mentions(other, "tax|vat|net|gross|discount")):
            return (other, name) if rank(other) > rank(name) else (name, other)
    return None


def _either(chosen: np.ndarray, first: Cells, second: Cells) -> Cells:
    stored = [np.full(len(chosen), np.nan) if c.stored is None else c.stored for c in (first, second)]
    return Cells(
        f"{second.name} or {first.name}",
        first.rows,
        pa.chunked_array([pc.if_else(chosen, first.trimmed(), second.trimmed())]),
        None if first.stored is second.stored is None else np.where(chosen, *stored),
    )


def one_currency(
    table: Table, columns: Mapping[Field, str], mapping: JournalMapping, report: ReadingReport
) -> Table:
    """The lines that may be added up, where each has only one amount. Raises `Unsettled`."""
    money = money_columns(columns)
    if (coded := _signs_in(table, money)) is None:
        coded = _currency_column(table)
        if not coded or stated_currencies(money) or mentions(money[0], OWN_CURRENCY):
            return table
    # A printed journal names the currency where it gives the date.
    heads = table[columns[Field.DATE]].filled() if Field.DATE in columns else np.ones(len(table), bool)
    found = _codes(coded.take(heads | coded.filled()))
    if len(found) < 2 or (
        len(found) == 2 and found <= {"", *stated_currencies(table.titles)} and "" in found
    ):
        return table
    names = sorted(code or _BLANK for code in found)
    text = (
        f"Column {quoted(coded.name)} holds {listed(names)}, and no column was found with the amounts in "
        "the books' own currency. Which lines are to be added up?"
    )
    choices = {_AS_WRITTEN: f"All: {quoted(money[0])} is in one currency already"}
    choices |= {
        code: f"Only those in {code}" if code != _BLANK else "Only those that name none" for code in names
    }
    if (chosen := mapping.answer("currency", text, choices)) == _AS_WRITTEN:
        return table
    spellings, code = (coded if "" in found else coded.filled_down()).spellings()
    kept = np.array([(each.upper() or _BLANK) == chosen for each in spellings])[code]
    message = f"The {counted(int((~kept).sum()), 'line')} in other currencies are not used."
    report.add(Remark(RemarkKind.UNUSED, message, column=coded.name))
    return table.take(kept)


def _signs_in(table: Table, money: list[str]) -> Cells | None:
    """Each line's currency, where the amounts themselves are written in several."""
    marks = [
        (cells, cells.each(_has_marks)) for cells in map(table.__getitem__, money) if cells.texts is not None
    ]
    if not any(marked.any() for _, marked in marks):
        return None
    signs = np.full(len(table), "", object)
    for cells, marked in marks:
        if marked.any():
            _, kinds, kind = split_marks(cells.take(marked).trimmed())
            found = np.array([currency_code(each.currency) or each.currency for each in kinds], object)[kind]
            signs[marked] = np.where(signs[marked] == "", found, signs[marked])
    if len({*signs[signs != ""]}) < 2:
        return None
    return Cells.from_values(money[0], table.rows, signs.tolist())


def _has_marks(cells: Cells) -> np.ndarray:
    return to_mask(pc.match_substring_regex(cells.written, r"[^-\d.,() ]"))


def _currency_column(table: Table) -> Cells | None:
    return next((table[name] for name in fitting(table.names, _CURRENCY)), None)


def _codes(cells: Cells) -> set[str]:
    return {text.upper() for text in cells.spellings()[0]}
