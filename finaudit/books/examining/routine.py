"""Which entries are the ordinary course of bookkeeping. Each test says which of these kinds it excuses."""

import re

import numpy as np
import pyarrow as pa

from finaudit.books.entry_tests.hits import Routine
from finaudit.books.journal.grouping import by_day, distinct_in, firsts, group, repeated, sizes, sum_by
from finaudit.books.journal.lines import Lines, days
from finaudit.books.journal.periods import period_ends
from finaudit.books.journal.settings import Settings
from finaudit.readers.audit_files.stated import CLOSING
from finaudit.readers.cells import matches
from finaudit.readers.journal.fields import Field
from scoring.results.words import counted

_OPENING = (
    r".*(?:opening|b/f(?:wd)?\b|brought forward|beginning balance|[aà].nouveau|ouverture|saldovortr|eb.?wert"
    r"|er(?:ö|oe)ffnung|beginbalans|openingsbalans|ing(?:å|aa?)ende|inngående|apertura|saldo inicial).*"
)
_OPENING_SOURCE = rf"an[ov]?|ran|ob|eb|ib|bf|open|{_OPENING}"
_MANY_ACCOUNTS = 8
_FEWEST_MONTHS, _FEWEST_WEEKS = 4, 12
# A recurring amount lies within this factor of its series' geometric mean.
_STEADY = 2.5
# The mean of its dates as points on a circle: 1 if all fall on one day, and near 0 if they fall on any.
_PUNCTUAL = 0.8
_REVERSED_WITHIN = 45
# A batch holds this many entries, dated over this many days; and batches, this share of their source.
_BATCH_ENTRIES, _BATCH_DAYS, _BATCH_SHARE = 10, 14, 0.2

_NAMES = {
    Routine.OPENING: ("opening entry", "opening entries"),
    Routine.CLOSING: ("closing entry", "closing entries"),
    Routine.RECURRING: ("recurring entry", "recurring entries"),
    Routine.ACCRUAL: ("accrual or its reversal", "accruals and their reversals"),
    Routine.BATCH: ("entry validated in a batch", "entries validated in batches"),
}


def routine_of(lines: Lines, settings: Settings) -> np.ndarray:
    """For each entry, its `Routine` flags."""
    flags = np.zeros(len(lines.entry_size), "uint8")
    if not lines.dated.any():
        return flags
    fixed = _regular(lines, group(lines.entry_party, lines.signature(1)))
    kinds = {Routine.FIXED: fixed, Routine.RECURRING: fixed | _recurring(lines)}
    if lines.has(Field.ENTERED):
        kinds[Routine.BATCH] = _batched(lines)
    if lines.has(Field.ACCOUNT) and (both := lines.both_sides).double_entry:
        ends = period_ends(lines, settings)
        kinds |= {Routine.OPENING: _opening(both, ends), Routine.CLOSING: _closing(both, ends)}
        if lines.stated:  # Only the reader of an audit file can vouch for this mark.
            kinds[Routine.CLOSING] |= _says(lines, Field.SOURCE, f".*{re.escape(CLOSING)}")
        kinds[Routine.ACCRUAL] = _accruals(both)
    for kind, found in kinds.items():
        flags[found] |= kind.value
    return flags * lines.of_entries(lines.dated)


def routine_words(flags: np.ndarray) -> list[str]:
    """What was recognised, for the findings about the books."""
    said = []
    for kind, names in _NAMES.items():
        if count := int(np.count_nonzero(flags & kind.value)):
            said.append(counted(count, *names))
    return (
        [f"Taken as routine, and spared the tests that they would fail anyway: {'; '.join(said)}."]
        if said
        else []
    )


def _says(lines: Lines, field: Field, pattern: str) -> np.ndarray:
    """For each entry, whether its first line's text fits."""
    codes, texts = lines.coded(field)
    return matches(pa.array(texts), pattern)[codes[lines.head]]


def _opening(lines: Lines, ends: np.ndarray) -> np.ndarray:
    """Only on a year's first day or before the books' first dealings: a label elsewhere excuses nothing."""
    day = lines.entry_day
    named = _says(lines, Field.SOURCE, _OPENING_SOURCE)
    dealings = day[~named & lines.dated[lines.head]]
    first = np.isin(day, ends + 1) | (day <= dealings.min(initial=day.max()))
    at = np.flatnonzero(first[lines.entry])
    accounts = distinct_in(lines.entry[at], lines.codes(Field.ACCOUNT)[at], len(day))
    described = np.zeros(len(day), bool)
    codes, texts = lines.coded(Field.DESCRIPTION)
    described[lines.entry[at[matches(pa.array(texts[codes[at]]), _OPENING)]]] = True
    return first & (named | described | ((accounts >= _MANY_ACCOUNTS) & (sizes(lines.shape) <= len(ends))))


