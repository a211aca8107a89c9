"""The ranking of a ledger's entries, one entry, and marking or attaching them."""

import re
from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from finaudit.accounts.access import acting_user
from finaudit.errors import NotPermitted, UserError
from finaudit.jobs.services import enqueue
from finaudit.ledger.exports import ranking_sheet
from finaudit.ledger.listing import Filters, leads, ranked, tested, unranked_marks, with_marks
from finaudit.ledger.models import Ledger, Verdict
from finaudit.ledger.services.entries import attach_entries, mark_entries
from finaudit.ledger.services.recording import record_work
from finaudit.ledger.views.access import get_ledger, ledger_context, open_case
from finaudit.portfolios.access import role_for_method
from finaudit.portfolios.models import Role
from finaudit.spreadsheets import CONTENT_TYPES
from finaudit.web.downloads import DIRECT_XLSX_ROWS, sheet_response
from finaudit.web.paging import keyset_page
from scoring.words import counted


def _ledger_for(request: HttpRequest, ledger_id: int) -> Ledger:
    return get_ledger(request, ledger_id, role_for_method(request, Role.AUDITOR))


def _picked(request: HttpRequest) -> dict[int, int]:
    """The posted entries' first rows, each with the version of its mark that the page showed."""
    picked = (re.fullmatch(r"(\d{1,9}):(\d{1,9})", text) for text in request.POST.getlist("entry"))
    return {int(found[1]): int(found[2]) for found in picked if found}


def _act(request: HttpRequest, ledger: Ledger) -> bool:
    """Mark or attach the posted entries. False means: show the page again, with what was typed."""
    user, action = acting_user(request), request.POST.get("action", "")
    seen = _picked(request)
    picked = counted(len(seen), "entry", "entries")
    try:
        if action in Verdict.values:
            mark_entries(
                user=user,
                ledger=ledger,
                seen=seen,
                verdict=Verdict(action),
                note=request.POST.get("note", ""),
            )
            messages.success(request, f"Marked {picked} as {action}.")
        elif case := open_case(user, ledger):
            attach_entries(user=user, ledger=ledger, entry_rows=seen, case=case)
            messages.success(request, f"Attached {picked} to case {case.number}.")
            return not request.POST.get("note", "").strip()
        else:
            raise UserError(f"{ledger.entity} has no open case in {ledger.engagement}.")
    except NotPermitted:
        raise
    except UserError as refusal:
        messages.error(request, str(refusal))
        return False
    return True


def _context(request: HttpRequest, ledger: Ledger, **more: Any) -> dict[str, Any]:
    return ledger_context(
        ledger, case=open_case(acting_user(request), ledger), picked=_picked(request), **more
    )


@require_http_methods(["GET", "POST"])
def entries(request: HttpRequest, ledger_id: int) -> HttpResponseBase:
    ledger, filters = _ledger_for(request, ledger_id), Filters.from_query(request.GET)
    if request.method == "POST" and _act(request, ledger):
        return redirect(request.get_full_path())
    if request.GET.get("format") in CONTENT_TYPES:
        return _export(request, ledger, filters, request.GET["format"])
    page = keyset_page(request, ranked(ledger, filters))
    context = _context(
        request,
        ledger,
        page=page,
        leads=leads(ledger, page.rows),
        unranked=unranked_marks(ledger, filters),
        filters=filters,
        verdicts=Verdict.choices,
    )
    return render(request, "ledger/entries.html", context)


def _export(request: HttpRequest, ledger: Ledger, filters: Filters, kind: str) -> HttpResponseBase:
    user, long = acting_user(request), ranked(ledger, filters)[DIRECT_XLSX_ROWS // 2 :].exists()
    record_work(
        user,
        ledger,
        "ledger.exported",
        f"Exported entries of {ledger}",
        after=asdict(filters) | {"format": kind},
    )
    if kind == "csv" or not long:
        return sheet_response(ranking_sheet(ledger, filters), kind, f"{ledger} entries")
    job = enqueue(
        "ledger.export",
        user=user,
        portfolio=ledger.entity.portfolio,
        arguments={"ledger_id": ledger.pk, "filters": asdict(filters)},
        private=True,
        engagement_id=ledger.engagement_id,
    )
    return redirect(job)


@require_http_methods(["GET", "POST"])
def entry(request: HttpRequest, ledger_id: int, row: int) -> HttpResponse:
    """Any line's row leads to its entry."""
    ledger = _ledger_for(request, ledger_id)
    if request.method == "POST" and _act(request, ledger):
        return redirect(request.get_full_path())
    run = tested(ledger)
    line = with_marks(ledger, [get_object_or_404(run.lines, row=row)])[0]
    own = run.lines.filter(entry_row=line.entry_row)
    page, lead = (
        keyset_page(request, own.order_by("row")),
        own.exclude(tests="").order_by("row").first(),
    )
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
        named=run.lines.filter(row__in=named).order_by("row"),
        following=run.lines.filter(rank=lead.rank + 1).first() if lead and lead.rank else None,
        attachments=ledger.attachments.filter(entry_row=line.entry_row).select_related("evidence__case"),
    )
    return render(request, "ledger/entry.html", context)
