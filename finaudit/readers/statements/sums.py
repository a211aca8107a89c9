"""Which lines of a statement are totals, and of what. The arithmetic decides; a label only lowers the bar."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

_MOST_PARTS, _MOST_SIGNED, _MOST_IN_ANY_ORDER, _MOST_COLUMNS = 400, 60, 6, 12
_MOST_LINES = 1000  # In a longer list, only the lines that read like totals are tried.
# How likely a fit may be to come about by chance: for any line, and for one that is labelled as a total.
_BY_CHANCE, _BY_CHANCE_IF_LABELLED = 0.002, 0.3


@dataclass(frozen=True)
class Sum:
    """The lines that a total adds or deducts. `first` is the first line that it covers, at any depth."""

    parts: tuple[int, ...]
    signs: tuple[int, ...]
    first: int

    def of(self, values: np.ndarray) -> np.ndarray:
        return np.array(self.signs) @ np.nan_to_num(values[list(self.parts)])


def last_digit(values: np.ndarray) -> np.ndarray:
    """For each column, the largest power of ten that all its amounts are multiples of."""
    known, digit = np.nan_to_num(values), np.full(values.shape[1], 0.001)
    for step in 10.0 ** np.arange(-2, 7):
        digit[(np.abs(known - np.round(known / step) * step) < 1e-5).all(axis=0)] = step
    return digit


def allowance(stated: np.ndarray, digit: np.ndarray, terms: np.ndarray | int) -> np.ndarray:
    """By how much a sum of rounded amounts may miss its total."""
    rounding = np.minimum(np.minimum(digit, 1) * np.sqrt(terms + 1), 0.005 * np.abs(stated))
    return rounding + 1e-6 + 1e-12 * np.abs(stated)


def find_totals(values: np.ndarray, counted: Sequence[bool], labelled: Sequence[bool]) -> dict[int, Sum]:
    """Each line that is the sum of those just above it, where an earlier total stands for its own parts.

    Args:
        values: Lines by periods. Blank parts are nil.
        counted: False for headings and remarks.
        labelled: The lines whose label, or lack of one, suggests a total. Such a total may be rounded, or
            wrong in up to half of the periods.
    """
    values = values[:, :: -(-values.shape[1] // _MOST_COLUMNS)]
    known, digit = np.nan_to_num(values), last_digit(values[np.array(counted, bool)])
    totals: dict[int, Sum] = {}
    free: list[int] = []

    def first(line: int) -> int:
        return totals[line].first if line in totals else line

    for line in np.flatnonzero(counted).tolist():
        above = free[: -_MOST_PARTS - 1 : -1]
        if above and known[line].any() and (labelled[line] or len(values) <= _MOST_LINES):
            signs = _fit(values[line], known[above], digit, labelled[line])
            # A section may only restate the total before it. Its last line is then that less the others.
            if -1 in signs and not labelled[line] and not all(counted[above[len(signs) - 1] : line]):
                signs = []
            count = len(signs)
            # Lines that are nil belong to the total below them, unless a heading stands between.
            while 0 < count < len(above) and first(above[count - 1]) == above[count] + 1:
                if known[above[count]].any():
                    break
                count += 1
            if count:
                signs += [signs[-1]] * (count - len(signs))
                totals[line] = Sum(tuple(free[-count:]), tuple(reversed(signs)), first(free[-count]))
                del free[-count:]
        free.append(line)
    return totals


def mark_that_adds_up(readings: Mapping[str, np.ndarray]) -> str | None:
    """The decimal mark under which more totals agree with their lines. Each reading is lines by periods."""
    merits = {}
    for mark, values in readings.items():
        totals = find_totals(values, [True] * len(values), [True] * len(values))
        others = [other for other in readings.values() if other is not values]
        # Only a total that fails under the other mark is evidence, so each is tried under both.
        merits[mark] = sum(
            int((_agrees(values, line, found) & ~_agrees(other, line, found)).sum())
            for line, found in totals.items()
            for other in others
            if len(found.parts) > 1
        )
    (_, least), (best, most) = sorted(merits.items(), key=lambda pair: pair[1])
    return best if most > 3 * least else None


def _agrees(values: np.ndarray, line: int, found: Sum) -> np.ndarray:
    digit = last_digit(values[[line, *found.parts]])
    return np.abs(found.of(values) - values[line]) <= allowance(values[line], digit, len(found.parts))


def _fit(stated: np.ndarray, above: np.ndarray, digit: np.ndarray, labelled: bool) -> list[int]:
    """The signs with which the nearest lines give the total, nearest first; none if nothing fits."""
    given = np.isfinite(stated)
    stated, above, digit = stated[given], above[:, given], digit[given]
    best: tuple[float, list[int]] = (0, [])
    for signs, terms, plain in _readings(len(above), labelled):
        gaps = np.abs(signs @ above[: signs.shape[1]] - stated)
        allowed = allowance(stated, digit, terms[:, None])
        exact = gaps <= 1e-6 + 1e-12 * np.abs(stated)
        fits = gaps <= allowed
        if not len(near := np.flatnonzero(fits.mean(axis=1) >= (0.5 if labelled else 1))):
            continue
        width = np.where(exact, digit, digit + 2 * allowed)[near] / np.maximum(np.abs(stated), digit)
        # A simple reading is one of few, so its fit says more.
        chance = np.where(fits[near], np.minimum(width, 1), 1).prod(axis=1) * (near + 1)
        whole = fits[near].all(axis=1)
        bar = np.where(whole & labelled, np.inf if plain else _BY_CHANCE_IF_LABELLED, _BY_CHANCE)
        bar[~whole] = 0.02 if plain else _BY_CHANCE / 10
        merit = np.where(chance < bar, (fits[near] + 0.01 * exact[near]).mean(axis=1), 0)
        if merit.max() > best[0]:
            row = near[merit.argmax()]
            best = merit.max(), signs[row, : terms[row]].astype(int).tolist()
        if best[0] >= 1:
            break
    return best[1]


def _readings(lines: int, labelled: bool) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
    """Rows of signs with their numbers of terms: plain sums first, then those with deductions."""
    start = 0 if labelled else 1
    yield _plain()[start:lines, :lines], np.arange(start + 1, lines + 1), True
    for signs, terms in _with_deductions() if lines > 1 else ():
        count = int(np.searchsorted(terms, lines, "right"))
        yield signs[:count, :lines], terms[:count], False


@cache
def _plain() -> np.ndarray:
    return np.tri(_MOST_PARTS)


@cache
def _with_deductions() -> list[tuple[np.ndarray, np.ndarray]]:
    """Some lines less all that follow, or a total in brackets; then a few lines with any signs."""
    less = [
        [-1] * deducted + [1] * (terms - deducted)
        for terms in range(2, _MOST_SIGNED + 1)
        for deducted in (*range(terms - 1, max(terms - 5, 0), -1), terms)
    ]
    mixed = [
        [*signs, 1]
        for terms in range(3, _MOST_IN_ANY_ORDER + 1)
        for signs in product((1, -1), repeat=terms - 1)
    ]
    return [
        (
            np.array([row + [0] * (len(rows[-1]) - len(row)) for row in rows], float),
            np.array([*map(len, rows)]),
        )
        for rows in (less, mixed)
    ]
