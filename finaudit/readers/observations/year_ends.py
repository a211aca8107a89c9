"""Periods that are taken for years, and follow the one before by more or less than a year."""

import numpy as np

from finaudit.readers.names import quoted
from finaudit.readers.questions import Answers, ask

SETTING = "changed_year_end"
_LONGEST = 18  # The most that company law commonly allows.


def odd_lengths(entities: np.ndarray, ends: np.ndarray, months: np.ndarray) -> np.ndarray:
    """For each period of twelve months, the months since its entity's last, if not twelve; else 0."""
    order = np.lexsort((ends, entities))
    gaps = np.rint(np.diff(ends[order].astype("datetime64[D]")).astype(float) / (365.25 / 12))
    odd = (np.diff(entities[order]) == 0) & (months[order][1:] == 12) & (months[order][:-1] > 6)
    lengths = np.zeros(len(ends), np.int64)
    lengths[order[1:]] = np.where(odd & (gaps != 12) & (gaps <= _LONGEST), gaps, 0)
    return lengths


def takes_own_length(answers: Answers, key: str, end: object, months: int, count: int) -> bool:
    """Raises `Unsettled` with the first of `count` such periods until the user has said."""
    more = f" So {'does' if count == 2 else 'do'} {count - 1:,} more." if count > 1 else ""
    text = (
        f"The period of {quoted(key)} that ends on {end} follows the one before by {months} months, as "
        f"after a change of year end.{more} How long is it?"
    )
    choices = {"own": f"As long as the gap: {months} months", "twelve": "Twelve months all the same"}
    return ask(answers, SETTING, text, choices) == "own"
