"""Debit and credit: the one source of their words, in headings and in cells."""

import re

import numpy as np

from finaudit.readers.cells import Cells, matches
from finaudit.readers.headings import called, phrase
from finaudit.readers.table import Table

# English, French, Spanish, Portuguese, German, Italian, Dutch and Nordic.
DEBIT = "d[eé]bits?|d[eé]bito|d[eé]biteur|dr|soll|debe|deudor|debet|dare"
CREDIT = "cr[eé]dits?|cr[eé]dito|cr[eé]diteur|cr|haben|haber|acreedor|kredit|avere"
SIDE_HEADING = (
    f"(amount|balance)?(dc|dk|dh|sh|({DEBIT})(or)?({CREDIT})|({CREDIT})(or)?({DEBIT}))"
    r"(ind|indicator|flag|code|kennzeichen|kz)?\d?|side|sens|sign|shkzg|drcrk"
)
# An export with several currencies has each amount twice, and only the books' own currency adds up.
FOREIGN = (
    r".*(source|foreign|original|\bfcy?\b|(doc|trans)[a-z]* ?curr|wrbtr|devise|fremdw).*"
    f"|entered({DEBIT}|{CREDIT})"
)
OWN_CURRENCY = "base|basis|local|home|functional|lcy?|accounted|dmbtr|hsl|hauswahrung"
_MARKS = rf"(?:{DEBIT}|d|db|jd|s)\.?", rf"(?:{CREDIT}|c|jc|h)\.?"
# In a column that is not known to hold sides, these could mean anything.
_LOOSE_MARKS = r"\+1?|1", "-1?|k|a"
# Only after the digits: CR1001 is a credit note.
_AFTER_AMOUNT = re.compile(rf"(?i)(?<![a-z])(?:({DEBIT})|{CREDIT})\.?$")
_SAMPLE_ROWS = 2000


def side_of(heading: str) -> tuple[int, str]:
    """1 for a heading of debits, -1 of credits and else 0; and the heading's other words.

    >>> side_of("Closing (Cr)"), side_of("Debit/Credit")
    ((-1, 'closing'), (0, 'debit credit'))
    """
    text = phrase(heading)
    # German joins the side to its noun.
    text = re.sub(r"\b(soll|haben)(?=saldo|betrag|umsatz)|(?<=saldo)(?=soll|haben)", r"\1 ", text)
    debit, credit = (re.search(rf"\b(?:{side})\b", text) for side in (DEBIT, CREDIT))
    if not (found := debit or credit) or (debit and credit):
        return 0, text
    return 1 if debit else -1, " ".join(f"{text[: found.start()]} {text[found.end() :]}".split())


def without_side(text: str) -> tuple[str, int]:
    """An amount less the side that follows it, and 1 for a debit, -1 for a credit or else 0.

    >>> without_side("£12 Cr."), without_side("Cr 12")
    (('£12 ', -1), ('Cr 12', 0))
    """
    if not (found := _AFTER_AMOUNT.search(text)):
        return text, 0
    return text[: found.start()], 1 if found[1] else -1


def marks(cells: Cells, *, loosely: bool = True) -> np.ndarray:
    """1 for each cell that says debit, -1 for credit, and else 0."""
    distinct = cells.text().dictionary_encode()
    debit, credit = (
        matches(distinct.dictionary, f"{sure}|{loose}" if loosely else sure).astype(np.int8)
        for sure, loose in zip(_MARKS, _LOOSE_MARKS, strict=True)
    )
    return (debit - credit)[distinct.indices.to_numpy()]


def holds_sides(cells: Cells) -> bool:
    """Whether a column says debit or credit on nearly every row, whatever its name."""
    named = called(cells.name, SIDE_HEADING)
    found = marks(cells, loosely=named)[cells.filled()]
    both = (found > 0).any() and (found < 0).any()
    return bool(len(found) and (found != 0).mean() > 0.8 and (named or both))


def side_column(table: Table) -> str | None:
    sample = table.take(np.arange(0, len(table), len(table) // _SAMPLE_ROWS + 1))
    found = (cells.name for cells in sample.columns if cells.filled().mean() > 0.5 and holds_sides(cells))
    return next(found, None)


def by_side(amount: np.ndarray, side: Cells) -> np.ndarray:
    """The amounts with debits positive, where a column marks each as a debit or a credit."""
    marked = marks(side)
    side.reject((marked == 0) & (amount != 0), "says neither debit nor credit")
    signed = amount.copy()
    signed[marked < 0] = -credits_positive(amount[marked < 0])
    return signed


def credits_positive(credits: np.ndarray) -> np.ndarray:
    """Some systems write their credits as negative numbers, as well as marking them."""
    return -credits if (credits < 0).sum() > (credits > 0).sum() else credits
