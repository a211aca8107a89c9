"""Tests for lines that were recorded more than once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.books.entry_tests.hits import Hits, LedgerTest, NotRun, Routine, Together
from finaudit.books.journal.grouping import by_day, distinct_in, group, in_order, mix, repeated, sizes
from finaudit.books.journal.lines import Lines
from finaudit.books.journal.settings import Setting, Settings, between
from finaudit.readers.cells import to_mask
from finaudit.readers.journal.fields import Field
from scoring.results.words import counted

NEAR_DAYS = Setting("near_days", "Days between near-duplicates", between(0, 366), "14")

# What is left of "INV-00123/A", "inv123" and "123 COPY" is the same.
_AROUND_THE_NUMBER = r"^[^1-9]+|[-/ ._#]\d$|\D+"
_A_PRICE_FROM = 5
_REPEATED_ON = 3


@dataclass(frozen=True)
class _Pairs:
    """Lines of different entries that agree and follow each other in time. `among` lines agree in all."""

    lines: Lines
    earlier: np.ndarray
    later: np.ndarray
    among: np.ndarray

    @classmethod
    def agreeing(cls, lines: Lines, at: np.ndarray, *on: np.ndarray, within_entries: bool = False) -> Self:
        # A bill and its payment share a party, reference and amount. Accounts, or else sources, part them.
        groups = group(*on, *([] if lines.has(Field.ACCOUNT) else [lines.codes(Field.SOURCE)[at]]))
        count = np.bincount(groups)
        again = (count > 1)[groups]
        at, groups = at[again], groups[again]
        order = in_order(by_day(groups, lines.day[at]))
        at, groups = at[order], groups[order]
        entry = lines.entry[at]
        paired = np.flatnonzero((groups[1:] == groups[:-1]) & ((entry[1:] != entry[:-1]) != within_entries))
        return cls(lines, at[paired], at[paired + 1], count[groups[paired]])

    def gap(self, values: np.ndarray) -> np.ndarray:
        return np.abs(values[self.later] - values[self.earlier])

    def hits(
        self, keep: np.ndarray, strength: np.ndarray | float, sentence: str, excuses: Routine = Routine.NONE
    ) -> Hits:
        """Both lines of each kept pair. The repeat is the one to recover, so it counts for more."""
        weight = (strength / (self.among - 1) / (1 + self.gap(self.lines.day) / 60))[keep]
        earlier, later = self.earlier[keep], self.later[keep]
        # One repeat among a thousand lines stands out more than one among three.
        owner = self.lines.owner[later]
        weight *= np.sqrt((self.lines.owner_lines[owner] + 10) / (sizes(owner) + 1))
        rows = self.lines.row[np.concatenate([earlier, later])]
        return Hits(
            np.concatenate([later, earlier]), sentence.format, rows, np.append(weight, weight / 2), excuses
        )


def _repeated_amounts(lines: Lines) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lines whose party and account have that amount again; and for every line, its group and whether
    more than one of these stands unreversed.
    """
    if not any(map(lines.has, (Field.PARTY, Field.ACCOUNT, Field.REFERENCE))):
        raise NotRun("There is no column for the party, the account or the reference.")
    same = lines.same_amount
    counts = np.bincount(same, minlength=(same.max() | 1) + 1).astype("int32").reshape(-1, 2)
    again, standing = (counts > 1).ravel(), (counts - counts[:, ::-1] > 1).ravel()
    return np.flatnonzero(again[same] & (lines.size > 0)), same, standing[same]


def _weight(standing: np.ndarray) -> np.ndarray:
    """A repeat that was also reversed weighs little, because that is how a correction looks."""
    return np.where(standing, 1, 0.02)


def _documents(lines: Lines) -> np.ndarray:
    """Each line's reference, but 0 for one that names no document: a till's, a statement's or a month's."""
    reference = lines.codes(Field.REFERENCE)
    if not lines.double_entry:
        return reference
    entries = np.bincount(reference[lines.head], minlength=reference.max() + 1)
    return np.where(entries[reference] >= 2 * _A_PRICE_FROM, 0, reference)


