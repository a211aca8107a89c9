"""The firm's lists of procedures, under Administration."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from finaudit.accounts.access import acting_user
from finaudit.accounts.services import require_administrator
from finaudit.cases.finding_forms import ProcedureListForm
from finaudit.cases.models import Assertion
from finaudit.cases.services.changes import Stale
from finaudit.cases.services.procedure_lists import set_procedure_list
from finaudit.cases.suggestions import lists_in_force
from finaudit.cases.views.pages import posted
from finaudit.errors import UserError


def procedure_lists(request: HttpRequest) -> HttpResponse:
    user, lists = acting_user(request), lists_in_force()
    require_administrator(user)
    if (chosen := lists.get(request.GET.get("area", ""))) is None:
        raise Http404
    text = "\n".join(
        f"{Assertion(step.assertion).label}: {step.text}" if step.assertion else step.text
        for step in chosen.steps
    )
    form = ProcedureListForm(*posted(request), initial={"steps": text, "version": chosen.version})
    theirs = ""
    if form.is_valid():
        try:
            set_procedure_list(user=user, area=chosen.area, **form.cleaned_data)
        except UserError as error:
            form.add_error(None, str(error))
            if isinstance(error, Stale):
                form.data, theirs = request.POST.dict() | {"version": chosen.version}, text
        else:
            messages.success(request, "Saved. New cases start from this list.")
            return redirect(request.get_full_path())
    context = {"lists": lists.values(), "chosen": chosen, "form": form, "theirs": theirs}
    return render(request, "cases/procedure_lists.html", context, status=400 if form.is_bound else 200)
