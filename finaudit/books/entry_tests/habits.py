"""Tests for what the books seldom do: parties, accounts, pairs of accounts, posters and descriptions."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.books.entry_tests.hits import Find, Hits, LedgerTest, NotRun, Routine, Together
from finaudit.books.journal.grouping import distinct, group, sizes
from finaudit.books.journal.lines import Lines
from finaudit.books.journal.settings import Setting, Settings, between, words
from finaudit.readers.cells import matches, to_mask
from finaudit.readers.journal.fields import Field
from scoring.results.words import counted

SELDOM = Setting("seldom", "Seldom means in at most (entries)", between(1, 1000), "3")
SUSPECT_WORDS = Setting(
    "suspect_words",
    "Suspect words",
    words,
    "adjust, adjustment, as instructed, bribe, conceal, correction, cover up, delete, do not, dummy, error, "
    "fake, fix, gift, hide, kickback, misc, miscellaneous, override, per ceo, per cfo, plug, reclass, "
    "suspense, temp, test, to balance, top side, topside, urgent, write off",
)
_SAYS_NOTHING = r"[^\pL\pN]*(?:[a-z0-9]|x+|n/?a|tbd|none)?[^\pL\pN]*"


def _entries_using(lines: Lines, codes: np.ndarray) -> np.ndarray:
    """For each line, the number of entries in which its code occurs."""
    bits = len(lines).bit_length()
    return np.bincount(distinct((codes.astype("int64") << bits) | lines.entry) >> bits)[codes]


def _entries(number: int) -> str:
    return counted(number, "entry", "entries")


def _seldom_parties(lines: Lines, settings: Settings) -> Iterator[Hits]:
    party = lines.codes(Field.PARTY)
    used, named = _entries_using(lines, party), party > 0
    # Most books have many small dealings with strangers, such as refunds.
    large = lines.size > np.quantile(lines.size[named], 0.75)
    at = np.flatnonzero(named & large & (used <= SELDOM.read(settings)))
    yield Hits(
        at, lambda n: f"A large amount for a party that is in only {_entries(n)}.", used[at], 1 / used[at]
    )


def _on_both_sides(find: Find) -> Find:
    """Let a test of accounts see contra accounts too. A hit on one goes to the line that names it."""

    def wrapped(lines: Lines, settings: Settings) -> Iterator[Hits]:
        for hits in find(lines.both_sides, settings):
            yield replace(hits, at=hits.at % len(lines))

    return wrapped


@_on_both_sides
def _seldom_accounts(lines: Lines, settings: Settings) -> Iterator[Hits]:
    account = lines.codes(Field.ACCOUNT)
    used = _entries_using(lines, account)
    at = np.flatnonzero((account > 0) & (used <= SELDOM.read(settings)))
    yield Hits(at, lambda n: f"The account is used in only {_entries(n)}.", used[at], 1 / used[at])
    yield Hits(np.flatnonzero((account == 0) & (lines.size > 0)), lambda _: "The line has no account.")


@_on_both_sides
def _account_pairs(lines: Lines, settings: Settings) -> Iterator[Hits]:
    if not lines.has(Field.ENTRY):
        raise NotRun("There is no column for the entry number, or it is empty.")
    seldom, account = SELDOM.read(settings), lines.codes(Field.ACCOUNT)
    sides = []
    for sign in (1, -1):
        largest = np.zeros(len(lines.entry_size), "int64")
        np.maximum.at(largest, lines.entry, sign * lines.amount)
        at = np.flatnonzero((sign * lines.amount == largest[lines.entry]) & (lines.size > 0))
        side = np.full(len(largest), -1)
        side[lines.entry[at]] = at
        sides.append(side)
    both = (sides[0] >= 0) & (sides[1] >= 0)
    if not both.any():
        raise NotRun("No entry has both a debit and a credit.")
    debit, credit = sides[0][both], sides[1][both]
    together = sizes(group(account[debit], account[credit]))
    apart = np.minimum(sizes(account[debit]), sizes(account[credit]))
    # Seldom-used accounts have a test of their own; here both are familiar and only their meeting is not.
    odd = (together <= seldom) & (apart >= 10 * together)
    names = lines.titles(Field.ACCOUNT)
    strength = np.sqrt(apart[odd]) / together[odd]
    for side, other, verb in ((debit, credit, "debited"), (credit, debit, "credited")):

        def say(code: int, verb: str = verb) -> str:
            return f"This account is seldom {verb} against {names[code] or 'a line with no account'}."

        yield Hits(side[odd], say, account[other[odd]], strength)


def _posters(lines: Lines, settings: Settings) -> Iterator[Hits]:
    seldom = SELDOM.read(settings)
    poster, names = lines.coded(Field.POSTER)
    posted = _entries_using(lines, poster)
    rare = (poster > 0) & (posted <= max(seldom, len(lines.entry_size) // 1000))
    at = np.flatnonzero(rare)
    yield Hits(at, lambda n: f"The poster made only {_entries(n)}.", posted[at], 10 / posted[at])
    yield Hits(np.flatnonzero(poster == 0), lambda _: "No poster is recorded.")
    account = lines.codes(Field.ACCOUNT)
    here = _entries_using(lines, group(poster, account))
    # Unusual only where the poster's share of the whole ledger would lead one to expect many more.
    expected = posted * (_entries_using(lines, account) / len(lines.entry_size))
    at = np.flatnonzero((poster > 0) & ~rare & (here <= seldom) & (expected >= 10 * here))
    yield Hits(at, lambda code: f"{names[code]} seldom posts to this account.", poster[at], 1 / here[at])


def _descriptions(lines: Lines, settings: Settings) -> Iterator[Hits]:
    code, texts = lines.coded(Field.DESCRIPTION)
    described = np.bincount(lines.entry, code > 0)[lines.entry] > 0
    # In books that describe few entries, a missing description says little.
    yield Hits(
        np.flatnonzero(~described),
        lambda _: "The entry has no description.",
        strength=described.mean() + 0.01,
    )
    text = pa.array(texts)
    at = np.flatnonzero((code > 0) & matches(text, _SAYS_NOTHING)[code])
    yield Hits(at, lambda n: f"The description “{texts[n]}” says nothing.", code[at], 2.0)
    if suspect := SUSPECT_WORDS.read(settings):
        either = "|".join(map(re.escape, suspect))
        pattern = rf"(?i)(?:^|\PL)(?P<word>{either})(?:\PL|$)"
        suspicious = to_mask(pc.match_substring_regex(text, pattern))
        said = pc.struct_field(pc.extract_regex(text.filter(suspicious), pattern), "word")
        word, words_used = pd.factorize(said.to_pandas())
        at = np.flatnonzero(suspicious[code])
        word = word[np.cumsum(suspicious)[code[at]] - 1]
        # A word that the books use every day is their jargon.
        yield Hits(at, lambda n: f"The description says “{words_used[n]}”.", word, 5 / np.sqrt(sizes(word)))


TESTS = (
    LedgerTest(
        "seldom_party",
        "One-off party",
        "A large amount goes to or comes from a party that the books hardly know.",
        _seldom_parties,
        (Field.PARTY,),
        (SELDOM,),
    ),
    LedgerTest(
        "seldom_account",
        "Seldom-used account",
        "The account is hardly ever used, or is missing.",
        _seldom_accounts,
        (Field.ACCOUNT,),
        (SELDOM,),
        excuses=Routine.RECURRING,
        innocent=True,
        together=Together.ACCOUNT,
    ),
    LedgerTest(
        "account_pair",
        "Unusual account pair",
        "The entry's main debit and credit are familiar accounts that seldom meet.",
        _account_pairs,
        (Field.ACCOUNT,),
        (SELDOM,),
        excuses=Routine.RECURRING,
        together=Together.ACCOUNT,
    ),
    LedgerTest(
        "poster",
        "Unusual poster",
        "The poster seldom posts at all, seldom posts to this account, or is not recorded.",
        _posters,
        (Field.POSTER,),
        (SELDOM,),
        together=Together.POSTER,
    ),
    LedgerTest(
        "description",
        "Description",
        "The description is missing, says nothing, or uses a suspect word.",
        _descriptions,
        (Field.DESCRIPTION,),
        (SUSPECT_WORDS,),
        excuses=Routine.RECURRING | Routine.ACCRUAL,
    ),
)