def _prices(lines: Lines, at: np.ndarray, same: np.ndarray) -> np.ndarray:
    """Whether each line's amount is charged so often that two on one day are to be expected."""
    count = same.max() + 1
    twice = at[repeated(group(same[at], lines.day[at]))]
    on_days, twice_on = (distinct_in(same[some], lines.day[some], count) for some in (at, twice))
    busy = on_days >= max(_A_PRICE_FROM, np.ptp(lines.day[lines.dated]) / 20)
    return (busy | (twice_on >= _REPEATED_ON))[same[at]]


def _duplicates(lines: Lines, settings: Settings) -> Iterator[Hits]:
    at, same, standing = _repeated_amounts(lines)
    reference = _documents(lines)
    # Without a document's number it takes the same entry in the same words, for an amount that is no price.
    bare = reference[at] == 0
    at = np.concatenate([at[~bare], at[bare][~_prices(lines, at[bare], same)]])
    wording = mix(
        lines.signature(1)[lines.entry[at]],
        lines.codes(Field.DESCRIPTION)[at],
        lines.codes(Field.REFERENCE)[at],
    )
    pairs = _Pairs.agreeing(
        lines,
        at,
        same[at],
        lines.day[at],
        np.where(reference[at] > 0, reference[at].astype("uint64"), wording),
    )
    fields = (Field.PARTY, Field.ACCOUNT, Field.DATE, Field.REFERENCE)
    shared = ", ".join(field.value for field in fields if lines.has(field))
    strength = _weight(standing[pairs.later]) * np.where(reference[pairs.later] > 0, 1, 0.3)
    yield pairs.hits(pairs.among > 1, strength, f"Same {shared} and amount as row {{}}.")

    # Equal items on one invoice are common. An invoice that stands twice among others in a voucher is not.
    several = np.zeros(len(lines.head), bool)
    several[lines.entry[(reference > 0) & (reference != lines.of_lines(lines.of_entries(reference)))]] = True
    listed = at[several[lines.entry[at]] & (reference[at] > 0) & (lines.codes(Field.PARTY)[at] > 0)]
    pairs = _Pairs.agreeing(
        lines, listed, same[listed], lines.entry[listed], reference[listed], within_entries=True
    )
    yield pairs.hits(
        pairs.among > 1,
        _weight(standing[pairs.later]),
        "Same party, reference and amount as row {} of this entry.",
    )

    length = np.bincount(lines.entry)
    at = at[length[lines.entry[at]] > 1]
    at = at[sizes(group(lines.entry[at], same[at], reference[at])) % 2 == 0]
    doubled = sizes(lines.entry[at]) == length[lines.entry[at]]
    yield Hits(at[doubled], lambda _: "Every line of this entry is in the ledger twice.")


