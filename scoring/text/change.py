"""What was rewritten since last year. New amounts in an old sentence are no change."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from scoring.text.sentences import Prose, distinct

_RUN = 4
_KEPT = 2048
_MOSTLY = 2 / 3


def fingerprint(prose: Prose) -> np.ndarray:
    """The smallest hashes of its four-word runs: a sample in which two texts pick the same runs."""
    return distinct(prose.runs(_RUN)[0])[:_KEPT].copy()


def rewritten(now: np.ndarray, before: np.ndarray) -> float:
    """The share of this year's four-word runs that last year's text lacks, from their fingerprints."""
    if len(before) == _KEPT:
        now = now[now <= before[-1]]
    return float(1 - np.isin(now, before, assume_unique=True).mean()) if len(now) and len(before) else np.nan


@dataclass(frozen=True)
class Passages:
    """Each in the order of its text."""

    added: list[str]
    dropped: list[str]


def passages(now: Prose, before: Prose) -> Passages:
    return Passages(_only_in(now, before), _only_in(before, now))


def _only_in(one: Prose, other: Prose) -> list[str]:
    """Neighbouring sentences, two thirds of whose runs the other text lacks, make one passage."""
    runs, sentence = one.runs(_RUN)
    lacking = np.bincount(sentence, ~np.isin(runs, other.runs(_RUN)[0]), len(one.sentences))
    is_new = lacking > _MOSTLY * np.bincount(sentence, minlength=len(one.sentences))
    groups = groupby(zip(is_new.tolist(), one.sentences, strict=True), key=lambda pair: pair[0])
    return [" ".join(text for _, text in group) for new, group in groups if new]
