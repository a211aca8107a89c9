"""Which features say the same thing, so that three reasons are three different things."""

import re

import numpy as np

from scoring.features.accounts import Amount
from scoring.features.categories import Rates
from scoring.features.feature import Trend
from scoring.features.ranks import correlations, spaced
from scoring.outcomes.folds import Training

_ALIKE = 0.75
_ALIKE_IN_A_SERIES = 0.35


def column_groups(training: Training) -> dict[str, str]:
    """The name of a group for each of the user's columns that is a feature itself. No score depends on it.

    Columns belong together when their ranks are much alike, or somewhat alike under names that differ only
    by a number, such as PAY_1 and PAY_2.
    """
    table = training.take(spaced(np.arange(len(training.rows))))
    places = [p for p, feature in enumerate(table.features) if not isinstance(feature, Amount | Trend)]
    if not places:
        return {}
    Rates.of(training.table, training.rows, training.outcome).encode(table.values)
    likeness = correlations(table.values[:, places])
    names = [table.features[place].label for place in places]
    stems = np.array([re.sub(r"\d+", "", name) for name in names])
    series = stems[:, None] == stems
    # Columns that are merely numbered from 1 to 64 are no series.
    series &= series.sum(axis=1) <= 12
    alike = (likeness >= np.where(series, _ALIKE_IN_A_SERIES, _ALIKE)) | np.eye(len(names), dtype=bool)
    groups: dict[str, str] = {}
    for leader in np.argsort(-alike.sum(axis=1), kind="stable"):
        if names[leader] not in groups:
            groups = {names[member]: names[leader] for member in np.flatnonzero(alike[leader])} | groups
    return groups
