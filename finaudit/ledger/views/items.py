"""A sample's page: what its items showed, attaching its paper, and withdrawing it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from finaudit.accounts.access import acting_user
from finaudit.cases.forms import ReasonForm
from finaudit.cases.misstatements import recorded_sources
from finaudit.cases.views.pages import form_page, posted
from finaudit.errors import UserError
from finaudit.ledger.misstatements import source_of_sample
from finaudit.ledger.models import Sample
from finaudit.ledger.paper import narrate
from finaudit.ledger.sample_forms import ItemForm
from finaudit.ledger.services import results
from finaudit.ledger.views.access import case_to_attach_to, get_sample, open_cases
from finaudit.portfolios.access import role_for_method
from finaudit.portfolios.models import Role
from finaudit.trail.models import Event
from finaudit.web.paging import numbered_page
from scoring.results.words import counted

ITEMS_ON_A_PAGE = 100


@require_http_methods(["GET", "POST"])
def sample(request: HttpRequest, sample_id: int) -> HttpResponse:
    sample = get_sample(request, sample_id, role_for_method(request, Role.AUDITOR))
    items = list(sample.items.select_related("examiner"))
    page = numbered_page(request, items, ITEMS_ON_A_PAGE)
    forms = [ItemForm(sample, item, request.POST or None) for item in page]
    if request.method == "POST":
        if _save(request, sample, [form for form in forms if form.edited]):
            if "attach" in request.POST:
                _attach(request, sample)
            onwards = page.next if "next" in request.POST else ""
            return redirect(request.path + onwards if onwards else request.get_full_path())
        forms = [form.for_another_try() for form in forms]
    portfolio = sample.engagement.portfolio
    context = {
        "portfolio": portfolio,
        "sample": sample,
        "narrative": narrate(sample, items),
        "page": page,
        "forms": forms,
        "editable": portfolio.can_edit and not (sample.engagement.sealed_at or sample.withdrawn_at),
        "redrawn": Event.objects.about(sample).filter(action="sample.redrawn").order_by("number").last(),
        "cases": open_cases(
            request, sample.engagement_id, sample.drawn_from.entity_id if sample.drawn_from else None
        ),
        "misstatement": recorded_sources(sample.engagement).get(source_of_sample(sample)),
        "has_misstated_amounts": sample.has_amounts and any(item.misstated for item in items),
        "papers": results.papers_in_cases(sample),
    }
    return render(request, "ledger/sample.html", context)


def _save(request: HttpRequest, sample: Sample, forms: list[ItemForm]) -> bool:
    try:
        if faulty := [str(form.item.number) for form in forms if not form.is_valid()]:
            raise UserError(f"Check item {', '.join(faulty)}.")
        showed = {form.item.number: form.showed() for form in forms}
        changed = results.record_items(user=acting_user(request), sample=sample, showed=showed)
    except UserError as refusal:
        messages.error(request, f"Nothing was saved. {refusal}")
        return False
    if changed:
        left = sample.items.filter(audited=None).count()
        rest = f"{counted(left, 'is', 'are')} not examined" if left else "All are examined"
        messages.success(request, f"Saved {counted(len(changed), 'item')}. {rest}.")
    elif not {"attach", "next"} & request.POST.keys():
        messages.info(request, "Nothing was changed.")
    return True


def _attach(request: HttpRequest, sample: Sample) -> None:
    user = acting_user(request)
    try:
        if not sample.drawn_from:
            raise UserError("There is no open case on the entity whose ledger was sampled.")
        case = case_to_attach_to(request, sample.drawn_from)
        results.attach_sample(user=user, sample=sample, case=case)
    except UserError as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, f"The working paper is attached to case {case.number}.")


@require_http_methods(["GET", "POST"])
def withdraw(request: HttpRequest, sample_id: int) -> HttpResponse:
    sample = get_sample(request, sample_id, Role.AUDITOR)

    def save(reason: str) -> HttpResponse:
        return redirect(results.withdraw_sample(user=acting_user(request), sample=sample, reason=reason))

    return form_page(
        request,
        ReasonForm(*posted(request)),
        save,
        about=sample.engagement.portfolio,
        title=f"Withdraw the sample {sample}",
        submit="Withdraw",
        intro="It will support no conclusion, and nothing more can be recorded in it. It stays on record "
        "with your reason and its results so far, so that a reviewer sees every draw. This cannot be undone.",
        back=sample.get_absolute_url(),
    )
