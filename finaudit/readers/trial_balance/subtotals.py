"""Which rows of a trial balance are accounts. Labels propose readings, and the one that balances wins."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import pyarrow as pa

from finaudit.readers.names import listed
from finaudit.readers.totals import mentions_total
from finaudit.readers.trial_balance.fields import TrialBalanceMapping
from finaudit.readers.trial_balance.groups import names_section
from finaudit.readers.trial_balance.rows import RESULT, BalanceRows, Reading
from finaudit.readers.trial_balance.sums import Sum, find_sums

_MOST_RETRIED_ROWS, _MOST_RETRIES = 50_000, 40


def choose_rows(
    rows: BalanceRows,
    balances: Callable[[Reading], bool],
    sides: list[np.ndarray],
    mapping: TrialBalanceMapping,
) -> Reading:
    """Raises `Unsettled` where rows look like sums and the balance of the books does not decide.

    Args:
        sides: The columns of debits and of credits, whose grand total may decide instead.
    """
    plain = next(filter(balances, _by_label(rows)), None)
    base = plain or next(_by_label(rows))
    if plain and (paired := _groups_of_one(rows, plain, mapping)):
        return paired
    rivals = [each for each in _by_sums(rows, base) if (each.totals & ~base.totals).any()]
    if plain and plain.strength > 1:
        rivals = [each for each in rivals if not (plain.totals & ~each.totals).any()]
    rivals.sort(key=lambda each: (_crossing(each), -each.strength, -each.totals.sum()))
    rival = next((e for e in rivals if (not plain or _new_sums(e, base)) and balances(e)), None)
    if plain and not rival:
        # Many sums that cover most rows are no chance, even if some other row spoils their balance.
        rivals = [each for each in rivals if _new_sums(each, base) > 2 and _covers_most(rows, each)]
    # With groups that cover all the accounts, the books balance either way. So one sum is no proof.
    if rival and _new_sums(rival, base) > bool(plain or base.sums):
        return rival
    if rival and _meets_grand_total(rows, rival, sides):
        return rival
    if not (doubt := rival or next((each for each in rivals if _new_sums(each, base)), None)):
        return base
    outcome = "balances with them" if plain else "balances only without them" if rival else "does not balance"
    return _as_chosen(rows, base, doubt, outcome, mapping)


def _as_chosen(
    rows: BalanceRows, base: Reading, doubt: Reading, outcome: str, mapping: TrialBalanceMapping
) -> Reading:
    labels = [rows.labels[at] for at in np.flatnonzero(doubt.totals & ~base.totals)]
    text = (
        f"The amounts of {listed(labels)} equal the rows next to them added up, and the trial balance "
        f"{outcome}. Are these rows totals or accounts?"
    )
    choices = {"totals": "Totals: leave them out", "accounts": "Accounts: count them"}
    return doubt if mapping.answer("sum_rows", text, choices) == "totals" else base


def _groups_of_one(rows: BalanceRows, base: Reading, mapping: TrialBalanceMapping) -> Reading | None:
    """Where every balance stands twice running, one row of each pair is the other's group."""
    at = np.flatnonzero(rows.priced & ~base.totals & rows.values.any(axis=1))
    upper, lower = at[::2], at[1::2]
    if len(at) < 4 or not np.array_equal(rows.values[upper], rows.values[lower]):
        return None

    def like_groups(places: np.ndarray) -> int:
        return sum(2 * (not rows.numbered[each]) + names_section(rows.labels[each]) for each in places)

    lead, many = like_groups(upper) - like_groups(lower), len(upper) > 2
    if not lead and not many:
        return None
    pairs = zip(upper.tolist(), lower.tolist(), strict=True)
    reading = base.adding([Sum(a, b, b, 1) if lead >= 0 else Sum(b, a, a, 1) for a, b in pairs])
    if many and 2 * abs(lead) >= len(upper):
        return reading
    return _as_chosen(rows, base, reading, "balances with them", mapping)


def _meets_grand_total(rows: BalanceRows, reading: Reading, sides: list[np.ndarray]) -> bool:
    last, accounts = np.flatnonzero(rows.priced)[-1], rows.priced & ~reading.totals
    stated = [values for values in sides if values[last] and reading.totals[last]]
    return len(stated) > 1 and all(values[last] == values[accounts].sum() for values in stated)


