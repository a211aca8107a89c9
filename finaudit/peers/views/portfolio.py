"""A portfolio's Peers tab: the map and groups, who does not fit, who moved, and the method."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from clustering.settings import FEWEST_ROWS, LISTED
from finaudit.jobs.models import Job
from finaudit.peers import charts, findings, maps, services
from finaudit.peers.forms import SettingsForm
from finaudit.peers.models import Profile, Segmentation
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.models import Portfolio, Role
from finaudit.web.errors import refusals_on
from finaudit.web.paging import keyset_page, numbered_page

TOO_FEW = f"Peer groups need at least {FEWEST_ROWS} observations. They form by themselves after an import."


def frame(request: HttpRequest, portfolio: Portfolio) -> dict[str, Any]:
    """What every page of the tab shows: the active segmentation, and a job that runs or has failed."""
    jobs = Job.objects.visible_to(request.user).filter(kind=services.SEGMENT, portfolio=portfolio)
    return {
        "portfolio": portfolio,
        "segmentation": Segmentation.objects.active_in(portfolio),
        "job": jobs.order_by("pk").last(),
        "too_few": portfolio.observation_count < FEWEST_ROWS and TOO_FEW,
    }


def profiles_of(segmentation: Segmentation) -> list[Profile]:
    return list(segmentation.profiles.select_related("group"))


@require_GET
def overview(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    context = frame(request, portfolio := get_portfolio(request, portfolio_id))
    if segmentation := context["segmentation"]:
        colourings, profiles = maps.colourings(segmentation), profiles_of(segmentation)
        colouring = next((each for each in colourings if each == request.GET.get("colour")), colourings[0])
        points = maps.map_points(segmentation, known_outcomes=colouring == maps.Colouring.OUTCOME)
        markers = charts.group_markers(profiles)
        current = [profile.group_id for profile in profiles]
        context |= {
            "groups": [(profile, markers[profile.group.number]["color"]) for profile in profiles],
            "earlier_groups": portfolio.peer_groups.filter(revision__gt=0).exclude(pk__in=current),
            "colourings": colourings,
            "colouring": colouring,
            "shown": len(points),
            "map": maps.map_chart(segmentation, profiles, points, colouring),
        }
    return render(request, "peers/overview.html", context)


@require_GET
def misfits(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    context = frame(request, get_portfolio(request, portfolio_id))
    if segmentation := context["segmentation"]:
        page = numbered_page(request, segmentation.findings["misfits"])
        context |= {"page": page, "rows": findings.misfits(segmentation, list(page)), "most": LISTED}
    return render(request, "peers/misfits.html", context)


@require_GET
def industries(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    context = frame(request, get_portfolio(request, portfolio_id))
    if (segmentation := context["segmentation"]) and (check := segmentation.findings["industries"]):
        page = numbered_page(request, check["lookalikes"])
        context |= {"page": page, "rows": findings.lookalikes(segmentation, list(page)), "most": LISTED}
        context |= {"check": check, "informative": check["accuracy"] >= check["baseline"] + 0.1}
    return render(request, "peers/industries.html", context)


@require_GET
def moved(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    context = frame(request, get_portfolio(request, portfolio_id))
    if segmentation := context["segmentation"]:
        page, names = keyset_page(request, segmentation.movers()), segmentation.group_names()
        context |= {
            "page": page,
            "moves": [(each, names[each.moved_from], names[each.number]) for each in page],
        }
    return render(request, "peers/moved.html", context)


@require_http_methods(["GET", "POST"])
def method(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    posted = request.method == "POST"
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    context = frame(request, portfolio)
    segmentation = context["segmentation"]
    context["form"] = form = SettingsForm(request.POST if posted else None, segmentation)
    if form.is_valid():
        with refusals_on(form):
            services.request_segmentation(user=request.user, portfolio=portfolio, **form.cleaned_data)
            return redirect("peers:overview", portfolio.pk)
    if segmentation:
        labels = dict(segmentation.diagnostics["choices"])
        context |= {
            "gap": charts.curve(segmentation, "gap"),
            "silhouette": charts.curve(segmentation, "silhouette", first_k=2),
            "elbow": charts.curve(segmentation, "unexplained"),
            "dendrogram": charts.dendrogram(segmentation, profiles_of(segmentation)),
            "used": [labels[name] for name in segmentation.layout["used"]],
            "left_out": [f"{labels[name]} {why}" for name, why in segmentation.diagnostics["left_out"]],
        }
    return render(request, "peers/method.html", context)
