"""What each column of amounts holds. Headings propose, and the sums between the columns decide."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np

from finaudit.readers.headings import called, mentions
from finaudit.readers.names import quoted
from finaudit.readers.sides import (
    CREDIT,
    DEBIT,
    FOREIGN,
    OWN_CURRENCY,
    credits_positive,
    holds_sides,
    side_of,
)
from finaudit.readers.table import Table
from finaudit.readers.trial_balance.dating import title_is_later
from finaudit.readers.trial_balance.fields import AmountColumn, AmountSide, Field, Holds, TrialBalanceMapping
from finaudit.readers.values.currencies import CURRENCY
from finaudit.readers.values.numbers import scan
from finaudit.readers.values.periods import heads_period

PLAIN = 2
"""The rank of a bare "Debit" and "Credit"."""
_NO_AMOUNT = (
    r"no|nr|number|code|id|level|notes?|ref|rate|line|row|page|^(cost )?(cent(re|er)|dept|department)$"
)
# The first that fits counts. Of several closing balances, the highest rank is the trial balance's own.
_WORDS = (
    (Holds.UNUSED, 1, r"budget\w*|forecast|plan|variance|var|diff\w*|percent\w*|pct|qty|quantity"),
    (
        Holds.OPENING,
        1,
        r"open\w*|beginning|begin|start\w*|brought|b ?fw?d?|(?<!carried )forward|anfang\w*|eb"
        r"|eroffnung\w*|\w*vortrag|ini[ct]ial|ouverture|nouveaux?",
    ),
    (Holds.PRIOR, 1, r"(prior|previous|prev|last) (year|yr|fy)|py|ly|comparative|vorjahr\w*|n 1|^prior$"),
    (Holds.CLOSING, 1, r"unadjusted|draft|preliminary|per client|prior|previous"),
    (Holds.CLOSING, 5, r"adjusted|final|audited"),
    (Holds.MOVEMENT, 1, r"movements?|changes?|activity|transactions?|mouvements?|movimientos?|umsatz"),
    (Holds.CLOSING, 4, r"closing|ending|end|ytd|year to date|(current|this) (year|yr)|cy|endsaldo|carried"),
    (Holds.MOVEMENT, 1, r"^(current |this )?(period|month)( amount)?$|mtd"),
    (Holds.CLOSING, 3, r"balance|bal|saldo|solde|total|^(net|amount|value|net amount|betrag|current)$"),
)
_FILLER = re.compile(
    rf"(?i)(?<![^\W\d])(?:{DEBIT}|{CREDIT}|closing|ending|balances?|bal|saldo|solde|amount|net|ytd"
    rf"|year to date|final|adjusted|as (?:at|of)|at|per|in|{CURRENCY})(?![^\W\d])\.?"
    r"|[£$€]|['’]000s?|\b000s?\b|[()]"
)


@dataclass(frozen=True, eq=False)
class Series:
    """One set of amounts: a signed column, or a column of debits with its credits.

    Attributes:
        rank: 0 where the heading says nothing known.
        net: Only for comparing one set with another.
        explained: False where neither heading nor sums show that it may be left unused.
    """

    holds: Holds
    rank: float
    period: str = ""
    sides: dict[str, AmountSide] = field(default_factory=dict)
    net: np.ndarray = field(default_factory=lambda: np.zeros(0))
    explained: bool = True

    @property
    def title(self) -> str:
        return " and ".join(map(quoted, self.sides))


def amounts_of(found: Sequence[Series]) -> dict[str, AmountColumn]:
    return {
        name: AmountColumn(each.holds.value, side.value, each.period * (each.holds == Holds.CLOSING))
        for each in found
        for name, side in each.sides.items()
    }


def heading_says(heading: str) -> Series:
    sign, rest = side_of(heading)
    bare = " ".join(_FILLER.sub(" ", heading[:200]).split()).strip(" ,:-–")
    holds, rank = next(((holds, rank) for holds, rank, words in _WORDS if mentions(rest, words)), (None, 0))
    if "%" in heading or called(heading, FOREIGN):
        return Series(Holds.UNUSED, 1)
    if holds and holds != Holds.CLOSING:
        return Series(holds, rank)
    if period := next(filter(heads_period, (heading.strip(), bare)), ""):
        return Series(Holds.CLOSING, 4, period)
    own = mentions(rest, OWN_CURRENCY) / 2
    if holds or (sign and (own or not bare)):
        return Series(Holds.CLOSING, (rank or PLAIN) + own)
    return Series(Holds.UNUSED, 0, explained=False)


def amount_series(
    table: Table, headings: Mapping[str, str], columns: Mapping[Field, str], mapping: TrialBalanceMapping
) -> list[Series]:
    """Every set of amounts, with what it holds. Asks nothing."""
    grouped: dict[tuple[str, int], dict[str, AmountSide]] = defaultdict(dict)
    seen: Counter[tuple[str, int]] = Counter()
    values = {}
    for name, heading in headings.items():
        if name in columns.values() or holds_sides(table[name]):
            continue
        (sign, rest), numbers = side_of(heading), scan(table[name], mapping.decimal)
        numeric = np.isfinite(numbers.values).sum() - numbers.stray.sum()
        if sign or (numeric + bool(heading_says(heading).rank) > 0 and not mentions(heading, _NO_AMOUNT)):
            seen[rest, sign] += 1  # A second "Debit" belongs with the second "Credit".
            side = AmountSide.SIGNED if not sign else AmountSide.DEBIT if sign > 0 else AmountSide.CREDIT
            grouped[(rest, seen[rest, sign]) if sign else (name, 0)][name] = side
            amounts = np.nan_to_num(numbers.values)
            values[name] = -credits_positive(amounts) if sign < 0 else amounts
    found = [
        replace(
            heading_says(headings[next(iter(sides))]), sides=sides, net=np.sum([values[n] for n in sides], 0)
        )
        for sides in grouped.values()
    ]
    if not any(each.holds == Holds.CLOSING for each in found):
        # Whatever it is called, a column that nets to nil, or stands alone, holds the balances.
        unknown = [each for each in found if not each.rank and each.net.any()]
        for each in [e for e in unknown if abs(e.net.sum()) < 0.005 or len(found) == 1][:1]:
            found[found.index(each)] = replace(each, holds=Holds.CLOSING, explained=True)
    return _one_closing(found, title_is_later([e.period for e in found if e.period], table, mapping))


def _one_closing(found: list[Series], later: bool) -> list[Series]:
    """Leave one closing balance for each period, and tell from the sums what the other columns are.

    Args:
        later: The file's own date is after all headings' dates, so undated balances are this year's.
    """
    closing = [each for each in found if each.holds == Holds.CLOSING]
    dated, undated = [e for e in closing if e.period], [e for e in closing if not e.period]
    changes = _repeats([each for each in found if each.period or each.holds in (Holds.OPENING, Holds.PRIOR)])
    opening = sum(each.net for each in found if each.holds == Holds.OPENING and each not in changes)
    if first := max(undated, key=lambda each: (each.net.any(), each.rank), default=None):
        # A pair that gives the same balances gives their sides too.
        best = next(
            (e for e in undated if len(e.sides) > len(first.sides) and _same(e.net, first.net)), first
        )
        starts = [each for each in found if each.holds in (Holds.OPENING, Holds.PRIOR)]
        ends = [*((start, end) for start in starts for end in dated), *permutations(dated[:4], 2)]
        if later:
            changes[best] = replace(best, rank=first.rank)
        elif len(dated) > 1 and _same(best.net, opening + sum(each.net for each in dated)):
            changes |= {each: replace(each, holds=Holds.MOVEMENT) for each in dated}
        elif any(_same(best.net, end.net - start.net) for start, end in ends):
            changes[best] = replace(best, holds=Holds.MOVEMENT)
        elif best.rank < 4 and any(_same(best.net, each.net) for each in dated):
            changes[best] = replace(best, holds=Holds.UNUSED)
        else:
            changes[best] = replace(best, rank=first.rank)
        for each in (each for each in undated if each is not best):
            same = _same(each.net, best.net) or not each.net.any()
            moves = PLAIN <= each.rank < int(first.rank) and len(each.sides) > 1 and not same
            holds = Holds.MOVEMENT if moves else Holds.UNUSED
            changes[each] = replace(each, holds=holds, explained=same or each.rank < first.rank)
    result = [changes.get(each, each) for each in found]
    # Departments add up to their total, and a draft with its adjustments to the final balance.
    rest = sum(each.net for each in result if not each.explained)
    bases = [0, opening, *(each.net for each in closing if each.rank < first.rank)] if first else [0]
    if any(_same(e.net, rest + base) for e in result if e.holds == Holds.CLOSING for base in bases):
        return [replace(each, explained=True) for each in result]
    return result


def _repeats(found: list[Series]) -> dict[Series, Series]:
    """Those that claim a date which another already has."""
    first: dict[tuple[Holds, str], Series] = {}
    return {
        each: replace(each, holds=Holds.UNUSED, explained=_same(each.net, kept.net))
        for each in sorted(found, key=lambda each: -len(each.sides))
        if (kept := first.setdefault((each.holds, each.period), each)) is not each
    }


def _same(one: np.ndarray, other: np.ndarray | float) -> bool:
    """Whatever their signs, and but for one row among many, such as the total."""
    used = (one != 0) | (other != 0)
    differing = (np.abs(np.abs(one) - np.abs(other)) >= 0.005).sum()
    return bool(used.any() and (not differing or (differing == 1 and used.sum() > 9)))
