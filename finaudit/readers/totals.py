"""Total and subtotal rows. A label raises the question and the arithmetic answers it.

So "Total S.A." stays an entity, and "Total Europe" under the European rows does not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.cells import matches, to_mask

TOTAL_WORD = (
    r"(?:grand |sub[- ]?|sous-)?total(?:s|e|en|es)?|totaal|totaux|sum"
    r"|(?:zwischen|gesamt)?summe|(?:ins)?gesamt"
)
TOTAL_LABEL = rf"\W*(?:{TOTAL_WORD})\b"
_AVERAGE = r"average|mean|median"
_BARE = rf"\W*(?:{TOTAL_WORD}|all (?:companies|entities|clients)|overall)(?: \(.*\))?\W*"
_SURE = r"\W*(?:grand total|.*\b(?:sub[- ]?|sous-)totals?\b.*|totals? (?:for .*|g[ée]n[ée]ral))\W*"
_COMPANY = r"total\b.* (?:s\.?a|s\.?e|inc|ltd|limited|llc|llp|plc|gmbh|ag|corp|corporation|co|[bn]\.?v)\.?"
_MOST_CELLS = 500_000
_POSSIBLE = rf"{TOTAL_LABEL}.*|.*\b(?:{TOTAL_WORD})\W*|{_BARE}|{_SURE}|{_AVERAGE}"


@dataclass(frozen=True, eq=False)
class TotalRows:
    """`rows` marks them all. Each mismatch is a position, a figure's index and what the rows come to."""

    rows: np.ndarray
    mismatches: list[tuple[int, int, float]]


def mentions_total(text: pa.Array) -> np.ndarray:
    distinct = text.dictionary_encode()
    return matches(distinct.dictionary, _POSSIBLE)[distinct.indices.to_numpy()]


def rounding(*amounts: np.ndarray) -> np.ndarray:
    """Half of the last digit that all these amounts show, at most a half: the error of one rounding."""
    values = np.nan_to_num(np.array(amounts))
    half = np.full(values.shape[1], 1e-6)
    for places in (3, 2, 1, 0):
        half[(np.abs(values - values.round(places)) < 1e-6).all(axis=0)] = 0.5 * 10.0**-places
    return half


def adds_up(stated: np.ndarray, computed: np.ndarray, terms: np.ndarray | int) -> np.ndarray:
    """Whether a sum of `terms` rounded amounts explains the stated total."""
    allowed = np.minimum(rounding(stated, computed) * 2 * np.sqrt(terms + 1), 0.005 * np.abs(stated))
    return np.abs(stated - computed) <= allowed + 1e-10 * np.abs(stated) + 1e-9


