"""The areas of a client's books, and opening a case for each."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from finaudit.accounts.access import acting_user
from finaudit.audits.planning import areas_of
from finaudit.audits.services.areas import open_areas
from finaudit.audits.views.access import audit_page, get_audit
from finaudit.cases.forms import day
from finaudit.cases.guard import people_of
from finaudit.cases.models import Engagement
from finaudit.errors import UserError
from finaudit.portfolios.access import role_for_method
from finaudit.portfolios.models import Role
from scoring.results.words import counted


class AreasForm(forms.Form):
    due_date = day("Due date")

    def __init__(self, request: HttpRequest, engagement: Engagement) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        people = people_of(engagement, Role.AUDITOR)
        self.fields["assignee"] = forms.ModelChoiceField(people, required=False, empty_label="Nobody yet")


@require_http_methods(["GET", "POST"])
def areas(request: HttpRequest, engagement_id: int) -> HttpResponse:
    audit = get_audit(request, engagement_id, role_for_method(request, Role.AUDITOR))
    form, picked = AreasForm(request, audit.engagement), request.POST.getlist("areas")
    if form.is_valid():
        try:
            cases = open_areas(user=acting_user(request), audit=audit, areas=picked, **form.cleaned_data)
        except UserError as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, f"Opened {counted(len(cases), 'case')}.")
            return redirect(request.path)
    rows = areas_of(audit)
    if not form.is_bound:
        picked = [row.area for row in rows if row.reasons and not row.cases]
    return audit_page(request, "audits/areas.html", audit, areas=rows, form=form, picked=picked)
