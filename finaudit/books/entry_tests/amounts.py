"""Tests of the amount: round, just under a limit, split under a limit, far out of line."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from finaudit.books.entry_tests.hits import Hits, LedgerTest, NotRun, Routine
from finaudit.books.journal.grouping import by_day, distinct, distinct_in, group, in_order, sizes, sum_by
from finaudit.books.journal.lines import Lines
from finaudit.books.journal.settings import Setting, Settings, amount, amounts, between
from finaudit.readers.journal.fields import Field

ROUND_UNIT = Setting(
    "round_unit",
    "Round amounts are multiples of",
    amount,
    "100",
    "Amounts under ten times this are left alone.",
)
LIMITS = Setting(
    "approval_limits",
    "Approval limits",
    amounts,
    hint="Separate several with spaces. Without any, customary limits from 1,000 to 1,000,000 are tried.",
)
MARGIN = Setting("limit_margin", "Just under a limit means within (%)", between(1, 50), "5")
SPLIT_DAYS = Setting("split_days", "Days between the parts of a split payment", between(0, 60), "3")
MULTIPLE = Setting("outlier_multiple", "Out of line means times the usual amount", between(2, 10_000), "5")

# How likely each is to be someone's limit, when the real ones are not known.
_CUSTOMARY_LIMITS = {
    **dict.fromkeys((2_500, 5_000, 10_000), 1.0),
    **dict.fromkeys((1_000, 25_000, 50_000, 100_000), 0.4),
    **dict.fromkeys((2_000, 3_000, 7_500, 15_000, 20_000, 250_000, 500_000, 1_000_000), 0.1),
}
_FEWEST_TO_COMPARE = 5
_MOST_PARTS = 20
_SETTLED_EVERY = (1, 2, 3, 6, 12)  # months
# Each customary limit is a guess, and by chance a tenth of all amounts lie within 5% below one of them.
_CLOSE = 0.02
_FEWEST_CROWDED, _CROWDED = 4, 0.4


def _limits(lines: Lines, settings: Settings) -> Iterator[tuple[int, float, str]]:
    """Each limit in minor units, the weight of a hit on it, and its name in a sentence."""
    given = LIMITS.read(settings)
    for limit in given:
        yield lines.minor(limit), 1.0, f"the approval limit of {lines.money(lines.minor(limit))}"
    for whole, weight in ({} if given else _CUSTOMARY_LIMITS).items():
        yield whole * 10**lines.decimals, weight, f"{whole:,}, a customary approval limit"


def _whole(lines: Lines, at: np.ndarray) -> np.ndarray:
    return lines.size[at] % 10**lines.decimals == 0


def _round(lines: Lines, settings: Settings) -> Iterator[Hits]:
    unit = lines.minor(ROUND_UNIT.read(settings))
    large = np.flatnonzero(lines.size >= 10 * unit)
    at = large[lines.size[large] % unit == 0]
    units = np.ones(len(at), "int64")
    for times in (5, 10, 50, 100, 1_000):
        units[lines.size[at] // unit % times == 0] = times
    strength = np.minimum(units, 10)
    yield Hits(at, lambda step: f"The amount is a multiple of {lines.money(step)}.", units * unit, strength)
    nines = large[lines.size[large] // 10**lines.decimals % 1000 == 999]
    # One amount in a thousand does so by chance, and then with any cents.
    nines = nines[(lines.size[nines] // 10 ** (lines.decimals - 1) % 10 == 9) | _whole(lines, nines)]
    yield Hits(nines, lambda _: "The amount ends in 999.")


def _just_under(lines: Lines, settings: Settings) -> Iterator[tuple[np.ndarray, int, float, str]]:
    """The lines just under each limit, and that limit as in `_limits`."""
    limits, share = list(_limits(lines, settings)), 1 - MARGIN.read(settings) / 100
    pool = np.flatnonzero((lines.size >= min(limits)[0] * share) & lines.approvable)
    size = lines.size[pool]
    for limit, weight, name in limits:
        yield pool[(size < limit) & (size >= math.ceil(limit * share))], limit, weight, name


def _under_limit(lines: Lines, settings: Settings) -> Iterator[Hits]:
    guessed = not LIMITS.read(settings)
    for at, limit, weight, name in _just_under(lines, settings):
        short = 1 - lines.size[at] / limit
        # Someone who picks an amount seldom picks odd cents.
        chosen = _whole(lines, at)
        strength = weight * np.where(chosen, 3, 1) / (short + 0.005)
        marked = chosen | ((short <= _CLOSE) & (weight > 0.1)) | (not guessed)
        yield Hits(at[marked], f"The amount is just under {name}.".format, strength=strength[marked])


def _kept_under(lines: Lines, settings: Settings) -> Iterator[Hits]:
    """One price just under a limit is chance. Different amounts that keep stopping there are not."""
    party = lines.line_party
    dealings = np.bincount(party, lines.approvable)
    for at, _, weight, name in _just_under(lines, settings):
        own = party[at]
        count = distinct_in(own, lines.size[at], len(dealings))[own]
        crowded = (own > 0) & (count >= _FEWEST_CROWDED) & (sizes(own) >= _CROWDED * dealings[own])
        say = f"This party has {{:,}} different amounts just under {name}.".format
        yield Hits(at[crowded], say, count[crowded], weight * count[crowded] ** 2)


def _split(lines: Lines, settings: Settings) -> Iterator[Hits]:
    window = SPLIT_DAYS.read(settings)
    limits = list(_limits(lines, settings))
    named = lines.codes(Field.PARTY) > 0
    pool = np.flatnonzero(named & lines.approvable & lines.dated & (lines.size >= min(limits)[0] // 5))
    payee = group(lines.owner[pool], lines.codes(Field.ACCOUNT)[pool], lines.amount[pool] > 0)
    moment = by_day(payee, lines.day[pool])
    order = in_order(moment)
    pool, payee, moment = pool[order], payee[order], moment[order]
    size, entry = lines.size[pool], lines.entry[pool]
    # Parts near the limit are looked for by themselves too, or a busy party's other bills would hide them.
    for (limit, weight, name), (least, least_share) in product(limits, ((0.2, 0.2), (0.75, 0.02))):
        part = np.flatnonzero((size < limit) & (size >= math.ceil(limit * least)))
        paid = np.bincount(payee[part])
        close = np.diff(moment[part], prepend=-window - 1, append=2**62) <= window
        # Most amounts stand alone, and are dropped before any more is worked out.
        chained = np.flatnonzero(close[:-1] | close[1:])
        part, starts = part[chained], np.flatnonzero(~close[chained])
        count, total = np.diff(starts, append=len(part)), np.add.reduceat(size[part], starts)
        # A party that is paid such amounts all year, or by the hundred, is not splitting them.
        share = count / paid[payee[part[starts]]]
        keep = (total >= limit) & (share >= least_share) & (count <= _MOST_PARTS)
        if not LIMITS.read(settings):  # two bills of a week will reach one of so many guessed limits
            at_once = moment[part[starts + count - 1]] == moment[part[starts]]
            keep &= (at_once | (count > 2) | (total >= 1.8 * limit)) & (
                (weight > 0.1) | (total >= 2.25 * limit)
            )
        part, count, total, share = part[np.repeat(keep, count)], count[keep], total[keep], share[keep]
        starts, mean = np.cumsum(count) - count, total / count
        unevenness = np.sqrt(np.add.reduceat((size[part] / np.repeat(mean, count) - 1) ** 2, starts) / count)
        # Three or four parts are the pattern. Two may be chance, and a dozen are a batch of bills.
        parts = np.minimum(count - 1, 2) / np.maximum(count / 5, 1) ** 2
        strength = weight * np.sqrt(share) * (mean / limit) ** 2 * parts / (unevenness + 0.1)
        # The lines of one entry are one payment.
        several = np.maximum.reduceat(entry[part], starts) > np.minimum.reduceat(entry[part], starts)
        part, count = part[np.repeat(several, count)], count[several]

        def say(together: int, name: str = name) -> str:
            return f"One of several amounts within days, each under {name}: {lines.money(together)} together."

        yield Hits(pool[part], say, np.repeat(total[several], count), np.repeat(strength[several], count))


def _beyond_their_kind(lines: Lines, at: np.ndarray) -> np.ndarray:
    """Whether each line's entry has accounts that seldom meet, or is twice as large as most on them."""
    shape, level = lines.shape, np.log1p(lines.entry_size)
    count = np.bincount(shape)
    mean = np.bincount(shape, level) / count
    spread = np.sqrt(np.bincount(shape, (level - mean[shape]) ** 2) / count)
    entry = lines.entry[at]
    return (count[shape[entry]] < _FEWEST_TO_COMPARE) | (
        level[entry] >= (mean + spread)[shape[entry]] + np.log(2)
    )


