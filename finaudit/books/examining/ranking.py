"""Runs the tests, and combines their hits into one ranking of findings."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from finaudit.books.entry_tests.hits import Hits, LedgerTest, NotRun, Routine
from finaudit.books.examining.findings import findings_of
from finaudit.books.examining.habitual import habit_words, without_habits
from finaudit.books.journal.grouping import distinct, firsts, in_order, sizes
from finaudit.books.journal.lines import Lines
from finaudit.books.journal.settings import Settings

# A party's fifteenth hit on a test says less than its first; beyond that it makes no more difference.
_HABIT = 15
# The part of a hit's rarity that comes from how many entries its test hit, whatever their strength.
_BREADTH = 0.1
# Tests overlap (a split payment is often just under the limit), so points add as a norm of this order:
# the best test decides, and each further one adds a little.
_NORM = 6
# An amount at a thousandth of materiality keeps about four fifths of its points.
_SIZE = 0.03
# A journal made by hand has passed none of the controls of a sales or purchase ledger.
_BY_HAND = 3


@dataclass(frozen=True, eq=False)
class LineHits:
    """The lines that a test hit, in the file's order; or, in `not_run`, why it could not look.

    `entries` are those of the lines, `leads` their most telling lines, and `points` what the test gives each.
    `habit` says what the test would have hit throughout.
    """

    test: LedgerTest
    at: np.ndarray
    entries: np.ndarray
    leads: np.ndarray
    points: np.ndarray
    way: np.ndarray
    detail: np.ndarray
    wordings: tuple[Callable[[int], str], ...] = ()
    not_run: str = ""
    habit: str = ""

    def sentences(self) -> pa.DictionaryArray:
        """Why each line was hit."""
        codes = np.zeros(len(self.at), "int64")
        texts: list[str] = []
        for way, say in enumerate(self.wordings):
            mine = self.way == way
            code, details = pd.factorize(self.detail[mine])
            codes[mine] = code + len(texts)
            texts += map(say, details.tolist())
        return pa.DictionaryArray.from_arrays(codes, pa.array(texts, pa.large_string()))


@dataclass(frozen=True, eq=False)
class EntryRanking:
    """`entries` has the flagged ones: the riskiest finding first, and within it the riskiest entry.

    By entry, and 0 if unflagged: its place in that order (`rank`) and the rank of its `finding`. For each
    finding in turn, from its riskiest entry: the strongest `test` by its place in the catalogue, the line
    that this one hit (`lead`) and the `score`. `points` has, for each test, what it gave the entry of each
    line that it hit.
    """

    entries: np.ndarray
    rank: np.ndarray
    finding: np.ndarray
    test: np.ndarray
    lead: np.ndarray
    score: np.ndarray
    points: list[np.ndarray]


def run_test(test: LedgerTest, lines: Lines, settings: Settings, routine: np.ndarray) -> LineHits:
    """A line that is hit in several ways keeps the strongest. `routine` has each entry's flags."""
    try:
        if missing := [field.label.lower() for field in test.needs if not lines.has(field)]:
            raise NotRun(f"There is no column for the {' or the '.join(missing)}, or it is empty.")
        found = [
            without_habits(test, lines, _unexcused(test, lines, hits, routine))
            for hits in test.find(lines, settings)
        ]
    except NotRun as reason:
        nothing = np.zeros(0, "int64")
        return LineHits(test, nothing, nothing, nothing, nothing, nothing, nothing, not_run=str(reason))
    ways = [hits for hits, _ in found]
    at = np.concatenate([hits.at for hits in ways])
    strength = np.concatenate(
        [np.broadcast_to(hits.strength, len(hits.at)) for hits in ways], dtype="float64"
    )
    detail = np.concatenate([np.broadcast_to(hits.detail, len(hits.at)) for hits in ways])
    way = np.repeat(np.arange(len(ways), dtype="int16"), [len(hits.at) for hits in ways])
    keep = _strongest(at, strength)
    leads, points = _points(test, lines, at[keep], strength[keep])
    habit = habit_words(test, lines, np.concatenate([habitual for _, habitual in found]))
    wordings = tuple(hits.say for hits in ways)
    return LineHits(
        test, at[keep], lines.entry[leads], leads, points, way[keep], detail[keep], wordings, habit=habit
    )


