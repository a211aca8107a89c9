"""The page on which an auditor says what is riskier."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from finaudit.errors import NotPermitted, UserError
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.data.schema import Schema
from finaudit.portfolios.models import Role
from finaudit.risk import services
from finaudit.risk.models import Ranking
from finaudit.risk.own_signs import Subjects
from finaudit.risk.workbench.views.pages import model_page
from scoring.concerns.riskier import MOST_SIGNS, When
from scoring.errors import DataError
from scoring.settings import Method

_BLANK_LINES = 3


class SignForm(forms.Form):
    """A line without a column is no sign."""

    column = forms.CharField(required=False, strip=False)
    when = forms.ChoiceField(
        label="Is riskier when",
        choices=[(when.value, "equal to" if when is When.IS else when.value) for when in When],
    )
    limit = forms.CharField(label="Limit or category", required=False, max_length=200)

    def __init__(self, *args: Any, subjects: Subjects, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.empty_permitted = False
        self.subjects = subjects
        columns = [(name, name) for name in subjects.kinds if name not in subjects.ratios]
        groups = [("Columns", columns), ("Ratios and published scores", list(subjects.ratios.items()))]
        self.fields["column"].widget = forms.Select(choices=[("", "None"), *(g for g in groups if g[1])])

    @property
    def typed(self) -> tuple[str, str, str]:
        return self.cleaned_data["column"], self.cleaned_data["when"], self.cleaned_data["limit"]

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["column"]:
            try:
                self.subjects.sign(*self.typed)
            except (UserError, DataError) as error:
                self.add_error("limit", str(error))


SignForms = forms.formset_factory(SignForm, extra=_BLANK_LINES, max_num=MOST_SIGNS, absolute_max=MOST_SIGNS)


@require_http_methods(["GET", "POST"])
def own_signs(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    current, signs = Ranking.objects.current_of(portfolio), services.active_settings(portfolio).riskier
    subjects = Subjects.of_schema(portfolio.schema if portfolio.version else Schema())
    lines = SignForms(
        request.POST or None, initial=[asdict(sign) for sign in signs], form_kwargs={"subjects": subjects}
    )
    refusal = ""
    if lines.is_valid():
        typed = [line.typed for line in lines if line.cleaned_data["column"]]
        try:
            services.set_own_signs(user=request.user, portfolio=portfolio, typed=typed)
            return redirect("risk:ranking", portfolio.pk)
        except NotPermitted:
            raise
        except UserError as error:
            refusal = str(error)
    return model_page(
        request,
        "signs",
        portfolio,
        lines=lines,
        signs=signs,
        refusal=refusal,
        learns=current and current.run.summary["method"] != Method.CONCERN,
        may_set=portfolio.role >= services.role_to_set_signs(portfolio),
    )
