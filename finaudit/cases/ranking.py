"""Case states for the ranking, as `finaudit.risk.case_states` asks for them."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Value

from finaudit.accounts.models import User
from finaudit.cases.models import Case, Dismissal, State
from finaudit.query_hints import looked_up
from finaudit.risk.case_states import CaseMark

CHOICES = [
    ("", "Not dismissed"),
    ("none", "No case"),
    ("any", "Any case"),
    *State.choices,
    ("dismissed", "Dismissed"),
]


def by_case(scores: QuerySet[Any], user: User, choice: str) -> QuerySet[Any]:
    """With no choice, everything but the dismissed. A case that the user cannot see counts for nothing."""
    cases, standing = Case.objects.current_for(user), Dismissal.objects.standing()
    dismissed = Q(entity__in=standing.values("entity"))
    if choice == "dismissed":
        return scores.filter(dismissed)
    if choice == "none":
        return scores.exclude(dismissed | Q(entity__in=cases.values("entity")))
    if choice:
        chosen = cases if choice == "any" else cases.filter(state=choice)
        return scores.filter(entity__in=looked_up(chosen.values("entity")))
    # Each dismissal looks for its case. Listing every case instead would cost as much as the page.
    hidden = standing.filter(~Exists(cases.filter(entity=OuterRef("entity"))))
    return scores.exclude(entity__in=hidden.values("entity"))


def marks(user: User, entities: Iterable[int] | QuerySet[Any]) -> dict[int, CaseMark]:
    """For each entity, the current case that the user can see, or its dismissal."""
    cases = Case.objects.current_for(user).filter(entity__in=entities).values_list("entity", "id", "state")
    dismissals = Dismissal.objects.visible_to(user).standing().filter(entity__in=entities).order_by()
    rows = cases.union(dismissals.values_list("entity", "id", Value("dismissed")), all=True)
    weight = {"dismissed": 0, "closed": 1}
    last_wins = sorted(rows, key=lambda row: (weight.get(row[2], 2), row[1]))
    return {entity: CaseMark(pk, state) for entity, pk, state in last_wins}


def dismissed_in(portfolio_id: int) -> list[int]:
    return list(Dismissal.objects.standing().filter(portfolio=portfolio_id).values_list("entity", flat=True))