def find_total_rows(
    keys: pa.Array,
    labels: Sequence[pa.Array],
    periods: np.ndarray,
    figures: Sequence[np.ndarray],
    entities: np.ndarray,
) -> TotalRows:
    """Find the total rows among rows that hold figures.

    Args:
        labels: Other text in which a total may be named: the name, the period, the categories.
        periods: A code for each row's period; -1 where the file has periods and the row has none.
        entities: Rows that the user has said are no totals.
    """
    unkeyed = to_mask(pc.equal(keys, ""))
    candidate, label = mentions_total(keys), keys
    for other in labels:
        named = mentions_total(other) & (unkeyed | (periods < 0)) & ~candidate
        candidate, label = candidate | named, pc.if_else(named, other, label)
    candidate[candidate] = ~matches(label.filter(candidate), _COMPANY)
    # A total may have no label at all, but a row that has a period and no key is under a merged cell.
    unlabelled = unkeyed & ((periods < 0) | (periods.max() == 0))
    at = np.flatnonzero((candidate | unlabelled) & ~entities)
    at = at[np.any([np.isfinite(values[at]) for values in figures] or [np.zeros(len(at), bool)], axis=0)]
    figures = figures[: max(5, _MOST_CELLS // max(len(at), 1))]
    total = np.zeros(len(keys), bool)
    if not len(at):
        return TotalRows(total, [])

    text = label.take(at)
    average = matches(text, _AVERAGE)
    of_a_key = _names_a_key(text, keys)
    sure = candidate[at] & (unkeyed[at] | (periods[at] < 0) | matches(text, _SURE) | of_a_key)
    # A company may be called just "Total". The row is a total if it is the largest and stands last or
    # comes near the sum.
    bare = matches(text, _BARE) & ~_outgrown(at, periods, figures)
    last = np.zeros(periods.max() + 2, int)
    np.maximum.at(last, periods + 1, np.where(candidate | unlabelled | entities, 0, np.arange(len(keys))))
    sure |= average | (bare & (at > last[periods[at] + 1]))
    suspects = total.copy()
    suspects[at] = True
    total[at[sure]] = True
    stated = np.array([values[at] for values in figures])
    given = np.isfinite(stated) & (stated != 0)
    proof = candidate[at] & (given.sum(axis=0) > 1)
    # An entity with a total's name belongs in the sums of the true totals. So the first round takes every
    # suspect for a total, and the later ones only those that have been found to be.
    for assumed in (suspects, total, total):
        readings = list(_sums(at, assumed, periods, figures))
        agree = np.array([_agreement(stated, *reading) & given for reading in readings])
        near = np.array([np.isclose(sums, stated, rtol=0.25) & (terms > 1) for sums, terms in readings])
        enough = (agree | (near & given & bare)).sum(axis=1) >= np.maximum(given.sum(axis=0) / 2, 1)
        several = np.array([terms > 1 for _, terms in readings])
        total[at[(enough & (several | proof)).any(axis=0)]] = True

    sums = np.array([computed for computed, _ in readings])
    miss = np.where(given, np.abs(sums - stated) / (np.abs(sums) + np.abs(stated) + 1e-300), 0)
    best, each = (miss - agree).sum(axis=1).argmin(axis=0), np.arange(len(at))
    computed, terms = sums[best, :, each].T, np.array([terms for _, terms in readings])[best, each]
    wrong = given & ~agree[best, :, each].T & total[at] & ~average
    wrong &= ~np.isclose(stated * terms, computed, rtol=0.01)  # A total row gives the mean of a rate.
    return TotalRows(total, [(int(at[i]), int(j), float(computed[j, i])) for i, j in np.argwhere(wrong.T)])


def _agreement(stated: np.ndarray, computed: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return np.array([adds_up(a, b, terms) for a, b in zip(stated, computed, strict=True)])


def _sums(
    at: np.ndarray, totals: np.ndarray, periods: np.ndarray, figures: Sequence[np.ndarray]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """What each row `at` might be the total of, as sums by figure and row, and the number of terms.

    The readings: every other row, its period, its period in its block, the rows down to the next total,
    and the rows since the last total.
    """
    everything, own_period = np.zeros(len(totals), int), periods + 1
    below, starts = np.cumsum(totals), totals & ~np.roll(totals, 1)
    block = np.cumsum(starts) - totals
    block_in_period = np.unique(block * (own_period.max() + 1) + own_period, return_inverse=True)[1]
    last_total = np.maximum.accumulate(np.where(totals, np.arange(len(totals)), 0))[np.maximum(at - 1, 0)]

    def summed(values: np.ndarray) -> list[np.ndarray]:
        members = np.where(totals, 0, np.nan_to_num(values))
        running = np.concatenate([[0], np.cumsum(members)])
        groupings = (everything, own_period, block_in_period, below)
        sums = [np.bincount(groups, members)[groups[at]] - members[at] for groups in groupings]
        return [*sums, running[at] - running[last_total]]

    by_reading = np.array([summed(values) for values in figures]).swapaxes(0, 1)
    return zip(by_reading, summed(np.ones(len(totals))), strict=True)


def _outgrown(at: np.ndarray, periods: np.ndarray, figures: Sequence[np.ndarray]) -> np.ndarray:
    """Whether, in most columns, another row of the period is larger, as none is under a total."""
    votes = np.zeros(len(at))
    for values in figures:
        if not (values < 0).any():
            largest = np.zeros(periods.max() + 2)
            np.fmax.at(largest, periods + 1, values)
            votes += np.where(np.isnan(values[at]), 0, np.where(values[at] < largest[periods[at] + 1], 1, -1))
    return votes > 0


def _names_a_key(text: pa.Array, keys: pa.Array) -> np.ndarray:
    """Whether the label is another row's key with "Total" after it, as Excel writes subtotals."""
    rest = pc.replace_substring_regex(text, rf"(?i)\W+(?:{TOTAL_WORD})\W*$", "")
    return to_mask(pc.not_equal(rest, text)) & to_mask(pc.is_in(rest, keys.unique()))
