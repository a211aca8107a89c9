"""An engagement's misstatements, summed against its materiality, and the findings that are not yet one."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.urls import reverse

from finaudit.cases.models import AREAS, Assertion, Case, Engagement, Misstatement, MisstatementLine, State
from scoring.results.words import counted

NIL = Decimal("0.00")


class ListedMisstatement(NamedTuple):
    """A misstatement in a list. The amount in a case's conclusion is one too, with no `id` or `kind`."""

    case_id: int
    number: int
    entity_name: str
    area: str
    state: str
    description: str
    assertion: str
    corrected: bool
    amount: Decimal
    overstates: Decimal
    id: int | None = None
    kind: str = ""

    def get_absolute_url(self) -> str:
        return reverse("cases:case", args=[self.case_id])

    @property
    def subject(self) -> str:
        return AREAS.get(self.area, self.entity_name)

    @property
    def assertion_label(self) -> str:
        return str(Assertion(self.assertion).label) if self.assertion else ""

    @property
    def correction(self) -> str:
        draft = "" if self.state == State.CLOSED else " (draft)"
        return ("Corrected" if self.corrected else "Uncorrected") + draft


@dataclass(frozen=True)
class LooseEnd:
    """An exception or a projection that nobody has dealt with."""

    text: str
    url: str


@dataclass(frozen=True)
class Misstatements:
    """Overstatements are positive. `gross` ignores signs, and is what is held against materiality, since
    errors in different accounts do not excuse each other. `unapproved` is the part of it still in draft."""

    materiality: Decimal | None
    found: list[ListedMisstatement]
    loose_ends: list[LooseEnd]

    @property
    def uncorrected(self) -> list[ListedMisstatement]:
        return [each for each in self.found if not each.corrected]

    @property
    def gross(self) -> Decimal:
        return _gross(self.uncorrected)

    @property
    def net(self) -> Decimal:
        return sum((each.overstates for each in self.uncorrected), NIL)

    @property
    def unapproved(self) -> Decimal:
        return _gross(each for each in self.uncorrected if each.state != State.CLOSED)

    @property
    def corrected(self) -> Decimal:
        return _gross(each for each in self.found if each.corrected)

    @property
    def total(self) -> Decimal:
        return _gross(self.found)

    @property
    def share(self) -> float | None:
        return float(self.gross / self.materiality) if self.materiality else None

    @property
    def is_material(self) -> bool:
        return self.materiality is not None and self.gross >= self.materiality

    @property
    def verdict(self) -> str:
        if not self.loose_ends:
            return self._of_the_recorded
        findings = counted(len(self.loose_ends), "exception or projection", "exceptions or projections")
        return f"{self._of_the_recorded} That leaves out {findings} that nobody has dealt with."

    @property
    def _of_the_recorded(self) -> str:
        if not self.gross:
            if self.found:
                return "Every recorded misstatement has been corrected."
            return "No uncorrected misstatement has been recorded."
        if self.share is None:
            return "Materiality is not set, so the uncorrected misstatements cannot be evaluated."
        if self.is_material:
            return f"Uncorrected misstatements reach materiality: they are {self.share:,.1%} of it."
        return f"Uncorrected misstatements are below materiality, at {min(self.share, 0.999):.1%} of it."


_finders: list[Callable[[Engagement], Iterable[LooseEnd]]] = []


def register_loose_ends(finder: Callable[[Engagement], Iterable[LooseEnd]]) -> None:
    """Let a higher app say which of its findings are in no misstatement. See `recorded_sources`."""
    _finders.append(finder)


def recorded_sources(engagement: Engagement) -> dict[str, Misstatement]:
    own = Misstatement.objects.filter(case__engagement=engagement).exclude(source="")
    return {each.source: each for each in own.select_related("case")}


def sum_misstatements(engagement: Engagement) -> Misstatements:
    loose_ends = [each for finder in _finders for each in finder(engagement)]
    return Misstatements(engagement.materiality, found_in([engagement.pk])[engagement.pk], loose_ends)


def found_in(engagements: Iterable[int]) -> dict[int, list[ListedMisstatement]]:
    """By engagement: the uncorrected first, then the largest. SQLite would add them up as floats."""
    ids, of_case = list(engagements), ("engagement", "pk", "number", "entity_name", "area", "state")
    own = ("assertion", "corrected", "amount")
    lone = Case.objects.filter(engagement__in=ids, amount__isnull=False).exclude(amount=0)
    rows: list[Any] = [
        *((*row, row[-1]) for row in lone.values_list(*of_case, "account", *own)),
        *Misstatement.objects.filter(case__engagement__in=ids).values_list(
            *(f"case__{name}" for name in of_case), "description", *own, "overstates", "pk", "kind"
        ),
    ]
    found = defaultdict(list)
    for engagement, *values in rows:
        found[engagement].append(ListedMisstatement(*values))
    for each in found.values():
        each.sort(key=lambda row: (row.corrected, -abs(row.amount), row.number))
    return found


def lines_in(engagement_id: int) -> QuerySet[MisstatementLine]:
    return MisstatementLine.objects.filter(misstatement__case__engagement=engagement_id)


def adjustments(engagement_id: int) -> dict[int, Decimal]:
    """By account id, debits positive: the corrections that the trial balance does not hold yet."""
    due = lines_in(engagement_id).filter(misstatement__corrected=True, misstatement__booked=False)
    sums: dict[int, Decimal] = {}
    for account, amount in due.values_list("account_id", "amount"):
        sums[account] = sums.get(account, NIL) + amount
    return sums


def _gross(found: Iterable[ListedMisstatement]) -> Decimal:
    return sum((abs(each.amount) for each in found), NIL)
