"""A list of parties, with its balances by age where it has them."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from finaudit.readers.cells import UNKNOWN, matches
from finaudit.readers.headings import mentions
from finaudit.readers.journal.amounts import exact_amounts
from finaudit.readers.names import listed, quoted
from finaudit.readers.parties.fields import (
    CUSTOMER,
    MONEY,
    VENDOR,
    Field,
    PartyMapping,
    ages_of,
    columns_of,
    forename_of,
)
from finaudit.readers.parties.sections import with_sections
from finaudit.readers.report import Check, Fact, ReadingReport, Remark, RemarkKind
from finaudit.readers.table import Table
from finaudit.readers.totals import find_total_rows
from finaudit.readers.values.dates import parse_dates
from scoring.errors import DataError
from scoring.results.words import counted

_NUMBERS = (Field.BANK_CODE, Field.BANK_ACCOUNT, Field.TAX_NUMBER, Field.PHONE, Field.POSTCODE)
_SHARES = (
    r"(?:(?:totals?|age?ing|aged) )?\(?(?:%|per ?cent(?:age)?s?)\)?(?: of (?:the )?(?:total|balance)s?)?:?"
)


@dataclass(frozen=True, eq=False)
class PartyList:
    """One row for each party.

    Attributes:
        parties: `row` in the file, `key`, `name`, and each other `Field` that the file has. Blank text is "",
            and amounts are in minor units, with `decimals` places implied. A limit may be missing.
        ages: An aged list's columns under their own names, youngest first; or none.
        customers: Whether its headings or title speak of customers, of vendors (False) or of neither (None).
    """

    parties: pd.DataFrame
    ages: pd.DataFrame
    decimals: int
    columns: dict[Field, str]
    customers: bool | None
    report: ReadingReport

    @property
    def usual_sign(self) -> int:
        """A list of payables may write what is owed as negative."""
        return -1 if self.parties[Field.BALANCE].sum() < 0 else 1

    @property
    def limits(self) -> pd.Series | None:
        """Where most are nil, nil means that none was set."""
        if (limits := self.parties.get(Field.LIMIT)) is None or not (limits > 0).any():
            return None
        return limits if (limits > 0).mean() >= 0.5 else limits.where(limits > 0)

    def exact(self, minor: Any) -> Decimal:
        return Decimal(int(minor)).scaleb(-self.decimals)


def read_parties(table: Table, mapping: PartyMapping) -> PartyList:
    """Raises `DataError`, or `Unsettled` where the decimal mark or the order of dates must be asked."""
    table.refuse_audit_file()
    columns = columns_of(table, mapping)
    table = with_sections(table, columns)
    if not {Field.KEY, Field.NAME} & {*columns}:
        raise DataError(
            f"No column was recognised as the party's name or number. Choose among {listed(table.names, 20)}."
        )
    report, ages = ReadingReport.starting_with(table.findings), ages_of(table, columns)
    table, forename = _without_shares(table, columns, report), forename_of(table, columns)
    money = [*(columns[field] for field in MONEY if field in columns), *ages]
    amounts, decimals = (
        exact_amounts([table[name] for name in money], mapping.decimal, report) if money else ([], 2)
    )
    figures = pd.DataFrame(dict(zip(money, amounts, strict=True)), index=range(len(table)))
    frame = pd.DataFrame({"row": table.rows, Field.KEY: "", Field.NAME: ""})
    for field, name in columns.items():
        if field in MONEY:
            frame[field] = (
                figures[name].where(table[name].filled()) if field is Field.LIMIT else figures[name]
            )
        elif field is not Field.CREATED:
            text = table[name].text()
            unknown = matches(text, f"{UNKNOWN}|-+|tb[acd]") & (field not in (Field.KEY, Field.NAME))
            frame[field] = pd.Series(text, dtype="str").mask(unknown, "")
            if field in _NUMBERS:  # as a program writes them that took them for amounts
                frame[field] = frame[field].str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    if forename:
        frame[Field.NAME] = (
            pd.Series(table[forename].text(), dtype="str") + " " + frame[Field.NAME]
        ).str.strip()
    if ages and Field.BALANCE not in columns:
        frame[Field.BALANCE] = figures[ages].sum(axis="columns")
    own = _own_rows(table, frame, figures.drop(columns=columns.get(Field.LIMIT, [])), decimals, report)
    if not own.any():
        raise DataError("The file lists no party.")
    frame, aged = frame[own].reset_index(drop=True), figures.loc[own, ages].reset_index(drop=True)
    if Field.CREATED in columns:
        frame[Field.CREATED] = parse_dates(
            table[columns[Field.CREATED]].take(own), mapping.date_order, report
        )
    if ages or (
        Field.BALANCE in columns and len(columns.keys() - {Field.KEY, Field.NAME, Field.KIND, *MONEY}) == 0
    ):
        frame, aged = _by_party(frame, aged, report)
    words = " ".join(
        [*table.titles, table.source, *(columns.get(field, "") for field in (Field.KEY, Field.NAME))]
    )
    says = [mentions(words, pattern) for pattern in (CUSTOMER, VENDOR)]
    found = PartyList(frame, aged, decimals, columns, says[0] if says[0] != says[1] else None, report)
    _prove(found, [name for name in table.names if name not in (*columns.values(), *ages, forename)])
    return found


def _without_shares(table: Table, columns: dict[Field, str], report: ReadingReport) -> Table:
    """Under its total, an aged list may give each column's share of it."""
    names = [columns[field] for field in (Field.KEY, Field.NAME) if field in columns]
    shares = np.any([matches(table[name].text(), _SHARES) for name in names], axis=0)
    for row in table.rows[shares].tolist():
        report.add(Remark(RemarkKind.TOTAL_ROW, f"Row {row} gives percentages.", row))
    return table.take(~shares)


