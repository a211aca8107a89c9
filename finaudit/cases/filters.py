"""The filters of the case list. Its exports apply the same ones."""

from typing import Any

from django import forms
from django.db.models import F, OuterRef, Q, Subquery, Sum
from django.db.models.functions import Abs, Coalesce

from finaudit.accounts.models import User
from finaudit.cases.dashboard import AGES, BANDS, aged
from finaudit.cases.models import (
    Case,
    CaseQuerySet,
    Conclusion,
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
NOBODY = "null"


def _choice(choices: Any = (), *, narrow: bool = False) -> forms.ChoiceField:
    """The narrow ones let all filters fit on one row."""
    widget = forms.Select({"style": "max-width:8em"} if narrow else {})
    return forms.ChoiceField(choices=[("", "Any"), *choices], required=False, widget=widget)


class CaseFilter(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        widget=forms.SearchInput({"placeholder": "Entity or number", "size": 14, "data-key": "/"}),
    )
    engagement = _choice()
    state = _choice([("unfinished", "Not closed"), ("overdue", "Overdue"), *State.choices])
    assignee = _choice()
    priority = _choice(Priority.choices)
    band = _choice([band for band in BANDS.items() if band[0]])
    conclusion = _choice(Conclusion.choices)
    age = _choice([age[:2] for age in AGES], narrow=True)
    tag = forms.CharField(required=False, widget=forms.TextInput({"size": 6}))

    def __init__(self, data: Any, *, user: User, portfolio: Portfolio) -> None:
        super().__init__(data)
        self.portfolio = portfolio
        self.visible = Case.objects.visible_to(user).filter(engagement__portfolio=portfolio)
        engagements = [(each.pk, str(each)) for each in portfolio.engagements.visible_to(user)]
        members = [(each.pk, str(each)) for each in User.objects.filter(memberships__portfolio=portfolio)]
        self.fields["engagement"] = _choice(engagements, narrow=True)
        self.fields["assignee"] = _choice([(NOBODY, "Nobody"), *members], narrow=True)

    def _narrowed(self, cases: CaseQuerySet, name: str, value: str) -> CaseQuerySet:
        match name, value:
            case "q", _ if value.isdecimal() and len(value) < 10:  # Part of a key would match far too much.
                keyed = self.portfolio.entities.filter(key=value)
                return cases.filter(
                    Q(number=int(value)) | Q(entity__in=keyed) | Q(entity_name__contains=value)
                )
            case "q", _:
                return cases.filter(folded__contains=fold(value))
            case "state", "overdue":
                return cases.overdue()
            case "state", "unfinished":
                return cases.unfinished()
            case "assignee", _ if value == NOBODY:
                return cases.filter(assignee=None)
            case "age", _:
                return cases.filter(aged(value))
            case "tag", _:
                return cases.filter(pk__in=Tag.objects.filter(name=value.lower()).values("case"))
        return cases.filter(**{name: value})

    def cases(self) -> CaseQuerySet:
        """Filtered and sorted. A filter that cannot be read matches nothing, rather than everything."""
        sort = self.data.get("sort", "")
        columns = [F(name) for name in SORTS.get(sort.removeprefix("-"), [])]
        order = [c.desc(nulls_last=True) if sort.startswith("-") else c.asc(nulls_last=True) for c in columns]
        own = Misstatement.objects.filter(case=OuterRef("pk")).order_by().values("case")
        gross = Subquery(own.annotate(gross=Sum(Abs("amount"))).values("gross"))
        cases = self.visible if self.is_valid() else self.visible.none()
        for name, value in self.cleaned_data.items():
            cases = self._narrowed(cases, name, value) if value else cases
        return cases.alias(size=Coalesce(gross + Abs("amount"), gross, "amount")).order_by(*order, "-pk")
