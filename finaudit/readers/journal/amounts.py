"""One exact signed amount per row, from debit and credit, a signed amount, or an amount and a mark."""

from collections.abc import Mapping
from decimal import Decimal

import numpy as np

from finaudit.readers.cells import Cells
from finaudit.readers.journal.fields import Field
from finaudit.readers.names import quoted
from finaudit.readers.report import ReadingReport, Remark, RemarkKind, RowErrors
from finaudit.readers.sides import by_side, credits_positive
from finaudit.readers.table import Table
from finaudit.readers.values.numbers import decimal_mark, parse_amounts
from scoring.errors import DataError

_SAMPLE = slice(0, 2000)


def exact_amounts(
    columns: list[Cells], decimal: str | None, report: ReadingReport
) -> tuple[list[np.ndarray], int]:
    """The columns in minor units, with blank as nil, and the decimal places that they need.

    A cell that is not a number refuses the file: every control total would be wrong without it.
    """
    decimal = decimal or decimal_mark(cells.take(_SAMPLE) for cells in columns)
    for places in (2, 4):
        remarks = ReadingReport()
        amounts = [parse_amounts(c, decimal, places, remarks).to_numpy("int64", na_value=0) for c in columns]
        if remarks.counts[RemarkKind.STRAY]:
            raise RowErrors(remarks.of(RemarkKind.STRAY), remarks.counts[RemarkKind.STRAY])
        if not remarks.findings:
            break
    report.extend(RemarkKind.NOTE, remarks.findings, len(remarks.findings))
    if sum(np.abs(amount).sum(dtype="float64") for amount in amounts) >= 2**62:
        raise DataError("The amounts are too large to add up. Is the right column chosen as the amount?")
    if places == 4 and not any((amount % 10).any() for amount in amounts):
        return [amount // 10 for amount in amounts], 3
    return amounts, places


def signed_amounts(
    table: Table,
    columns: Mapping[Field, str],
    money: Mapping[str, np.ndarray],
    places: int,
    report: ReadingReport,
) -> np.ndarray:
    """From the columns of `money` as they are written to one amount with debits positive."""
    if Field.AMOUNT in columns:
        amount = money[columns[Field.AMOUNT]]
        return by_side(amount, table[columns[Field.SIDE]]) if Field.SIDE in columns else amount.copy()
    names = columns[Field.DEBIT], columns[Field.CREDIT]
    debit, credit = money[names[0]], credits_positive(money[names[1]])
    if netted := np.count_nonzero((debit < 0) | (credit < 0) | ((debit != 0) & (credit != 0))):
        sums = (f"{Decimal(int(amount.sum())).scaleb(-places):,f}" for amount in (debit, credit))
        stated = " and ".join(
            f"{quoted(name)} adds up to {total}" for name, total in zip(names, sums, strict=True)
        )
        message = (
            f"Lines with a negative amount, or with both sides, count by their net ({netted:,}). {stated}."
        )
        report.add(Remark(RemarkKind.NOTE, message))
    return debit - credit
