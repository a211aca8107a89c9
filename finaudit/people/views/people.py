"""The person page and the network view."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from finaudit.jobs.models import Job
from finaudit.people import charts, services
from finaudit.people.models import PayAndMail
from finaudit.portfolios.access import get_entity, get_portfolio
from finaudit.portfolios.models import EntityKind, Portfolio
from finaudit.risk.models import Score
from finaudit.trail.services import record

NEIGHBOURS = 14
SIZES = (30, 60, 120)
_OWN_PAGE = ("pay", "addresses", "months", "contacts")  # the fields that only a person's own page shows
MAIL_ORDER = (
    "sent received contacts reciprocity centrality external bcc out_of_hours to_cases from_cases with_cases"
)


def state_of(portfolio: Portfolio) -> dict[str, Any]:
    """The portfolio, its current directory, and the job that is changing it."""
    directory = portfolio.directories.filter(is_current=True).first()
    jobs = Job.objects.filter(portfolio=portfolio).order_by("pk")
    # A failed purge stays in view until one succeeds, and a failed count until the next.
    latest = (jobs.filter(kind=kind).last() for kind in (services.PURGE, services.DIRECTORY))
    job = next((job for job in latest if job and (job.is_active or job.error)), None)
    # The entities may have been declared people only after their import.
    behind = (directory.version if directory else 0) < portfolio.version
    if behind and not job and portfolio.entity_kind == EntityKind.PERSON:
        job = services.request_directory(portfolio)
    outcome = portfolio.schema.outcome_name or "Outcome"
    return {"portfolio": portfolio, "directory": directory, "job": job, "outcome": outcome}


@require_GET
def person(request: HttpRequest, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    context = state_of(entity.portfolio) | {"entity": entity}
    profiles = _profiles(request, context)
    if profile := profiles.filter(entity=entity).first():
        near = [other for other, _ in profile.ties[:NEIGHBOURS]]
        listed = [contact["entity"] for contact in profile.contacts if "entity" in contact]
        related = profiles.filter(entity__in=near + listed).defer("mail", *_OWN_PAGE)
        others = {other.entity_id: other for other in related}
        drawn = [profile, *(others[other] for other in near if other in others)]
        bands = _bands(entity.portfolio, [entity.pk, *others])
        context |= {
            "profile": profile,
            "mail": [profile.mail[code] for code in MAIL_ORDER.split() if code in profile.mail],
            "contacts": [c | {"profile": others.get(c.get("entity"))} for c in profile.contacts],
            "over_time": profile.months and charts.mail_over_time(profile.months),
            "graph": near and charts.network(drawn, bands, str(context["outcome"]), around_first=True),
        }
    return render(request, "people/person.html", context)


@require_GET
def network(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id)
    context = state_of(portfolio)
    size = next((size for size in SIZES if str(size) == request.GET.get("people")), SIZES[1])
    profiles = _profiles(request, context).defer(*_OWN_PAGE)
    if shown := list(profiles.filter(position__lt=size).order_by("position")):
        bands = _bands(portfolio, [profile.entity_id for profile in shown])
        context |= {
            "graph": charts.network(shown, bands, context["outcome"], around_first=False),
            "rows": [(profile, bands.get(profile.entity_id)) for profile in shown],
            "has_failures": shown[0].is_known_failure,
            "size": size,
            "sizes": SIZES,
        }
        summary = f"Viewed the network of {len(shown):,} people"
        record(user=request.user, action="network.viewed", summary=summary, portfolio=portfolio)
    return render(request, "people/network.html", context)


def _profiles(request: HttpRequest, context: dict[str, Any]) -> QuerySet[PayAndMail]:
    return (
        PayAndMail.objects.visible_to(request.user)
        .filter(directory=context["directory"])
        .select_related("entity")
    )


def _bands(portfolio: Portfolio, entities: Iterable[int]) -> dict[int, str]:
    return dict(
        Score.objects.latest_of(portfolio)
        .filter(entity__in=entities)
        .order_by()
        .values_list("entity", "band")
    )
