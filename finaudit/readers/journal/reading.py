"""Journal lines and payments from a flat table, a QuickBooks report or JSON records."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.audit_files.charts import FRANCE, type_in
from finaudit.readers.audit_files.stated import Stated
from finaudit.readers.cells import Cells, matches
from finaudit.readers.headings import fitting
from finaudit.readers.journal import currencies, proof, quickbooks
from finaudit.readers.journal.amounts import exact_amounts, signed_amounts
from finaudit.readers.journal.by_balance import sides_by_column
from finaudit.readers.journal.columns import columns_of, money_columns, parties_among_accounts
from finaudit.readers.journal.fields import WORDS, Field, JournalMapping
from finaudit.readers.journal.rows import fill_down, line_rows, numbered_through
from finaudit.readers.journal.texts import packed, packed_cells, text_of
from finaudit.readers.journal.unsigned import give_sides
from finaudit.readers.names import listed
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.table import Table
from finaudit.readers.values.dates import date_order, parse_dates, parse_times
from scoring.errors import DataError

_DAY = 24 * 60 * 60


@dataclass(frozen=True, eq=False)
class Journal:
    """A file's lines.

    Attributes:
        lines: `row` in the file, `amount` in minor units with debits positive, and each other `Field` that
            the file fills. Text is `packed` and missing where blank, dates are days, and `time` is minutes
            after midnight.
        decimals: The decimal places of a minor unit: 2, or more where the file needs them.
        source: The file's own cells, one row for each line.
        money: Its columns of amounts in minor units, signed as they are written.
        columns: The column from which each field was read.
    """

    lines: pd.DataFrame
    decimals: int
    source: Table
    money: dict[str, np.ndarray]
    columns: dict[Field, str]
    report: ReadingReport
    stated: Stated | None = None


def read_journal(table: Table, mapping: JournalMapping) -> Journal:
    """Raises `DataError`, or `Unsettled` where the file leaves a choice open."""
    columns = columns_of(table, mapping)
    if Field.AMOUNT not in columns and not {Field.DEBIT, Field.CREDIT} <= set(columns):
        raise DataError(
            "No column was recognised as the amount, nor a pair as debit and credit. Choose among "
            f"{listed(table.names, 20)}."
        )
    if Field.AMOUNT in columns and {Field.DEBIT, Field.CREDIT} & set(columns):
        raise DataError("Choose either a signed amount or debit and credit columns, not both.")
    report = ReadingReport.starting_with(table.findings)
    if table.audit_file:
        report.facts, report.checks, mapping = [*table.facts], [*table.checks], replace(mapping, decimal=".")
    if (np.diff(table.rows) <= 0).any():
        table = numbered_through(table, report)
    table, by_account = quickbooks.with_sections(table, columns, report)
    table, converted = currencies.in_own_currency(table, columns, mapping, report)
    unused = proof.unused_amounts(table, {*columns.values(), *converted})
    proof.with_other_side(table, columns, unused, mapping)
    proof.state_unused(unused, report)
    table = table.take(line_rows(table, columns, mapping, report))
    if not converted:
        table = currencies.one_currency(table, columns, mapping, report)
    if not len(table):
        raise DataError("The file has no line with an amount.")
    with ThreadPoolExecutor(1) as pool:  # The texts are packed on a second core meanwhile.
        texts = {f: pool.submit(packed_cells, table[name]) for f, name in columns.items() if f in WORDS}
        amounts, decimals = exact_amounts(
            [table[name] for name in money_columns(columns)], mapping.decimal, report
        )
        money = dict(zip(money_columns(columns), amounts, strict=True))
        amount = signed_amounts(table, columns, money, decimals, report)
        moments = _moments(table, columns, mapping.date_order, report)
        fields = {field: text.result() for field, text in texts.items()} | moments
    pa.default_memory_pool().release_unused()
    lines = pd.DataFrame(
        {"row": table.rows.copy(), Field.AMOUNT.value: amount} | {f.value: v for f, v in fields.items()},
        copy=False,
    )
    if by_account:
        quickbooks.restore_entries(lines, table, columns, report)
    elif not table.audit_file:
        fill_down(lines, report)
        if Field.AMOUNT in columns and Field.SIDE not in columns:
            give_sides(lines, mapping, report)
            lines[Field.AMOUNT] = sides_by_column(table, columns, lines[Field.AMOUNT].to_numpy(), mapping)
    if columns.get(Field.PARTY, "").lower() == "compauxlib" and (code := fitting(table.names, "compauxnum")):
        # A FEC names each party beside its code, which must serve where the name is left out.
        lines[Field.PARTY] = text_of(lines[Field.PARTY]).fillna(text_of(packed_cells(table[code[0]])))
    if parties_among_accounts(columns):
        party = text_of(lines[Field.PARTY])
        lines[Field.PARTY] = party.mask(party.isin(text_of(lines[Field.ACCOUNT]).unique()))
    if Field.ACCOUNT_TYPE not in columns and _is_fec(columns):
        numbers = text_of(lines[Field.ACCOUNT])
        types = {number: type_in(FRANCE, number) or None for number in numbers.dropna().unique()}
        lines[Field.ACCOUNT_TYPE.value] = numbers.map(types).astype("str")
    lines = lines.drop(columns=[name for name, column in lines.items() if column.isna().all()])
    lines = lines.assign(**{field.value: packed(lines[field]) for field in WORDS if field in lines})
    proof.state_lines(lines, decimals, report)
    return Journal(lines, decimals, table, money, columns, report, table.stated)


def _is_fec(columns: dict[Field, str]) -> bool:
    return [columns.get(f, "").lower() for f in (Field.ENTRY, Field.ACCOUNT)] == ["ecriturenum", "comptenum"]


def _moments(
    table: Table, columns: dict[Field, str], order: str | None, report: ReadingReport
) -> dict[Field, pd.Series]:
    """The dates, and the time of day from its own column or else from one of theirs."""
    dated = {field: table[columns[field]] for field in (Field.DATE, Field.ENTERED) if field in columns}
    if Field.DATE in dated:
        dated[Field.DATE] = _with_datev_year(dated[Field.DATE], table.titles)
    if len(dated) > 1 and not order:
        spread = slice(None, None, len(table) // 2000 + 1)
        order = date_order(cells.take(spread) for cells in dated.values())
    moments: dict[Field, pd.Series] = {}
    for field, cells in dated.items():
        values = parse_dates(cells, order, report)
        impossible = (values < np.datetime64("1900")) | (values > np.datetime64("2200"))
        cells.reject(impossible, "is not a date that books could have", report)
        values[impossible] = np.datetime64("NaT", "s")
        known = ~np.isnat(values)
        seconds = values.view("int64") % _DAY * known
        moments[field] = pd.Series((values.view("int64") - seconds).view("datetime64[s]"), copy=False)
        if seconds.any():
            # A spreadsheet writes a date without a time as midnight.
            moments[Field.TIME] = pd.Series(np.where(seconds > 0, seconds / 60, np.nan), copy=False)
    if Field.TIME in columns:
        moments[Field.TIME] = pd.Series(
            parse_times(_with_colons(table[columns[Field.TIME]]), report) / np.timedelta64(1, "m")
        )
    if Field.TIME in moments and _all_alike(moments[Field.TIME]):
        del moments[Field.TIME]
        report.add(Remark(RemarkKind.NOTE, "Every line has the same time of day, so the time was left out."))
    return moments


def _all_alike(times: pd.Series) -> bool:
    return times.min() == times.max() and times.count() > 1


def _with_datev_year(cells: Cells, titles: tuple[str, ...]) -> Cells:
    """DATEV writes 3 January as 0301 or 301, and the first day of the financial year above the header."""
    if not (start := re.match(r"(?:EXTF|DTVF) .*? (20\d\d)(\d{4}) \d ", " ".join(titles))):
        return cells

    def dated(text: str) -> str:
        if not re.fullmatch(r"\d{3,4}", text):
            return text
        day = text[-2:] + text[:-2].zfill(2)
        return f"{int(start[1]) + (day < start[2])}{day}"

    spellings, code = cells.spellings()
    return cells.reworded(pa.array(map(dated, spellings)).take(code))


def _with_colons(cells: Cells) -> Cells:
    """SAP writes 03:15:00 as 031500, which a spreadsheet turns into 31500."""
    if not matches(cells.take(slice(2000)).text(), r"\d{5,6}").any():
        return cells
    text = pc.replace_substring_regex(
        pc.utf8_lpad(cells.text(), 6, "0"), r"^(\d\d)(\d\d)(\d\d)$", r"\1:\2:\3"
    )
    written = pc.if_else(matches(cells.text(), r"\d+"), text, cells.text())
    return cells.reworded(written)
