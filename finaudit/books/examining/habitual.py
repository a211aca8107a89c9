"""What a test would hit throughout a ledger or a source is a finding about the books, and said once."""

import numpy as np

from finaudit.books.entry_tests.hits import Hits, LedgerTest
from finaudit.books.journal.grouping import distinct
from finaudit.books.journal.lines import Lines
from finaudit.readers.journal.fields import Field

_FEWEST = 20
# Small books show a habit with fewer hits, if these keep coming: a burst on a few days is none.
_FEWEST_IN_ALL, _FEWEST_DAYS = 10, 5
# A hit departs from the habit if it is this many times as telling as three quarters of the others.
_DEPARTS = 4
_NAMED = 4


def without_habits(test: LedgerTest, lines: Lines, hits: Hits) -> tuple[Hits, np.ndarray]:
    """The hits that are no habit or depart from it, and the lines whose hit is a habit."""
    if len(hits.at) < _FEWEST_IN_ALL:
        return hits, hits.at[:0]
    # Sources that are too small to have habits are taken together.
    scopes = np.where(lines.source_entries >= _FEWEST, np.arange(len(lines.source_entries)), 0)
    entries, whole = distinct(lines.entry[hits.at]), scopes.max() + 1
    scope = scopes[lines.entry_source[entries]]
    hit = np.bincount(scope, minlength=whole)
    # A source with few hits shares only in a habit of most of the ledger.
    enough = (hit >= _FEWEST) | (hit.sum() >= max(_FEWEST, len(lines.head) / 2))
    often = (hit > 0) & (hit >= test.habit_from * np.bincount(scopes, lines.source_entries))
    habits = np.flatnonzero(enough & often)
    shared = _shared_habit(test, lines, entries[(often & ~enough)[scope]])
    habits = np.append(habits, whole) if len(shared) else habits
    if not len(habits):
        return hits, hits.at[:0]
    telling, entry = hits.strength * np.sqrt(lines.size[hits.at] + 1), lines.entry[hits.at]
    own = np.where(np.isin(entry, shared), whole, scopes[lines.entry_source[entry]])
    least = np.zeros(whole + 1)
    order = np.argsort(own, kind="stable")
    for each, mine in zip(
        distinct(own), np.split(order, np.flatnonzero(np.diff(own[order])) + 1), strict=True
    ):
        least[each] = _DEPARTS * np.quantile(telling[mine], 0.75) if each in habits else 0
    return hits.only(telling >= least[own]), hits.at[least[own] > 0]


def habit_words(test: LedgerTest, lines: Lines, at: np.ndarray) -> str:
    """`at` has the lines whose hit is a habit."""
    if not len(at):
        return ""
    names, count = lines.coded(Field.SOURCE)[1], lines.source_entries
    hit = np.bincount(lines.entry_source[distinct(lines.entry[at])], minlength=len(names))
    sources = np.flatnonzero(hit)
    if sources.all() and len(sources) <= _NAMED and len(sources) < np.count_nonzero(count):
        where = ", ".join(
            f"{hit[each] / count[each]:.0%} of the entries from {names[each]}" for each in sources
        )
    else:
        where = f"{hit.sum():,} of the {count.sum():,} entries"
    return f"{test.name}: this fits {where}. It is taken as habit, and only the most marked are flagged."


def _shared_habit(test: LedgerTest, lines: Lines, entries: np.ndarray) -> np.ndarray:
    """Of hit entries that are too few for a habit of their source, those that are one of the whole ledger."""
    if not test.innocent:
        return entries[:0]
    entries = entries[~lines.manual[entries]]
    many = len(entries) >= max(_FEWEST_IN_ALL, test.habit_from * len(lines.head))
    return entries if many and len(distinct(lines.day[lines.head[entries]])) >= _FEWEST_DAYS else entries[:0]
