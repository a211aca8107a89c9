"""The form under a list of findings: the picked ones are marked, or attached to a case."""

import re
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest

from finaudit.cases.models import Case
from finaudit.errors import NotPermitted, UserError
from finaudit.ledger.models import Verdict
from finaudit.ledger.views.access import case_to_attach_to


def picked(request: HttpRequest, name: str) -> dict[int, int]:
    """The posted rows or ranks, each with the version of its mark that the page showed."""
    posted = (re.fullmatch(r"(\d{1,9}):(\d{1,9})", text) for text in request.POST.getlist(name))
    return {int(found[1]): int(found[2]) for found in posted if found}


def mark_or_attach(
    request: HttpRequest, work: Any, mark: Callable[[Verdict, str], str], attach: Callable[[Case], str]
) -> bool:
    """`mark` returns the sentence to show, and `attach` what it attached.

    False means: show the page again, with what was typed.
    """
    action, note = request.POST.get("action", ""), request.POST.get("note", "")
    try:
        if action in Verdict.values:
            messages.success(request, mark(Verdict(action), note))
            return True
        case = case_to_attach_to(request, work)
        messages.success(request, f"Attached {attach(case)} to case {case.number}.")
    except NotPermitted:
        raise
    except UserError as refusal:
        messages.error(request, str(refusal))
        return False
    return not note.strip()