def _own_rows(
    table: Table, frame: pd.DataFrame, figures: pd.DataFrame, decimals: int, report: ReadingReport
) -> np.ndarray:
    """False for totals, and for rows that name nobody."""
    label = frame[Field.KEY].where(frame[Field.KEY] != "", frame[Field.NAME])
    values = [figures[name].to_numpy() / 10**decimals for name in figures]
    nothing = np.zeros(len(frame), int)
    labels = [pa.array(frame[Field.NAME]), table.columns[0].text()]
    totals = find_total_rows(pa.array(label), labels, nothing, values, nothing > 0)
    for at in np.flatnonzero(totals.rows).tolist():
        report.add(Remark(RemarkKind.TOTAL_ROW, f"Row {table.rows[at]} is a total.", int(table.rows[at])))
    for at, column, computed in totals.mismatches:
        stated = f"Row {table.rows[at]} gives {values[column][at]:,.2f} for {quoted(figures.columns[column])}"
        report.checks.append(Check(f"{stated}, but the parties add up to {computed:,.2f}.", False))
    if totals.rows.any() and not totals.mismatches:
        report.checks.append(Check("The parties add up to the file's own totals.", True))
    nameless = matches(pa.array(label), r"[^\pL\pN]*") & ~totals.rows
    for row in table.rows[nameless].tolist():
        report.add(Remark(RemarkKind.UNUSED, f"Row {row} names no party.", row))
    return ~totals.rows & ~nameless


def _by_party(
    frame: pd.DataFrame, ages: pd.DataFrame, report: ReadingReport
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """An aged list may have a row for each invoice."""
    party = frame.groupby([Field.KEY, Field.NAME], sort=False).ngroup()
    if party.is_unique:
        return frame, ages
    report.add(Remark(RemarkKind.NOTE, "The rows of each party were added up."))
    how = {name: "sum" if name == Field.BALANCE else "first" for name in frame}
    return frame.groupby(party).agg(how), ages.groupby(party).sum()


def _prove(found: PartyList, unused: list[str]) -> None:
    report, frame = found.report, found.parties
    report.facts.append(Fact("Parties", f"{len(frame):,}"))
    if Field.BALANCE in frame:
        report.facts.append(Fact("Balances", f"{found.exact(frame[Field.BALANCE].sum()):,f}"))
    if len(found.ages.columns) and Field.BALANCE in found.columns:
        # Each age may have been rounded by itself.
        off = (found.ages.sum(axis="columns") - frame[Field.BALANCE]).abs() > len(found.ages.columns)
        rows = ", ".join(map(str, frame["row"][off][:5]))
        count = counted(int(off.sum()), "party", "parties")
        differ = f"The ages differ from the balance for {count}: see row {rows}."
        report.checks.append(
            Check(differ if off.any() else "Each party's ages add up to its balance.", not off.any())
        )
    if unused:
        report.add(Remark(RemarkKind.LEFT_OUT, f"No test uses {listed(unused, 20)}."))
