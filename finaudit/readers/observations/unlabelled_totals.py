"""Rows of a list that add up the entities beside them, under a name that an entity could have."""

from collections.abc import Sequence

import numpy as np

from finaudit.readers.cells import Cells
from finaudit.readers.names import listed
from finaudit.readers.questions import Answers, ask
from finaudit.readers.totals import mentions_total
from finaudit.readers.trial_balance.sums import find_sums, row_keys

# A longer list is a program's, which labels its totals. Smaller amounts add up by chance.
_MOST_ROWS, _SMALLEST = 5000, 100


def unlabelled_totals(
    keys: Cells, periods: np.ndarray, figures: Sequence[np.ndarray], rows: np.ndarray, answers: Answers
) -> np.ndarray:
    """Which of `rows` are totals. Raises `Unsettled` for any: "Group" may be a client all the same."""
    totals = np.zeros(len(keys), bool)
    if len(figures) < 2 or len(keys) > _MOST_ROWS or not rows.any():
        return totals
    # Rates and days do not add up, so the two columns with the largest amounts decide.
    largest = sorted(figures, key=lambda values: -np.nansum(np.abs(values)))[:2]
    values = np.nan_to_num(np.column_stack(largest)).clip(-1e15, 1e15)
    exact = np.rint(values * 100).astype("int64")
    eligible = (np.abs(values) >= _SMALLEST).all(axis=1) & ~mentions_total(keys.text())
    for period in np.unique(periods[rows]):
        at = np.flatnonzero(rows & (periods == period))
        amounts, none = row_keys(exact[at]), np.zeros(len(at), bool)
        for leading in (False, True):
            sums = find_sums(
                amounts, eligible[at], none, leading=leading, anchored=True, several=range(len(at))
            )
            for each in sums:
                # Where the columns are in proportion, the second proves nothing more than the first.
                total, part = values[at[each.at]], values[at[each.first]]
                totals[at[each.at]] |= not np.isclose(total[0] * part[1], total[1] * part[0], rtol=1e-4)
    codes = keys.spellings()[1]
    totals &= ~np.isin(codes, codes[rows & ~totals])  # A total is one in every period.
    if not totals.any():
        return totals
    names = listed(list(dict.fromkeys(keys.take(totals).text().to_pylist())))
    text = f"The amounts of {names} equal the rows next to them added up. Are these rows totals or entities?"
    choices = {"totals": "Totals: leave them out", "entities": "Entities: keep them"}
    return totals & (ask(answers, "sum_rows", text, choices) == "totals")