def _settling(lines: Lines, at: np.ndarray) -> np.ndarray:
    """Whether each line clears what smaller ones have left on its account, as a tax return does."""
    account, month = lines.codes(Field.ACCOUNT), lines.entry_month - lines.entry_month.min()
    asked, width = distinct(account[at]), int(month.max()) + 1
    place = np.zeros(account.max() + 1, "int32")
    place[asked] = np.arange(1, len(asked) + 1)
    cell = place[account] * width + lines.of_lines(month)
    running = np.append(0, sum_by(cell, lines.amount).cumsum())
    own = cell[at]
    starts = (np.maximum(own + 1 - months, own - own % width) for months in _SETTLED_EVERY)
    cleared = np.any([running[start] == running[own + 1] for start in starts], axis=0)
    # An amount that goes in and out again clears its account too.
    cleared[cleared] = ~np.isin(lines.same_amount[at[cleared]] ^ 1, lines.same_amount)
    return cleared


def _out_of_line(lines: Lines, settings: Settings) -> Iterator[Hits]:
    multiple = MULTIPLE.read(settings)
    fields = [field for field in (Field.PARTY, Field.ACCOUNT) if lines.has(field)]
    if not fields:
        raise NotRun("There is no column for the party or the account.")
    for field in fields:
        at = np.flatnonzero((lines.size > 0) & (lines.codes(field) > 0))
        codes, size = lines.codes(field)[at], lines.size[at]
        # Those with too few lines of their own are compared with each other.
        codes = np.where(sizes(codes) < _FEWEST_TO_COMPARE, 0, codes)
        count = np.bincount(codes)
        start = np.cumsum(count) - count
        # Positive floats sort as their bits do, so one sort orders the amounts within every group.
        ordered = (
            np.sort((codes.astype("int64") << 32) | size.astype("float32").view("int32"))
            .astype("int32")
            .view("float32")
        )
        last = np.maximum(count - 1, 0)
        # The yardsticks stay below the few largest amounts, so that several outliers cannot hide each other.
        below_few = np.maximum(last - 4, 0.75 * last)
        usual, high, higher = (
            ordered[start + np.minimum(share * last, below_few).astype("int64")] for share in (0.5, 0.9, 0.99)
        )
        least = np.maximum.reduce([multiple * usual, 2 * high, np.append(3 * higher[:1], higher[1:])])
        far = np.flatnonzero(size >= np.where(count >= _FEWEST_TO_COMPARE, least, np.inf)[codes])
        if (
            lines.double_entry
        ):  # tax and bank accounts mix small and large dealings, each usual in its own kind
            far = far[_beyond_their_kind(lines, at[far])]
            if field is Field.ACCOUNT and len(far) and lines.dated.all():
                far = far[~_settling(lines, at[far])]
        at, codes, size = at[far], codes[far], size[far]
        usual, high, higher = usual[codes], high[codes], higher[codes]
        times, strength = (size / usual).astype("int64"), (size / higher) * np.sqrt(size / high)
        own, pooled = codes > 0, codes == 0
        sentence = f"The amount is {{:,}} times the usual one for this {field.value}."
        yield Hits(at[own], sentence.format, times[own], strength[own])
        sentence = f"The amount is {{:,}} times the usual one for a seldom-used {field.value}."
        yield Hits(at[pooled], sentence.format, times[pooled], strength[pooled] / 100)


