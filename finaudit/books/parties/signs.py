"""The signs that put a party high on its list. Each is a reason to look, and has innocent explanations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from finaudit.books.journal.lines import day_words, days
from finaudit.books.parties import likeness
from finaudit.readers.parties.fields import Field
from finaudit.readers.parties.reading import PartyList
from scoring.results.words import counted

_STAFF = r"(?i)employee|staff|personnel|mitarbeiter|salari[eé]"
# More parties than this share a detail for a common cause, such as a factor's account or an office block.
_FEW = 4
_QUICK_DAYS, _NEW_DAYS = 14, 365
# What more than this share of the parties have is the firm's habit.
_HABIT = 0.3


@dataclass(frozen=True, eq=False)
class PartySign:
    """`sentences` is indexed by the positions of the parties that show it."""

    name: str
    weight: float | pd.Series
    sentences: pd.Series


@dataclass(frozen=True, eq=False)
class PartyFacts:
    """`payments` are as `cash_moves` gives them. Signs add what they say of the whole list to `notes`."""

    listed: PartyList
    staff: PartyList | None
    payments: pd.DataFrame | None
    notes: list[str]

    @property
    def parties(self) -> pd.DataFrame:
        return self.listed.parties

    @cached_property
    def titles(self) -> pd.Series:
        return _titles(self.parties)

    @cached_property
    def size(self) -> pd.Series:
        """What is at stake with each party, as far as is known."""
        own = [
            self.parties[field].abs() for field in (Field.TURNOVER, Field.BALANCE) if field in self.parties
        ]
        paid = [] if self.payments is None else [self.payments.groupby("party")["amount"].sum()]
        return pd.concat([0 * self.parties["row"], *own, *paid], axis="columns").max(axis="columns")[
            self.parties.index
        ]

    def money(self, minor: pd.Series) -> pd.Series:
        return minor.map(lambda each: f"{self.listed.exact(each):,f}").astype("str")

    def unless_habit(self, hit: pd.Series, among: int, habit: str) -> pd.Series:
        if hit.sum() > max(_FEW, _HABIT * among):
            self.notes.append(
                f"{hit.sum():,} of {counted(among, 'party', 'parties')} {habit}, so none is flagged for it."
            )
            return hit & False
        return hit


def _titles(parties: pd.DataFrame) -> pd.Series:
    return (parties[Field.KEY] + " " + parties[Field.NAME]).str.strip()


_Spelling = Callable[[pd.DataFrame], pd.Series]
# What it is, the fields that give it, how it is compared, and its weight between parties.
_DETAILS: list[tuple[str, set[Field], _Spelling, float]] = [
    ("bank account", {Field.BANK_ACCOUNT, Field.IBAN}, likeness.bank_of, 10),
    ("tax number", {Field.TAX_NUMBER}, lambda parties: likeness.number_of(parties[Field.TAX_NUMBER]), 6),
    ("address", {Field.ADDRESS}, likeness.address_of, 4),
    ("phone number", {Field.PHONE}, lambda parties: likeness.number_of(parties[Field.PHONE]).str[-9:], 3),
]


def _shared(evidence: PartyFacts) -> Iterator[PartySign]:
    parties, staff = evidence.parties, evidence.staff
    employed = parties[Field.KIND].str.contains(_STAFF) if Field.KIND in parties else parties["row"] < 0
    for what, fields, spell, weight in _DETAILS:
        if not fields & {*parties}:
            continue
        values = spell(parties)
        shown = " (" + values.map(likeness.masked).astype("str") + ")" if what == "bank account" else ""
        other, count = _another(values[~employed])
        more = (count - 2).map(lambda rest: f" and {rest:,} more" if rest else "").astype("str")
        said = f"Same {what}" + shown + " as " + other.map(evidence.titles).astype("str") + more + "."
        yield PartySign(
            f"Shared {what}", weight * np.minimum(1, (_FEW / count) ** 2), pd.Series(said)[other.index]
        )
        people = pd.Series(evidence.titles[employed].array, values[employed])
        if staff and fields & {*staff.parties}:
            people = pd.concat([people, pd.Series(_titles(staff.parties).array, spell(staff.parties))])
        person = (
            values[~employed & (values != "")].map(people[~people.index.duplicated()]).dropna().astype("str")
        )
        said = f"Same {what}" + shown + " as " + person + ", who is on the staff."
        yield PartySign(f"Staff {what}", 2 * weight, pd.Series(said)[person.index])


def _another(values: pd.Series) -> tuple[pd.Series, pd.Series]:
    """For each party whose value is shared: another's position, and how many have it."""
    values = values[(values != "") & values.duplicated(keep=False)]
    groups = values.index.to_series().groupby(values)
    first = groups.transform("first")
    return first.where(first != first.index, groups.transform("last")), groups.transform("size")