def _crossing(reading: Reading) -> bool:
    """True groups lie within one another. A sum that takes in only part of a group is chance."""
    spans = [(min(each.at, each.first), max(each.at, each.last)) for each in reading.sums]
    ends: list[int] = []
    for first, last in sorted(spans, key=lambda span: (span[0], -span[1])):
        while ends and ends[-1] < first:
            ends.pop()
        if ends and ends[-1] < last:
            return True
        ends.append(last)
    return False


def _new_sums(reading: Reading, base: Reading) -> int:
    return sum(each.terms > 1 and not base.totals[each.at] for each in reading.sums)


def _covers_most(rows: BalanceRows, reading: Reading) -> bool:
    covered = sum(each.terms for each in reading.sums if each.terms > 1)
    return (
        covered > 0.7 * (rows.priced & ~reading.totals).sum() and _adjoining(reading) > len(reading.sums) / 2
    )


def _adjoining(reading: Reading) -> int:
    """How many sums begin where another ends, but for a heading."""
    ends = {max(each.at, each.last) + gap for each in reading.sums for gap in (1, 2)}
    return sum(min(each.at, each.first) in ends for each in reading.sums)


def _by_label(rows: BalanceRows) -> Iterator[Reading]:
    """Readings that leave out only rows whose label or place suggests a total, the likeliest first."""
    worded = rows.priced & mentions_total(pa.array(rows.labels, pa.string()))
    unnamed, result = rows.priced & ~rows.named, rows.priced & rows.fitting(RESULT)
    # A total may repeat its heading.
    headings = {rows.labels[at] for at in np.flatnonzero(~rows.priced)}
    worded |= rows.priced & ~rows.numbered & np.array([label in headings for label in rows.labels], bool)
    usual = rows.priced & ~worded & ~unnamed
    uncoded = rows.priced & ~rows.numbered & (3 * rows.numbered[usual].sum() > usual.sum())
    heads = rows.priced & (np.diff(rows.indents, append=0) > 0)
    # "Total Energies", alone in its group, equals the group's row and is yet the account.
    inner = set(np.flatnonzero(worded & (rows.numbered | (np.diff(rows.indents, prepend=0) > 0))).tolist())
    known = rows.sure | (worded & uncoded)
    for marked, leading_first in product(
        (worded | unnamed | result | uncoded, worded | unnamed), (False, True)
    ):
        reading = Reading(known)
        for leading in (leading_first, not leading_first):
            eligible = (marked | heads if leading else marked) & ~reading.summed
            skipped = ~rows.priced | reading.totals
            reading = reading.adding(find_sums(rows.keys, eligible, skipped, leading=leading, several=inner))
        # A total of all the accounts, or of a group that nets to nil, proves nothing by its sum.
        nil = marked & ~rows.values.any(axis=1) & ~rows.numbered
        for unproven in (unnamed, nil, unnamed | result, unnamed | worded | result, marked):
            yield Reading(reading.totals | nil | unproven, reading.sums)


def _by_sums(rows: BalanceRows, base: Reading) -> Iterator[Reading]:
    """Readings in which any row that equals the rows above it, or below it, is their total."""
    places = np.arange(len(base.totals))
    for leading, anchored in product((False, True), (True, False)):
        # The label may have misled, so only what is sure stays a total.
        start = Reading(base.totals & (rows.sure | ~rows.named | ~rows.values.any(axis=1)))
        for origin in (start, base) if (start.totals != base.totals).any() else (start,):
            skipped = ~rows.priced | origin.totals
            scan = partial(find_sums, rows.keys, skipped=skipped, leading=leading, anchored=anchored)
            eligible = rows.priced & ~origin.summed
            yield origin.adding(sums := scan(eligible))
            yield origin.adding(scan(eligible, several=set(places[~base.totals].tolist())))
            # An account that equals its neighbours by chance spoils the true sums after it.
            for each in sums[: min(_MOST_RETRIES, _MOST_RETRIED_ROWS // len(places))]:
                yield origin.adding(scan(eligible & (places != each.at)))