TESTS = (
    LedgerTest(
        "round",
        "Round amount",
        "Estimates and invented amounts tend to be round, or to end in 999.",
        _round,
        settings=(ROUND_UNIT,),
        excuses=Routine.FIXED | Routine.ACCRUAL,
    ),
    LedgerTest(
        "under_limit",
        "Just under a limit",
        "The amount stops just short of needing a higher approval.",
        _under_limit,
        settings=(LIMITS, MARGIN),
        excuses=Routine.RECURRING,
        kin="limit",
    ),
    LedgerTest(
        "kept_under",
        "Kept under a limit",
        "One party's amounts differ, yet many of them stop just short of the same limit.",
        _kept_under,
        (Field.PARTY,),
        (LIMITS, MARGIN),
        weight=2,
        habit_from=0.5,
        kin="limit",
        inseparable=True,
    ),
    LedgerTest(
        "split",
        "Split payment",
        "Amounts to one party within days stay under a limit that together they reach.",
        _split,
        needs=(Field.PARTY, Field.DATE),
        settings=(LIMITS, SPLIT_DAYS),
        excuses=Routine.FIXED,
        kin="limit",
    ),
    LedgerTest(
        "out_of_line",
        "Out of line",
        "The amount is far above what is usual for its party or account.",
        _out_of_line,
        settings=(MULTIPLE,),
        weight=1.5,
        excuses=Routine.RECURRING | Routine.ACCRUAL,
    ),
)
