"""Reports in sections: QuickBooks' journal by entry; its general ledger, and Xero's, by account."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.cells import Cells, matches
from finaudit.readers.headings import fitting
from finaudit.readers.journal.fields import Field
from finaudit.readers.journal.texts import text_of
from finaudit.readers.journal.totals import TOTAL
from finaudit.readers.journal.unsigned import NetPostings
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.table import Table

_CLOSING = re.compile(r"total (?:for |- )?(.*?)( with sub-accounts)?", re.IGNORECASE | re.DOTALL)
_CODE = re.compile(r"^\d[\d.-]* (?:[-–·] )?| \(\d[\d.-]*\)$")
_SECTION = "Account heading"


def with_sections(table: Table, columns: dict[Field, str], report: ReadingReport) -> tuple[Table, bool]:
    """The table with each section's heading written on its lines, and whether the sections are accounts.

    `columns` then reads the entry or the account from there. Any other table is returned as it is.
    """
    if Field.DATE not in columns:
        return table, False
    if Field.ACCOUNT not in columns:
        table = _headings_apart(table, table[columns[Field.DATE]])
    dated = table[columns[Field.DATE]].filled()
    # The first rows spare nearly every column of a flat table the full look.
    for headings in (c for c in table.columns if not (c.take(slice(50)).filled() & dated[:50]).any()):
        marked = headings.filled()
        labels = [] if (marked & dated).any() else headings.take(marked).text().to_pylist()
        if any(map(_CLOSING.fullmatch, labels)) and not all(map(_CLOSING.fullmatch, labels)):
            break
    else:
        return table, False
    by_account = bool(fitting(table.names, "(running)?balance")) or headings.name == _SECTION
    sections = pa.array(["", *(_account_paths(labels) if by_account else labels)]).take(np.cumsum(marked))
    grand_total = matches(headings.text(), TOTAL)
    text = pc.if_else(grand_total, headings.text(), sections)
    field = Field.ACCOUNT if by_account else Field.ENTRY
    name = headings.name if field.label in table.names else field.label
    columns[field] = name
    cells = replace(headings.reworded(text), name=name)
    message = (
        f"The lines stand in sections by {field}, whose {marked.sum():,} headings and totals were set aside."
    )
    report.add(Remark(RemarkKind.NOTE, message))
    return replace(table, columns=tuple(cells if c is headings else c for c in table.columns)).take(
        ~marked | grand_total
    ), by_account


def _headings_apart(table: Table, dates: Cells) -> Table:
    """Xero writes each account's heading and total among the dates. This gives them a column of their own."""
    if not matches(dates.take(slice(-20, None)).text(), "total .+").any():
        return table
    spellings, code = dates.spellings()
    # A heading may give the account's code, which its total leaves out.
    known = {_CODE.sub("", text): text for text in spellings} | {text: text for text in spellings}
    labels: dict[str, str] = {}
    for text in spellings:
        if (found := _CLOSING.fullmatch(text)) and (heading := known.get(found[1])):
            labels |= {heading: heading, text: text[: found.start(1)] + heading + text[found.end(1) :]}
    if not labels:
        return table
    headings = pa.array([labels.get(text, "") for text in spellings]).take(code)
    apart = replace(dates.reworded(headings), name=_SECTION)
    left = dates.reworded(pc.if_else(pc.equal(headings, ""), dates.text(), ""))
    return replace(table, columns=(apart, *(left if c is dates else c for c in table.columns)))


def _account_paths(labels: list[str]) -> list[str]:
    """The full name in force after each heading or total: sub-accounts are only shown by their nesting."""
    closes = [_CLOSING.fullmatch(label) for label in labels]
    # A parent with lines of its own is totalled twice, before and after its sub-accounts. Read upwards, the
    # last total opens the account and its heading closes it.
    stack: list[str] = []
    paths = []
    for label, closing in zip(reversed(labels), reversed(closes), strict=True):
        paths.append(":".join(stack))
        if closing and (closing[2] or not stack or stack[-1] != closing[1]):
            stack.append(closing[1])
        elif not closing and stack and stack[-1] == label:
            stack.pop()
        elif not closing:
            paths[-1] = ":".join([*stack, label])
    return paths[::-1]


def restore_entries(
    lines: pd.DataFrame, table: Table, columns: Mapping[Field, str], report: ReadingReport
) -> None:
    """Put a general ledger's lines back into entries, with debits positive.

    The report has no entry numbers, and shows each amount as a rise or fall of its account. Lines belong
    together by date, type, number and name; that entries balance then tells each account's side.
    """
    kinds = fitting(table.names, "(transaction)?type|source")
    words = [table[name].text().to_pandas() for name in kinds[:1]] or [pd.Series("Entry", lines.index)]
    words += [text_of(lines[Field.REFERENCE]).fillna("")] if Field.REFERENCE in lines else []
    day = lines[Field.DATE].dt.strftime("%Y-%m-%d").fillna("")
    title = pd.concat(words, axis="columns").agg(" ".join, axis="columns").str.strip()
    party = text_of(lines[Field.PARTY]).fillna("") if Field.PARTY in lines else ""
    wide, narrow = title + " (" + day + ")", (title + " " + party).str.strip() + " (" + day + ")"
    if Field.AMOUNT in columns:
        lines[Field.AMOUNT] *= _sides(lines, narrow, report)
    if Field.ENTRY not in columns:
        # The lines of a deposit or a journal entry may name different parties.
        balanced = lines[Field.AMOUNT].groupby(narrow).transform("sum") == 0
        lines[Field.ENTRY] = narrow.where(balanced, wide).astype("str")
        message = "The general ledger has no entry numbers. Lines were joined by date, type, number and name."
        report.add(Remark(RemarkKind.NOTE, message))


def _sides(lines: pd.DataFrame, entry: pd.Series, report: ReadingReport) -> np.ndarray:
    """1 for the lines of accounts that rise by debits, else -1. The report starts with an asset."""
    account, names = pd.factorize(text_of(lines[Field.ACCOUNT]).fillna(""))
    postings = NetPostings(pd.factorize(entry)[0], account, lines[Field.AMOUNT].to_numpy())
    side = (np.arange(len(names)) == 0).astype("int64")
    while not (side := postings.spread(side)).all():
        # Accounts are listed by type, so one that no entry settles is most like the one before.
        guessed = int(np.argmin(side != 0))
        side[guessed] = side[guessed - 1]
        message = f"No entry shows the side of {names[guessed]}. It was taken as that of the account above."
        report.add(Remark(RemarkKind.NOTE, message))
    return side[account]
