"""An entity's lists, a list's ranking and ageing, and one party."""

from decimal import Decimal
from typing import Any

from django.contrib import messages
from django.db.models import Count, Sum
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.dateparse import parse_date
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from finaudit.accounts.access import acting_user
from finaudit.cases.books import books_of
from finaudit.cases.misstatements import recorded_sources
from finaudit.cases.models import Case
from finaudit.cases.views.pages import form_page, posted
from finaudit.ledger.models import Verdict
from finaudit.ledger.views.access import open_cases
from finaudit.ledger.views.picking import mark_or_attach, picked
from finaudit.parties import exports, findings, services
from finaudit.parties.forms import BalanceSampleForm, MisstatementForm
from finaudit.parties.models import PartyList
from finaudit.portfolios.access import get_entity, require_role, role_for_method
from finaudit.portfolios.models import Role
from finaudit.spreadsheets import CONTENT_TYPES
from finaudit.web.errors import refusals_on
from finaudit.web.paging import keyset_page, numbered_page
from scoring.results.words import counted

_LARGEST = 10


def _get(request: HttpRequest, party_list_id: int, role: Role | None = None) -> PartyList:
    lists = PartyList.objects.visible_to(acting_user(request)).select_related(
        "engagement", "entity__portfolio"
    )
    listed = get_object_or_404(lists, pk=party_list_id)
    portfolio = listed.engagement.portfolio = listed.entity.portfolio
    portfolio.role = require_role(request.user, portfolio, role or role_for_method(request, Role.AUDITOR))
    return listed


def _page(request: HttpRequest, template: str, listed: PartyList, **context: Any) -> HttpResponse:
    editable = listed.entity.portfolio.can_edit and not listed.engagement.sealed_at
    context |= {"listed": listed, "entity": listed.entity, "editable": editable}
    return render(request, f"parties/{template}.html", context)


def _act(request: HttpRequest, listed: PartyList) -> bool:
    user, seen = acting_user(request), picked(request, "party")
    parties = counted(len(seen), "party", "parties")

    def mark(verdict: Verdict, note: str) -> str:
        findings.mark_parties(user=user, listed=listed, seen=seen, verdict=verdict, note=note)
        return f"Marked {parties} as {verdict}."

    def attach(case: Case) -> str:
        findings.attach_parties(user=user, listed=listed, ranks=seen, case=case)
        return parties

    return mark_or_attach(request, listed, mark, attach)


@require_safe
def entity_lists(request: HttpRequest, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    lists = entity.party_lists.visible_to(acting_user(request)).select_related("engagement")
    return render(request, "parties/entity.html", {"entity": entity, "page": numbered_page(request, lists)})


@require_http_methods(["GET", "POST"])
def ranking(request: HttpRequest, party_list_id: int) -> HttpResponseBase:
    listed = _get(request, party_list_id)
    filters = {name: request.GET.get(name, "") for name in ("find", "sign", "mark")}
    if request.method == "POST" and _act(request, listed):
        return redirect(request.get_full_path())
    if (kind := request.GET.get("format", "")) in CONTENT_TYPES:
        return exports.ranking.download(
            request.user, listed.entity.portfolio, kind, list_id=listed.pk, filters=filters
        )
    return _page(
        request,
        "ranking",
        listed,
        page=keyset_page(request, listed.parties.matching(**filters)),
        filters=filters,
        verdicts=Verdict.choices,
        cases=open_cases(request, listed.engagement_id, listed.entity_id),
        picked=picked(request, "party"),
    )


@require_http_methods(["GET", "POST"])
def party(request: HttpRequest, party_list_id: int, rank: int) -> HttpResponse:
    listed = _get(request, party_list_id)
    if request.method == "POST" and _act(request, listed):
        return redirect(request.get_full_path())
    party = get_object_or_404(listed.parties, rank=rank)
    return _page(
        request,
        "party",
        listed,
        party=party,
        following=listed.parties.filter(rank=rank + 1).first(),
        cases=open_cases(request, listed.engagement_id, listed.entity_id),
        attachments=party.attachments.select_related("evidence__case"),
        misstatement=recorded_sources(listed.engagement).get(party.source),
    )


@require_safe
def ageing(request: HttpRequest, party_list_id: int) -> HttpResponse:
    if not (listed := _get(request, party_list_id)).ageing:
        raise Http404
    examined = Count("items__audited")
    return _page(
        request,
        "ageing",
        listed,
        ageing=listed.ageing,
        period_end=parse_date(listed.ageing["period_end"] or ""),
        largest=listed.parties.filter(balance__gt=0).order_by("-balance", "rank")[:_LARGEST],
        samples=listed.samples.annotate(size=Count("items"), examined=examined).order_by("-pk"),
        misstatement=recorded_sources(listed.engagement).get(listed.source),
    )


@require_POST
def again(request: HttpRequest, party_list_id: int) -> HttpResponse:
    return redirect(services.examine_again(user=acting_user(request), listed=_get(request, party_list_id)))


@require_POST
def discard(request: HttpRequest, party_list_id: int) -> HttpResponse:
    services.discard_list(user=acting_user(request), listed=(listed := _get(request, party_list_id)))
    messages.success(request, f"{listed} was discarded.")
    return redirect("parties:entity", listed.entity_id)


@require_http_methods(["GET", "POST"])
def sample(request: HttpRequest, party_list_id: int) -> HttpResponse:
    listed, form, size = (
        _get(request, party_list_id, Role.AUDITOR),
        BalanceSampleForm(request.POST or None),
        None,
    )
    form.offer_materiality(listed.engagement)
    if form.is_valid():
        with refusals_on(form):
            plan, name = form.plan(), form.cleaned_data["name"]
            if "size" not in request.POST:
                return redirect(
                    services.sample_balances(user=acting_user(request), listed=listed, name=name, plan=plan)
                )
            total = services.to_sample(listed).aggregate(total=Sum("balance", default=0))["total"]
            size = plan.for_book_value(float(listed.exact(total))).size
    return _page(request, "plan", listed, form=form, size=size)


@require_http_methods(["GET", "POST"])
def misstatement(request: HttpRequest, party_list_id: int, rank: int | None = None) -> HttpResponse:
    listed = _get(request, party_list_id, Role.AUDITOR)
    books = books_of(Case(engagement=listed.engagement, entity=listed.entity))
    if rank is not None:
        party = get_object_or_404(listed.parties, rank=rank)
        why = party.note or " ".join(sentence for _, sentence in party.reasons)
        initial = {"description": f"{party}: {why}"[:2_000], "amount": abs(party.balance_value or 0) or None}
    elif listed.ageing:
        control = listed.ageing["control"]
        initial = {"description": control["finding"], "amount": abs(Decimal(control["short"] or 0)) or None}
    else:
        raise Http404

    def save(**fields: Any) -> HttpResponse:
        made = findings.make_misstatement(user=acting_user(request), listed=listed, rank=rank, **fields)
        return redirect(made.case.get_absolute_url() + "#misstatements")

    return form_page(
        request,
        MisstatementForm(*posted(request), with_accounts=bool(books), initial=initial),
        save,
        about=listed.engagement,
        title="Record a misstatement",
        intro="It joins the open case in its area, or else the company's. Without either, a case is opened.",
        fields="parties/_misstatement_fields.html",
        accounts=books.offered("") if books else [],
        back=listed.get_absolute_url(),
    )
