"""Benford's tests as charts, and the lines behind any bar."""

from typing import Any

from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from finaudit.ledger.analysis.summary import DigitTest
from finaudit.ledger.listing import tested
from finaudit.ledger.models import Ledger
from finaudit.ledger.views.access import get_ledger, ledger_context
from finaudit.web.paging import keyset_page


def _figure(ledger: Ledger, test: DigitTest) -> dict[str, Any]:
    digits = [digit.digits for digit in test.table]
    found = {
        "type": "bar",
        "showlegend": False,
        "x": digits,
        "y": [digit.count for digit in test.table],
        "text": [str(digit.digits) if digit in test.spikes else "" for digit in test.table],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "marker": {
            "color": ["var(--high)" if digit in test.spikes else "var(--low)" for digit in test.table]
        },
        "customdata": [round(digit.expected) for digit in test.table],
        "hovertemplate": "%{x}: %{y:,} found, %{customdata:,} expected<extra></extra>",
        "links": [reverse("ledger:digit-lines", args=[ledger.pk, value]) for value in digits],
    }
    expected = {
        "type": "scatter",
        "mode": "lines",
        "name": "Expected by Benford's law",
        "x": digits,
        "y": [digit.expected for digit in test.table],
        "line": {"color": "var(--navy)", "width": 1.5},
        "hoverinfo": "skip",
    }
    across = {"title": {"text": test.name}, "dtick": 1 if len(digits) == 9 else 10}
    return {
        "data": [found, expected],
        "layout": {"showlegend": True, "xaxis": across, "yaxis": {"title": {"text": "Amounts"}}},
    }


@require_safe
def digit_tests(request: HttpRequest, ledger_id: int) -> HttpResponse:
    ledger = get_ledger(request, ledger_id)
    tests = [(test, _figure(ledger, test)) for test in tested(ledger).summary.digits]
    return render(request, "ledger/digits.html", ledger_context(ledger, tests=tests))


@require_safe
def digit_lines(request: HttpRequest, ledger_id: int, digits: int) -> HttpResponse:
    ledger = get_ledger(request, ledger_id)
    run = tested(ledger)
    counts = {digit.digits: digit for test in run.summary.digits for digit in test.table}
    if digits not in counts:
        raise Http404
    if digits >= 10:
        lines = run.lines.filter(digits=digits).order_by("amount", "row")
    else:
        # A page's place stands for one end of the range. Given both, SQLite would read from the farther.
        ends = {"after": Q(digits__gte=10 * digits), "before": Q(digits__lte=10 * digits + 9)}
        within = (end for place, end in ends.items() if not request.GET.get(place))
        lines = run.lines.filter(*within).order_by("digits", "amount", "row")
    page = keyset_page(request, lines)
    return render(request, "ledger/digit_lines.html", ledger_context(ledger, page=page, digit=counts[digits]))