def _unexcused(test: LedgerTest, lines: Lines, hits: Hits, routine: np.ndarray) -> Hits:
    excuses = (test.excuses if hits.excuses is None else hits.excuses) | Routine.OPENING | Routine.CLOSING
    entry = lines.entry[hits.at]
    return hits.only((routine[entry] & excuses.value == 0) & (lines.entry_size[entry] > 0))


def _strongest(groups: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """For each group that occurs, in their order, the first position at which it is strongest."""
    order = in_order(groups)
    new, strength = np.diff(groups[order], prepend=-1) > 0, strength[order]
    number = np.cumsum(new) - 1
    tied = np.flatnonzero(strength == np.maximum.reduceat(strength, np.flatnonzero(new))[number])
    return order[tied[np.diff(number[tied], prepend=-1) > 0]]


def _points(
    test: LedgerTest, lines: Lines, at: np.ndarray, strength: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each hit entry's most telling line, and the points for its rarity.

    Rarity is log10 of how many entries there are for each one that the test hit at least as tellingly. So
    a test that hits a third of the ledger earns next to nothing for most of them.
    """
    habit = np.minimum(sizes(lines.owner[at]), _HABIT)
    telling = (
        strength
        * np.sqrt((lines.size[at] + 1) / habit)
        * np.where(lines.manual[lines.entry[at]], _BY_HAND, 1)
    )
    best = _strongest(lines.entry[at], telling)
    _, level, ties = np.unique(-telling[best], return_inverse=True, return_counts=True)
    as_telling = np.cumsum(ties)[level] ** (1 - _BREADTH) * len(best) ** _BREADTH
    return at[best], np.log10(1 + test.weight * len(lines.entry_size) / as_telling)


def rank_entries(results: list[LineHits], lines: Lines, materiality: int) -> EntryRanking:
    count = len(lines.entry_size)
    flagged = distinct(np.concatenate([result.entries for result in results]))
    place = _by_entry(count, flagged, np.arange(len(flagged), dtype="int32"))
    total, amount, earned, most = (np.zeros(len(flagged)) for _ in range(4))
    test, lead = (np.zeros(len(flagged), "int64") for _ in range(2))
    given = []
    for number, result in enumerate(results):
        hit, of_lines = place[result.entries], place[lines.entry[result.at]]
        total[hit] += result.points**_NORM
        earned[hit] = result.points
        given.append(earned[of_lines])
        np.maximum.at(amount, of_lines, lines.size[result.at].astype("float64"))
        better = result.points > most[hit]
        hit = hit[better]
        most[hit], test[hit], lead[hit] = result.points[better], number, result.leads[better]
    weight = (1 + materiality / (amount + 1)) ** -_SIZE
    own = np.round(10 * total ** (1 / _NORM) * weight, 2)
    together = findings_of(lines, [result.test for result in results], test, lead, own)
    order = in_order(np.rint(100 * (own.max(initial=0) - own)).astype("int64"))
    finding = pd.factorize(together[order])[0]  # in the order of their riskiest entries
    best, within = order[firsts(finding)], in_order(finding)
    entries = flagged[order[within]]
    rank = _by_entry(count, entries, np.arange(1, len(entries) + 1, dtype="int32"))
    return EntryRanking(
        entries,
        rank,
        _by_entry(count, flagged[order], finding.astype("int32") + 1),
        test[best],
        lead[best],
        own[best],
        given,
    )


def _by_entry(count: int, entries: np.ndarray, values: np.ndarray) -> np.ndarray:
    spread = np.zeros(count, values.dtype)
    spread[entries] = values
    return spread
