"""The table of engagements on Home."""

from typing import Any

from django import template

from finaudit.cases.models import Engagement
from finaudit.cases.overview import in_order, standings
from finaudit.portfolios.search.searchable_text import fold

register = template.Library()

MOST_SHOWN = 200


@register.simple_tag(takes_context=True)
def my_engagements(context: Any) -> dict[str, Any]:
    request = context["request"]
    text, sealed_too = request.GET.get("q", "").strip(), request.GET.get("show") == "all"
    visible = (
        Engagement.objects.visible_to(request.user)
        .filter(portfolio__archived_at=None)
        .select_related("portfolio")
    )
    words = fold(text).split()
    matching = [
        each
        for each in (visible if sealed_too else visible.unsealed())
        if all(word in fold(each.portfolio.name, each.name) for word in words)
    ]
    rows = in_order(standings(matching), request.GET.get("sort", ""))
    return {"rows": rows[:MOST_SHOWN], "count": len(rows), "q": text, "sealed_too": sealed_too}