def _near_duplicates(lines: Lines, settings: Settings) -> Iterator[Hits]:
    window = NEAR_DAYS.read(settings)
    at, same, standing = _repeated_amounts(lines)
    reference, references = _documents(lines), lines.coded(Field.REFERENCE)[1]
    like = "Same party" if lines.has(Field.PARTY) else "Same account"

    # A price that is charged again and again says nothing when it comes twice; odd cents say more.
    pairs = _Pairs.agreeing(lines, at, same[at])
    apart = pairs.gap(lines.day)
    close = (apart <= window) & (apart + pairs.gap(reference) > 0) & (pairs.among < _A_PRICE_FROM)
    if lines.double_entry:  # two entries that merely share their tax or their bank line are not alike
        close &= np.equal(*(lines.signature(1)[lines.entry[side]] for side in (pairs.earlier, pairs.later)))
    strength = _weight(standing[pairs.later]) * np.where(lines.size[pairs.later] % 10**lines.decimals, 1, 0.2)
    yield pairs.hits(
        close, strength, f"{like} and amount as row {{}}, within {counted(window, 'day')}.", Routine.RECURRING
    )
    swapped = close & (pairs.gap(reference) > 0)
    typed = (references[reference[side[swapped]]].tolist() for side in (pairs.earlier, pairs.later))
    swapped[swapped] = list(map(_swapped, *typed))
    yield pairs.hits(swapped, 5 * strength, f"{like} and amount as row {{}}, with nearly the same reference.")

    at = at[reference[at] > 0]
    pairs = _Pairs.agreeing(lines, at, same[at], _stems(references, reference[at]))
    strength, alike = _weight(standing[pairs.later]), pairs.gap(reference) > 0
    redated = ~alike & (pairs.gap(lines.day) > 0)
    yield pairs.hits(
        redated,
        20 * strength,
        f"{like}, reference and amount as row {{}}, on another date.",
        Routine.FIXED | Routine.ACCRUAL,
    )
    yield pairs.hits(
        alike, 5 * strength, f"{like} and amount as row {{}}, with nearly the same reference.", Routine.FIXED
    )

    at = np.flatnonzero((reference > 0) & (lines.amount != 0) & repeated(reference))
    document = reference[at], lines.codes(Field.ACCOUNT)[at]
    pairs = _Pairs.agreeing(lines, at, *document, lines.amount[at])
    moved = (pairs.gap(lines.owner) > 0) & (pairs.gap(lines.day) <= window)
    yield pairs.hits(
        moved, _weight(standing[pairs.later]), "Same reference and amount as row {}, for another party."
    )

    pairs = _Pairs.agreeing(lines, at, *document, lines.owner[at])
    gap, size = pairs.gap(lines.amount), lines.size[pairs.later]
    slip = _transposed(gap, size)
    figures = (map(str, lines.size[side[slip]].tolist()) for side in (pairs.earlier, pairs.later))
    slip[slip] = list(map(_swapped, *figures))
    slip |= (gap > 0) & (gap <= size // 50)
    yield pairs.hits(
        slip, 10, f"{like} and reference as row {{}}, with nearly the same amount.", Routine.RECURRING
    )


def _stems(references: pd.Index, codes: np.ndarray) -> np.ndarray:
    """Equal for references with the same number in them. One without a number is like no other."""
    text = pa.array(references).take(codes)
    worded = pc.invert(pc.ascii_is_decimal(text))  # The others are spared the search.
    bare = pc.replace_substring_regex(text.filter(worded), _AROUND_THE_NUMBER, "")
    stems = pc.replace_with_mask(pc.ascii_ltrim(text, "0"), worded, bare)
    return np.where(to_mask(pc.equal(stems, "")), -1 - codes, stems.dictionary_encode().indices.to_numpy())


def _swapped(one: str, other: str) -> bool:
    """Whether two references differ only in the order of two neighbouring characters."""
    if len(one) != len(other) or sorted(one) != sorted(other):
        return False
    at = [place for place in range(len(one)) if one[place] != other[place]]
    return at[-1] - at[0] == 1


def _transposed(gap: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Swapping two neighbouring digits changes a number by 9, 18, ... or 81, followed by zeros."""
    return np.isin(gap, np.outer(9 * np.arange(1, 10), 10 ** np.arange(15))) & (gap < size)


TESTS = (
    LedgerTest(
        "duplicate",
        "Duplicate",
        "Another entry has the same party, account, date, reference and amount.",
        _duplicates,
        needs=(Field.DATE,),
        weight=3,
        habit_from=0.25,
        together=Together.AMOUNT,
        kin="duplicate",
        inseparable=True,
    ),
    LedgerTest(
        "near_duplicate",
        "Near-duplicate",
        "Another entry differs only in its date, its reference, its party or a slip in the amount.",
        _near_duplicates,
        needs=(Field.DATE,),
        settings=(NEAR_DAYS,),
        weight=2,
        together=Together.AMOUNT,
        kin="duplicate",
        inseparable=True,
    ),
)
