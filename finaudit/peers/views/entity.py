"""An entity's Peers tab."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_GET

from finaudit.peers import evidence, exports
from finaudit.peers.comparison import compare
from finaudit.peers.forms import comparison_asked_for
from finaudit.portfolios.access import get_entity
from finaudit.web.downloads import asked_format

SUMMARY_FIGURES = 4


@require_GET
def peers(request: HttpRequest, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    period_end, basis, threshold = comparison_asked_for(request.GET)
    context = {"entity": entity, "threshold": f"{threshold:g}"}
    if comparison := compare(entity, period_end=period_end, basis=basis):
        lines, names = comparison.review(threshold), comparison.segmentation.group_names()
        context |= {
            "comparison": comparison,
            "bases": comparison.peer_counts.items(),
            "lines": lines,
            "amounts": [line for line in lines if line.amount],
            "exceeding": sum(line.exceeds for line in lines),
            "neighbours": [(each, names[each.number]) for each in comparison.neighbours()],
        }
    return render(request, "peers/entity.html", context)


@require_GET
def summary(request: HttpRequest, entity_id: int) -> HttpResponse:
    """A card that the entity's overview loads."""
    entity = get_entity(request, entity_id)
    comparison = compare(entity)
    unusual = comparison.most_unusual(SUMMARY_FIGURES) if comparison else []
    return render(
        request, "peers/_summary.html", {"entity": entity, "comparison": comparison, "unusual": unusual}
    )


@require_GET
def review(request: HttpRequest, entity_id: int) -> HttpResponseBase:
    entity, kind = get_entity(request, entity_id), asked_format(request, "xlsx")
    export = exports.review(*evidence.requested_review(entity, request.GET))
    return export.download(request.user, entity.portfolio, kind)
