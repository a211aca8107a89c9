"""Balanced books, and the ways in which packages print their numbers."""

import csv
import io

from tests.readers.saved import workbook

CHART = {
    "Fixed assets": (1, ["Plant and machinery", "Motor vehicles", "Goodwill"]),
    "Current assets": (1, ["Stock", "Trade debtors", "Bank", "Prepayments"]),
    "Current liabilities": (-1, ["Trade creditors", "Accruals", "Total Energies loan"]),
    "Equity": (-1, ["Share capital", "Retained earnings"]),
    "Income": (-1, ["Sales", "Widgets"]),
    "Expenses": (1, ["Wages", "Rent", "Motor vehicles", "Sundries"]),
}
STYLES = ("plain", "grouped", "brackets", "comma", "workbook")


def cents(random, coarse):
    """Coarse amounts often equal one another, and one another's sums."""
    return random.randint(1, 30) * 10_000 if coarse else random.randint(1, 9_000_000)


class Money(int):
    """Cents, which `saved` writes in the file's style."""


def saved(rows, style):
    def written(cell):
        if not isinstance(cell, Money):
            return cell
        text = f"{cell / 100:,.2f}"
        return {
            "plain": text.replace(",", ""),
            "grouped": text,
            "brackets": f"(£{text[1:]})" if cell < 0 else f"£{text}",
            "comma": text.translate(str.maketrans(",.", ".,")),
            "workbook": cell / 100,
        }[style]

    width = max(map(len, rows))
    rows = [[*map(written, row), *[""] * (width - len(row))] for row in rows]
    if style == "workbook":
        return workbook(Notes=[["Prepared for the audit"]], Books=rows)
    text = io.StringIO()
    csv.writer(text, delimiter=";" if style == "comma" else ",").writerows(rows)
    return text.getvalue()


def sides(amount):
    return [Money(amount), ""] if amount >= 0 else ["", Money(-amount)]