def _names(evidence: PartyFacts) -> Iterator[PartySign]:
    words = likeness.name_words(evidence.parties[Field.NAME])
    same, count = _another(words.str.split().map(sorted).str.join("").astype("str"))
    near = likeness.near_names(words).drop(same.index, errors="ignore")
    for other, weight in ((same, 5 * np.minimum(1, (_FEW / count) ** 2)), (near, 4)):
        yield PartySign(
            "Similar name",
            weight,
            "The name is all but that of " + other.map(evidence.titles).astype("str") + ".",
        )


def _missing(evidence: PartyFacts) -> Iterator[PartySign]:
    parties = evidence.parties
    for what, fields, _, _ in _DETAILS[:3]:
        if present := [field for field in fields if field in parties]:
            hit = evidence.unless_habit(
                (parties[present] == "").all(axis="columns"), len(parties), f"have no {what}"
            )
            yield PartySign(f"No {what}", 1.5, pd.Series(f"No {what} is recorded.", parties.index[hit]))
    if Field.ADDRESS in parties:
        boxed = likeness.plain(parties[Field.ADDRESS]).str.contains(likeness.POST_BOX)
        hit = evidence.unless_habit(boxed, len(parties), "give a post box")
        yield PartySign("Post box", 2, pd.Series("The address is a post box.", parties.index[hit]))


def _new(evidence: PartyFacts) -> Iterator[PartySign]:
    parties, payments = evidence.parties, evidence.payments
    if Field.CREATED not in parties or parties[Field.CREATED].isna().all():
        return
    created = pd.Series(days(parties[Field.CREATED])).where(parties[Field.CREATED].notna())
    since = "Created on " + created.dropna().map(day_words).astype("str")
    latest = created.max()
    if payments is not None and payments["day"].notna().any():
        latest = payments["day"].max()
        wait = (payments.groupby("party")["day"].min() - created).reindex(parties.index)
        hit = evidence.unless_habit(wait <= _QUICK_DAYS, len(parties), "were paid at once")
        when = wait[hit].map(
            lambda n: f"{counted(int(abs(n)), 'day')} {'later' if n >= 0 else 'before that'}"
        )
        yield PartySign(
            "Quickly paid", 3, since[hit[hit].index] + " and first paid " + when.astype("str") + "."
        )
    large = (latest - created <= _NEW_DAYS) & (evidence.size > evidence.size.quantile(0.75))
    at = parties.index[evidence.unless_habit(large, len(parties), "are new")]
    amounts = evidence.money(evidence.size[at])
    yield PartySign(
        "New and large", 2, since[at] + ", and already among the largest quarter, with " + amounts + "."
    )


def _one_user(evidence: PartyFacts) -> Iterator[PartySign]:
    parties, payments = evidence.parties, evidence.payments
    if payments is None or Field.CREATED_BY not in parties:
        return
    creator = payments["party"].map(parties[Field.CREATED_BY].str.lower())
    own = payments[(payments["poster"] != "") & (payments["poster"].str.lower() == creator)]
    paid = own.groupby("party")["amount"].sum()
    hit = pd.Series(parties.index.isin(paid.index))
    at = parties.index[
        evidence.unless_habit(hit, payments["party"].nunique(), "were created and paid by one user")
    ]
    said = parties[Field.CREATED_BY][at] + " created this party and posted " + evidence.money(paid[at])
    yield PartySign("Created and paid by one user", 4, said + " of its payments.")


def _balances(evidence: PartyFacts) -> Iterator[PartySign]:
    parties, ages = evidence.parties, evidence.listed.ages
    if Field.BALANCE not in parties:
        return
    balance = parties[Field.BALANCE] * evidence.listed.usual_sign
    share = balance / max(balance.clip(0).sum(), 1)
    yield PartySign(
        "Wrong side", 3, "The balance is on the wrong side, by " + evidence.money(-balance[balance < 0]) + "."
    )
    hit = share > max(0.05, 3 / len(parties))
    said = "The balance is " + share[hit].map("{:.0%}".format).astype("str") + " of the list."
    yield PartySign("Concentration", 2, said)
    if (limits := evidence.listed.limits) is not None:
        over = (balance - limits)[balance > limits]
        limit = evidence.money(limits[over.index])
        said = "The balance is " + evidence.money(over) + " over its limit of " + limit + "."
        yield PartySign("Over its limit", 1 + 3 * over / balance[over.index], said)
    if len(ages.columns):
        oldest = ages.iloc[:, -1] * evidence.listed.usual_sign
        part = (oldest / balance)[(balance > 0) & (oldest >= balance / 2)].clip(upper=1)
        said = (
            evidence.money(oldest[part.index])
            + f" of the balance is in the oldest column, “{ages.columns[-1]}”."
        )
        yield PartySign("Old balance", 3 * part, said)


def signs_of(evidence: PartyFacts) -> list[PartySign]:
    found = (
        sign for find in (_shared, _names, _missing, _new, _one_user, _balances) for sign in find(evidence)
    )
    return [sign for sign in found if len(sign.sentences)]
