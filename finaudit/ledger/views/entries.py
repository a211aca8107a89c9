"""The ranking of a ledger's findings, one entry, and marking or attaching them."""

import re
from dataclasses import asdict
from itertools import chain
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from finaudit.accounts.access import acting_user
from finaudit.cases.misstatements import recorded_sources
from finaudit.cases.models import Case
from finaudit.ledger.lines.answers import Found, lines_at
from finaudit.ledger.lines.line import Line
from finaudit.ledger.lines.query import Query
from finaudit.ledger.listing import Filters, Findings, FlaggedEntries, tested, with_marks
from finaudit.ledger.misstatements import source_of_entry
from finaudit.ledger.models import Ledger, Verdict
from finaudit.ledger.services import exports
from finaudit.ledger.services.entries import TESTED_AGAIN, attach_entries, mark_entries, mark_findings
from finaudit.ledger.views.access import get_ledger, ledger_context, open_cases
from finaudit.ledger.views.picking import mark_or_attach, picked
from finaudit.portfolios.access import role_for_method
from finaudit.portfolios.models import Role
from finaudit.spreadsheets import CONTENT_TYPES
from finaudit.web.paging import Page, numbered_page
from scoring.results.words import counted


def _ledger_for(request: HttpRequest, ledger_id: int) -> Ledger:
    return get_ledger(request, ledger_id, role_for_method(request, Role.AUDITOR))


def _act(request: HttpRequest, ledger: Ledger) -> bool:
    user, filters = acting_user(request), Filters.from_query(request.GET)
    seen, findings = picked(request, "entry"), picked(request, "finding")
    if findings and request.POST.get("run") != str(ledger.run_id):
        messages.error(request, TESTED_AGAIN)
        return False

    def mark(verdict: Verdict, note: str) -> str:
        marking: dict[str, Any] = {"user": user, "ledger": ledger, "verdict": verdict, "note": note}
        done, left = len(seen), 0
        if findings:
            done, left = mark_findings(filters=filters, seen=findings, **marking)
        else:
            mark_entries(seen=seen, **marking)
        kept = f" {counted(left, 'entry keeps its', 'entries keep their')} own mark." if left else ""
        return f"Marked {counted(done, 'entry', 'entries')} as {verdict}.{kept}"

    def attach(case: Case) -> str:
        rows = [*seen, *chain(*FlaggedEntries(ledger, filters).entries_of(findings).values())]
        attach_entries(user=user, ledger=ledger, entry_rows=set(rows), case=case)
        return counted(len(rows), "entry", "entries")

    return mark_or_attach(request, ledger, mark, attach)


def _context(request: HttpRequest, ledger: Ledger, **more: Any) -> dict[str, Any]:
    return ledger_context(
        ledger,
        cases=open_cases(request, ledger.engagement_id, ledger.entity_id),
        picked=picked(request, "entry"),
        **more,
    )


@require_http_methods(["GET", "POST"])
def entries(request: HttpRequest, ledger_id: int) -> HttpResponseBase:
    ledger, filters = _ledger_for(request, ledger_id), Filters.from_query(request.GET)
    if request.method == "POST" and _act(request, ledger):
        return redirect(request.get_full_path())
    if request.GET.get("format") in CONTENT_TYPES:
        asked = {"ledger_id": ledger.pk, "filters": asdict(filters)}
        return exports.entries.download(request.user, ledger.entity.portfolio, request.GET["format"], **asked)
    ranked = FlaggedEntries(ledger, filters)
    listed: Any = ranked if filters.finding else Findings(ranked)
    same_run = request.POST.get("run") == str(ledger.run_id)
    context = _context(
        request,
        ledger,
        page=numbered_page(request, listed),
        finding=next(iter(Findings(ranked).after(0, 1)), None) if filters.finding else None,
        picked_findings=picked(request, "finding") if same_run else {},
        unranked=ranked.unranked_marks(),
        filters=filters,
        verdicts=Verdict.choices,
    )
    return render(request, "ledger/entries.html", context)


@require_http_methods(["GET", "POST"])
def entry(request: HttpRequest, ledger_id: int, row: int) -> HttpResponse:
    """Any line's row leads to its entry."""
    ledger = _ledger_for(request, ledger_id)
    if request.method == "POST" and _act(request, ledger):
        return redirect(request.get_full_path())
    run = tested(ledger)
    if row >= 2**31 or not (found := lines_at(run, [row])):
        raise Http404
    line = with_marks(ledger, found)[0]
    own: Any = Found(run, Query(entry_row=str(line.entry_row)))
    page: Page[Line] = numbered_page(request, own)
    lead, following = None, None
    if line.rank:
        lead, following, *_ = *FlaggedEntries(ledger, Filters()).after(line.rank - 1, 2), None
    named = {
        int(number)
        for each in page
        for number in re.findall(r"\b(?:as|in|Reverses) row (\d{1,9})\b", each.reasons)
    }
    context = _context(
        request,
        ledger,
        line=line,
        lead=lead,
        page=page,
        named=lines_at(run, sorted(named)),
        following=following,
        misstatement=recorded_sources(ledger.engagement).get(source_of_entry(ledger.pk, line.entry_row)),
        attachments=ledger.attachments.filter(entry_row=line.entry_row).select_related("evidence__case"),
    )
    return render(request, "ledger/entry.html", context)
