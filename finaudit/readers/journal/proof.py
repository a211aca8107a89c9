"""The proof of a journal: what it gives, whether it balances, and which of its amounts are not used."""

from collections.abc import Collection
from decimal import Decimal

import numpy as np
import pandas as pd

from finaudit.readers.cells import matches
from finaudit.readers.headings import mentions
from finaudit.readers.journal.columns import alike_columns
from finaudit.readers.journal.fields import BROUGHT_FORWARD, MONEY, Field, JournalMapping
from finaudit.readers.names import quoted
from finaudit.readers.report import Check, Fact, ReadingReport, Remark, RemarkKind
from finaudit.readers.table import Table
from finaudit.readers.values.days import span
from finaudit.readers.values.numbers import scan
from scoring.results.words import counted

_SAMPLE_ROWS = 2000
_BALANCE = "balance|saldo|solde|running|cumulative"


def posted_lines(lines: pd.DataFrame) -> pd.DataFrame:
    """Without an audit file's opening balances, which follow its journal."""
    if Field.SOURCE not in lines or not lines[Field.SOURCE].iloc[-1:].eq(BROUGHT_FORWARD).any():
        return lines
    posted = lines[lines[Field.SOURCE] != BROUGHT_FORWARD]
    return posted if len(posted) else lines


def state_lines(lines: pd.DataFrame, decimals: int, report: ReadingReport) -> None:
    lines = posted_lines(lines)
    amount = lines[Field.AMOUNT].to_numpy()
    debits = int(amount.sum(where=amount > 0))
    credits = debits - int(amount.sum())
    plus, minus, net = (
        f"{Decimal(each).scaleb(-decimals):,f}" for each in (debits, credits, debits - credits)
    )
    report.facts.append(Fact("Lines", f"{len(lines):,}"))
    if Field.DATE in lines and (days := span(lines[Field.DATE].to_numpy())):
        report.facts.append(Fact("Dates", days))
    posted = Field.ACCOUNT in lines and Field.CONTRA not in lines
    if posted and 2 * min(debits, credits) >= max(debits, credits) > 0:
        report.facts += [Fact("Debits", plus), Fact("Credits", minus)]
        said = (
            f"Debits equal credits: {plus} each."
            if debits == credits
            else f"Debits are {plus} and credits {minus}."
        )
        report.checks.append(Check(said, debits == credits))
    else:
        report.facts.append(Fact("Total", f"{net}, which is {plus} less {minus}" if credits else net))


def unused_amounts(table: Table, used: Collection[str]) -> list[str]:
    """The other columns that hold amounts, by their names or by their decimals."""
    sample = table.take(np.arange(0, len(table), len(table) // _SAMPLE_ROWS + 1))
    named = {name for field in MONEY for name in alike_columns(table.names, field)}
    found = []
    for cells in (cells for cells in sample.columns if cells.name not in used):
        filled = cells.take(cells.filled())
        if not matches(filled.text(), r"\W{0,3}(?:[A-Z]{3} ?)?\d[\d\s.,'’]*\W{0,3}(?:[A-Z]{2,3})?").any():
            continue
        numbers = scan(filled)
        values = numbers.values[np.isfinite(numbers.values)]
        known = cells.name in named or mentions(cells.name, f"{_BALANCE}|amount|tax|vat|gst")
        if len(values) > numbers.stray.sum() and values.any() and (known or (values % 1).any()):
            found.append(cells.name)
    return found


def state_unused(names: Collection[str], report: ReadingReport) -> None:
    for name in names:
        report.add(
            Remark(RemarkKind.UNUSED, f"Column {quoted(name)} holds amounts, and is not used.", column=name)
        )


def with_other_side(
    table: Table, columns: dict[Field, str], unused: list[str], mapping: JournalMapping
) -> None:
    """Ask about a column that has its amounts just where the chosen one has none, as in a cash book."""
    others = [name for name in unused if not mentions(name, _BALANCE)]
    if Field.AMOUNT not in columns or not others:
        return
    priced = table[columns[Field.AMOUNT]].filled()
    dated = table[columns[Field.DATE]].filled() if Field.DATE in columns else True
    for name in others:
        filled = table[name].filled() & dated
        if (count := int((filled & ~priced).sum())) > (filled & priced).sum():
            text = (
                f"{counted(count, 'row has', 'rows have')} no amount in {quoted(columns[Field.AMOUNT])}, "
                f"but one in {quoted(name)}. What is in that column?"
            )
            choices = {
                "credits": "The credits, or money in",
                "debits": "The debits, or money out",
                "unused": "Nothing that is needed",
            }
            if (chosen := mapping.answer(f"column {name}".replace("=", " "), text, choices)) != "unused":
                pair = (columns.pop(Field.AMOUNT), name)[:: 1 if chosen == "credits" else -1]
                columns[Field.DEBIT], columns[Field.CREDIT] = pair
                unused.remove(name)
                return
