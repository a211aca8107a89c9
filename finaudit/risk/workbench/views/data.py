"""The Data tab. It shows what a job found in the latest snapshot, and asks for that job when it is due."""

from collections.abc import Callable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from finaudit.portfolios.access import get_portfolio
from finaudit.portfolios.models import Portfolio, Role
from finaudit.risk import services
from finaudit.risk.models import Exploration, Ranking
from finaudit.risk.workbench import data_charts, wording
from finaudit.risk.workbench.wording import Json
from finaudit.web.paging import numbered_page

SCATTERED = 4
_FIGURES = ("strength", "blank", "outliers", "vif")


@require_GET
def columns(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    def context(portfolio: Portfolio, overview: Json) -> Json:
        rows, sort = overview["rows"], request.GET.get("sort", "-strength")
        listed = [
            {
                **column,
                "place": place,
                "gaps": column["blank"] / rows,
                "vif": overview["inflation"].get(column["name"]),
            }
            for place, column in enumerate(overview["columns"])
        ]
        by = sort.lstrip("-")
        listed.sort(key=lambda c: c[by] or 0 if by in _FIGURES else c["name"].casefold(), reverse=by != sort)
        page = numbered_page(request, listed)
        for column in page:
            totals = [sum(counts) for counts in zip(*column["counts"], strict=True)][:-1]
            column["shape"] = [round(100 * total / (max(totals) or 1)) for total in totals]
        balance = zip(overview["outcomes"], overview["balance"], strict=True)
        ranking = Ranking.objects.current_of(portfolio)
        return {
            "page": page,
            "left_out": {found["column"] for found in ranking.run.summary["left_out"]} if ranking else (),
            "balance": [(name, count, count / rows) for name, count in balance],
            "gaps": sum(column["blank"] for column in listed) / (rows * len(listed) or 1),
            "has_strength": any(column["strength"] for column in listed),
        }

    return _page(request, portfolio_id, "columns", context)


@require_GET
def column(request: HttpRequest, portfolio_id: int, place: int) -> HttpResponse:
    def context(portfolio: Portfolio, overview: Json) -> Json:
        if place >= len(overview["columns"]):
            raise Http404
        found, outcomes = overview["columns"][place], overview["outcomes"]
        return {
            "column": found,
            "vif": overview["inflation"].get(found["name"]),
            "distribution": data_charts.distribution(found, outcomes),
            "quartiles": zip(
                ("Least", "Lower quartile", "Median", "Upper quartile", "Greatest"),
                found["quartiles"],
                strict=False,
            ),
            "gaps": [
                (name, c[-1], c[-1] / sum(c))
                for name, c in zip(outcomes, found["counts"], strict=True)
                if any(c)
            ],
            "next": (place + 1) % len(overview["columns"]),
        }

    return _page(request, portfolio_id, "column", context)


@require_GET
def relations(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    def context(portfolio: Portfolio, overview: Json) -> Json:
        related = overview["related"]
        if len(related) < 2:
            return {}
        chosen = list(dict.fromkeys(name for name in request.GET.getlist("column") if name in related))
        chosen = (chosen if len(chosen) > 1 else _unlike(overview))[:SCATTERED]
        return {
            "heat_map": data_charts.heat_map(overview),
            "heat_height": 200 + 18 * len(related),
            "inflation": sorted(overview["inflation"].items(), key=lambda pair: (-pair[1], pair[0]))[:12],
            "chosen": [*chosen, *[""] * (min(SCATTERED, len(related)) - len(chosen))],
            "scatter": data_charts.scatter_matrix(overview, chosen),
        }

    return _page(request, portfolio_id, "relations", context)


@require_GET
def findings(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    def context(portfolio: Portfolio, overview: Json) -> Json:
        page, ranking = (
            numbered_page(request, overview["faults"], size=20),
            Ranking.objects.current_of(portfolio),
        )
        named = [*overview["outliers"], *page]
        entities = portfolio.entities.in_bulk([found["entity_id"] for found in named])
        for found in named:
            found["entity"] = entities.get(found["entity_id"])
        return {
            "page": page,
            "items": portfolio.schema.items,
            "ranking": ranking,
            "compares": bool(ranking and ranking.run.summary["method"] == "supervised"),
            "drift": ranking and wording.drift(ranking.drift, dict(ranking.periods)),
        }

    return _page(request, portfolio_id, "findings", context)


@require_POST
def describe_again(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, Role.AUDITOR)
    services.describe_data(user=request.user, portfolio=portfolio)
    return redirect("risk:data", portfolio_id)


def _unlike(overview: Json) -> list[str]:
    """The related figures, with those last that only repeat a stronger one."""
    repeats = [any(abs(r) > 0.9 for r in row[:place]) for place, row in enumerate(overview["correlations"])]
    return [name for _, name in sorted(zip(repeats, overview["related"], strict=True), key=lambda p: p[0])]


def _page(
    request: HttpRequest, portfolio_id: int, name: str, context_of: Callable[[Portfolio, Json], Json]
) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    context: dict[str, Any] = {"portfolio": portfolio}
    if portfolio.observation_count:
        found = Exploration.objects.visible_to(request.user).filter(portfolio=portfolio).first()
        if not found or found.version < portfolio.version:
            context["job"] = services.update_description(portfolio, found.version if found else None)
        if found:
            context |= {"overview": found.result, **context_of(portfolio, found.result)}
    return render(request, f"risk/data/{name}.html", context)
