"""Whose statement each line is, where one table holds several companies."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from finaudit.readers.cells import Cells
from finaudit.readers.names import fold
from finaudit.readers.observations.profiles import ColumnSample
from finaudit.readers.observations.roles import names_entities
from finaudit.readers.statements.columns import NOTES
from finaudit.readers.statements.titles import company_in


def owner_column(columns: list[Cells], items: Cells, key: str | None) -> Cells | None:
    """The column that says whose statement a line is: so named, or else one that explains repeated lines."""
    chosen = (c for c in columns if key and fold(c.name) == fold(key))
    named = (c for c in columns if names_entities(c.name))
    repeated = len(items.spellings()[0]) < 0.7 * len(items)
    telling = (
        c
        for c in columns
        if repeated
        and 1 < len(c.spellings()[0]) <= len(items) / 2 + 1
        and c.filled()[0]
        and not ColumnSample(c).called(f"{NOTES}|section|statement|units?|currency")
    )
    return next(chain(chosen, named, telling), None)


def stacked_companies(labels: Sequence[str], valued: np.ndarray, titles: Sequence[str]) -> list[str] | None:
    """Each line's company, where statements stand one below another, each under its company's name."""
    counts = Counter(labels)
    if sum(counts[label] > 1 for label in labels) < len(labels) / 2:
        return None
    opening = labels[int(valued.argmax())]
    owners: list[str] = []
    owner, above, since = None, list(titles), 0
    for label, has_amount in zip(labels, valued.tolist(), strict=True):
        if has_amount and label == opening:
            owner = company_in(above) or owner
            owners[since:] = [owner or ""] * (len(owners) - since)  # The headings above are this company's.
        owners.append(owner or "")
        if has_amount:
            above, since = [], len(owners)
        elif counts[label] == 1:
            above.append(label)
    return owners if owners[int(valued.argmax())] and len(set(owners) - {""}) > 1 else None
