"""The filters of the case list. Its exports apply the same ones."""

from typing import Any

import django_filters as filters
from django import forms
from django.db.models import F, OuterRef, Q, Subquery, Sum
from django.db.models.functions import Abs, Coalesce

from finaudit.accounts.models import User
from finaudit.cases.dashboard import AGES, BANDS, aged
from finaudit.cases.models import (
    Case,
    CaseQuerySet,
    Conclusion,
    Engagement,
    Misstatement,
    Priority,
    State,
    Tag,
)
from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.search.searchable_text import fold

SORTS = {
    "number": ["engagement_id", "number"],
    "entity": ["entity_name", "area"],
    "score": ["score"],
    "state": ["state"],
    "priority": ["priority"],
    "assignee": ["assignee__name"],
    "due": ["due_date"],
    "amount": ["size"],
    "updated": ["updated_at"],
}


class CaseFilter(filters.FilterSet):
    q = filters.CharFilter(
        label="Search",
        method="search",
        widget=forms.SearchInput({"placeholder": "Entity or number", "size": 14, "data-key": "/"}),
    )
    engagement = filters.ModelChoiceFilter(
        label="Engagement", queryset=Engagement.objects.none(), empty_label="Any"
    )
    state = filters.ChoiceFilter(
        label="State",
        method="in_state",
        choices=[("unfinished", "Not closed"), ("overdue", "Overdue"), *State.choices],
        empty_label="Any",
    )
    assignee = filters.ModelChoiceFilter(
        label="Assignee", queryset=User.objects.none(), empty_label="Any", null_label="Nobody"
    )
    priority = filters.ChoiceFilter(label="Priority", choices=Priority.choices, empty_label="Any")
    band = filters.ChoiceFilter(label="Band", choices=[b for b in BANDS.items() if b[0]], empty_label="Any")
    conclusion = filters.ChoiceFilter(label="Conclusion", choices=Conclusion.choices, empty_label="Any")
    age = filters.ChoiceFilter(label="Age", method="of_age", choices=[a[:2] for a in AGES], empty_label="Any")
    tag = filters.CharFilter(label="Tag", method="tagged", widget=forms.TextInput({"size": 6}))

    def __init__(self, data: Any, *, user: User, portfolio: Portfolio) -> None:
        super().__init__(data, Case.objects.visible_to(user).filter(engagement__portfolio=portfolio))
        self.portfolio = portfolio
        self.filters["engagement"].queryset = portfolio.engagements.visible_to(user)
        self.filters["assignee"].queryset = User.objects.filter(memberships__portfolio=portfolio)
        for name in ("engagement", "assignee", "age"):  # so that the filters fit on one row
            self.filters[name].extra["widget"] = forms.Select({"style": "max-width:8em"})

    def search(self, cases: CaseQuerySet, _: str, text: str) -> CaseQuerySet:
        if text.isdecimal() and len(text) < 10:  # Part of a key would match far too much.
            keyed = self.portfolio.entities.filter(key=text)
            return cases.filter(Q(number=int(text)) | Q(entity__in=keyed) | Q(entity_name__contains=text))
        return cases.filter(folded__contains=fold(text))

    def in_state(self, cases: CaseQuerySet, _: str, state: str) -> CaseQuerySet:
        if state == "overdue":
            return cases.overdue()
        return cases.unfinished() if state == "unfinished" else cases.filter(state=state)

    def of_age(self, cases: CaseQuerySet, _: str, age: str) -> CaseQuerySet:
        return cases.filter(aged(age))

    def tagged(self, cases: CaseQuerySet, _: str, name: str) -> CaseQuerySet:
        return cases.filter(pk__in=Tag.objects.filter(name=name.lower()).values("case"))

    def cases(self) -> CaseQuerySet:
        """Filtered and sorted. A filter that cannot be read matches nothing, rather than everything."""
        sort = self.data.get("sort", "")
        columns = [F(name) for name in SORTS.get(sort.removeprefix("-"), [])]
        order = [c.desc(nulls_last=True) if sort.startswith("-") else c.asc(nulls_last=True) for c in columns]
        own = Misstatement.objects.filter(case=OuterRef("pk")).order_by().values("case")
        gross = Subquery(own.annotate(gross=Sum(Abs("amount"))).values("gross"))
        cases = self.qs if self.is_valid() else self.queryset.none()
        return cases.alias(size=Coalesce(gross + Abs("amount"), gross, "amount")).order_by(*order, "-pk")
