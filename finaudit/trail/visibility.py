"""Who sees rows that belong to a portfolio and perhaps to one of its engagements: events and jobs."""

from typing import Any

from django.apps import apps
from django.db.models import Q


def open_to(user: Any) -> Q:
    """Match rows in the user's portfolios. One that names an engagement needs that to be visible too."""
    engagements: Any = apps.get_model("cases", "Engagement")  # by name, since it lies in a layer above
    visible = engagements.objects.visible_to(user).values("pk")
    own = Q(portfolio__in=user.memberships.values("portfolio_id"))
    return own & (Q(engagement_id=None) | Q(engagement_id__in=visible))