def _closing(lines: Lines, ends: np.ndarray) -> np.ndarray:
    """An entry on the year's last day, most of whose lines leave their account at nil for the year."""
    count = np.bincount(lines.entry)
    candidate = np.isin(lines.entry_day, ends) & (count >= 4)
    if not candidate.any():
        return candidate
    account_year = group(lines.codes(Field.ACCOUNT), np.searchsorted(ends, lines.day))
    cleared = (sum_by(account_year, lines.amount) == 0)[account_year] & (lines.size > 0)
    return candidate & (np.bincount(lines.entry, cleared) >= 0.75 * count) & (sizes(lines.shape) <= len(ends))


def _regular(lines: Lines, series: np.ndarray) -> np.ndarray:
    """Entries that are their series' only one of the month or week, and come at about its usual time."""
    regular, count = np.zeros(len(series), bool), np.bincount(series)
    for period, length, fewest in (
        (lines.entry_month, 365.25 / 12, _FEWEST_MONTHS),
        (lines.entry_day // 7, 7, _FEWEST_WEEKS),
    ):
        possible = (count >= fewest) & (count <= 2 * (np.ptp(period) + 1))
        at = np.flatnonzero(possible[series])
        own, angle = (np.cumsum(possible) - 1)[series[at]], 2 * np.pi * lines.entry_day[at] / length
        pull = np.hypot(np.bincount(own, np.cos(angle)), np.bincount(own, np.sin(angle)))
        punctual = (pull >= _PUNCTUAL * count[possible])[own]
        at, own = at[punctual], own[punctual]
        alone = ~repeated(group(own, period[at]))
        regular[at] |= alone & (np.bincount(own, alone)[own] >= np.maximum(fewest, 0.7 * count[series[at]]))
    return regular


def _steady(lines: Lines, series: np.ndarray, among: np.ndarray) -> np.ndarray:
    level = np.log1p(lines.entry_size)
    usual = np.bincount(series, level * among) / np.bincount(series, among).clip(1)
    return among & (level - usual[series] <= np.log(_STEADY))


def _recurring(lines: Lines) -> np.ndarray:
    """The same accounts, party and poster each month, quarter or week, for no more than the usual amount."""
    if not lines.has(Field.ACCOUNT):
        return np.zeros(len(lines.entry_size), bool)
    series = group(lines.shape, lines.entry_party, lines.codes(Field.POSTER)[lines.head])
    return _steady(lines, series, _regular(lines, series))


def _accruals(lines: Lines) -> np.ndarray:
    """Entries that are soon mirrored, and their mirrors, on accounts where that happens month after month."""
    own, mirror, found = lines.signature(1), lines.signature(-1), np.zeros(len(lines.entry_size), bool)
    kinds = group(np.concatenate([own, mirror])).reshape(2, -1)
    at = np.flatnonzero(
        (np.bincount(kinds[0], minlength=kinds.max() + 1)[kinds[1]] > 0) & (lines.entry_size > 0)
    )
    if not len(at):
        return found
    booked, sought = (by_day(kind[at], lines.entry_day[at]) for kind in kinds)
    order = np.argsort(booked)
    place = np.minimum(np.searchsorted(booked[order], sought, "right"), len(at) - 1)
    wait = booked[order][place] - sought
    soon = (wait > 0) & (wait <= _REVERSED_WITHIN)
    accrual, reversal = at[soon], at[order][place][soon]
    # A credit note now and then mirrors an invoice too, but an accrual is reversed as a rule.
    shape, count = lines.shape[accrual], np.bincount(lines.shape)
    months = distinct_in(shape, lines.entry_month[accrual] - lines.entry_month.min(), len(count))
    found[accrual] = ((months >= 3) & (2 * np.bincount(shape, minlength=len(count)) >= count))[shape]
    found = _steady(lines, lines.shape, found)
    found[reversal[found[accrual]]] = True
    return found


def _batched(lines: Lines) -> np.ndarray:
    """Entries validated together with weeks of others. Their date of entry says nothing about them."""
    stamps = lines.frame[Field.ENTERED].iloc[lines.head]
    known = stamps.notna().to_numpy() & lines.dated[lines.head]
    batch = group(np.where(known, days(stamps), -1))
    pairs = firsts(group(batch, lines.entry_day))
    first, last = np.full(batch.max() + 1, 2**40), np.full(batch.max() + 1, -(2**40))
    np.minimum.at(first, batch[pairs], lines.entry_day[pairs])
    np.maximum.at(last, batch[pairs], lines.entry_day[pairs])
    # A busy day with one stray date among its entries is no batch.
    waited = np.bincount(batch, np.where(known, days(stamps), 0) - lines.entry_day >= _BATCH_DAYS // 2)
    count = np.bincount(batch)
    wide = (count >= _BATCH_ENTRIES) & (last - first >= _BATCH_DAYS) & (waited >= 0.4 * count)
    batched = known & wide[batch]
    source = lines.entry_source
    return batched & (np.bincount(source, batched)[source] >= _BATCH_SHARE * lines.source_entries[source])
