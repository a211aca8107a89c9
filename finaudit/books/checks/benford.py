"""Benford's first-digit and first-two-digit tests, with Nigrini's bands for the mean absolute deviation."""

import numpy as np

from finaudit.books.journal.lines import Lines
from finaudit.books.journal.summary import Digit, DigitTest

_VERDICTS = ("close conformity", "acceptable conformity", "marginal conformity", "nonconforming")
_BANDS = {1: (0.006, 0.012, 0.015), 2: (0.0012, 0.0018, 0.0022)}
_NAMES = {1: "First digit", 2: "First two digits"}
_SPIKES = 5


def _side(lines: Lines) -> int:
    """Debits, so that no entry counts twice; credits only in a list that is written as negative amounts."""
    return -1 if (lines.amount < 0).sum() > 4 * (lines.amount > 0).sum() else 1


def first_two_digits(lines: Lines) -> np.ndarray:
    """10 to 99 for each line that is tested, else 0. Amounts under 10 are left out, as Nigrini advises."""
    whole = np.maximum(_side(lines) * lines.amount, 0) // 10**lines.decimals
    powers = 10 ** np.arange(19)
    return np.where(whole >= 10, whole // powers[np.searchsorted(powers, whole, "right") - 2], 0)


def digit_tests(lines: Lines) -> list[DigitTest]:
    counts = np.bincount(first_two_digits(lines), minlength=100)[10:]
    side = "positive" if _side(lines) > 0 else "negative"
    return [digit_test(counts.reshape(9, 10).sum(axis=1), side), digit_test(counts, side)]


def digit_test(counts: np.ndarray, side: str = "positive") -> DigitTest:
    """From the counts of the digits 1 to 9, or of 10 to 99."""
    width = 1 if len(counts) == 9 else 2
    digits = np.arange(10 ** (width - 1), 10**width)
    law, total = np.log10(1 + 1 / digits), int(counts.sum())
    excess = counts / max(total, 1) - law
    deviation = float(np.abs(excess).mean())
    spread = np.sqrt(law * (1 - law))
    z = excess / spread * np.sqrt(total)
    # By chance each deviation is half-normal, which gives the mean and spread of their average at any size.
    chance = spread.mean() * np.sqrt(2 / np.pi) + 2.8 * np.sqrt((1 - 2 / np.pi) * (spread**2).sum()) / len(
        law
    )
    fewest = int(np.ceil((chance / _BANDS[width][-1]) ** 2 / 100) * 100)
    verdict = _VERDICTS[np.searchsorted(_BANDS[width], deviation)] if total >= fewest else ""
    table = list(map(Digit, digits.tolist(), counts.tolist(), (law * total).tolist(), z.tolist()))
    # Among ninety digits several pass 1.96 by chance.
    spikes = sorted((d for d in table if d.z > 3 and d.count >= 10), key=lambda d: d.expected - d.count)
    return DigitTest(_NAMES[width], side, total, deviation, verdict, fewest, table, spikes[:_SPIKES])
