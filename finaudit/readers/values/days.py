"""Days in a sentence."""

import datetime as dt

import numpy as np


def day_in_words(day: dt.date) -> str:
    return f"{day.day} {day:%b %Y}"


def span(moments: np.ndarray) -> str:
    """From the first to the last of some `datetime64`; "" if none is known."""
    if not len(known := moments[~np.isnat(moments)]):
        return ""
    ends = (day_in_words(end.astype("datetime64[D]").item()) for end in (known.min(), known.max()))
    return " to ".join(dict.fromkeys(ends))
