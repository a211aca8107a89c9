"""Benford's tests as charts, and the lines behind any bar."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from finaudit.books.journal.summary import DigitTest
from finaudit.ledger.listing import tested
from finaudit.ledger.models import Ledger
from finaudit.ledger.views.access import get_ledger, ledger_context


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
        "links": [f"{reverse('ledger:lines', args=[ledger.pk])}?digits={value}" for value in digits],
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
