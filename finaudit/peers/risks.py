"""What peer groups need from the current ranking. Each join is a subquery, so that it seeks by entity."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery

from finaudit.peers.models import Placement, Profile, Segmentation
from finaudit.risk.models import Score
from scoring.results.bands import Band


def with_bands(segmentation: Segmentation, placements: QuerySet[Placement]) -> QuerySet[Any]:
    """Add each observation's `band`, which is None where it has no score."""
    same_period = Q(period_end=OuterRef("period_end")) | Q(period_end=None)
    scores = Score.objects.of(segmentation.portfolio).filter(same_period, entity=OuterRef("entity"))
    return placements.annotate(band=Subquery(scores.order_by().values("band")[:1]))


def riskiest(segmentation: Segmentation, count: int) -> QuerySet[Placement]:
    """The latest placements of the entities at the top of the ranking."""
    top = Score.objects.listed_in(segmentation.portfolio).values_list(
        _of_member(segmentation, "pk"), flat=True
    )
    return Placement.objects.filter(pk__in=list(top[:count]))


def count_high_risk(segmentation: Segmentation, profiles: Mapping[int, Profile]) -> None:
    """Set `high_risk` on the profiles, which are keyed by group number, without saving them."""
    if Score.objects.of(segmentation.portfolio).exists():
        high = Score.objects.latest_of(segmentation.portfolio, Band.HIGH)
        counts = Counter(high.values_list(_of_member(segmentation, "number"), flat=True))
        for number, profile in profiles.items():
            profile.high_risk = counts[number]


def _of_member(segmentation: Segmentation, field: str) -> Subquery:
    return Subquery(segmentation.placements.filter(entity=OuterRef("entity"), latest=True).values(field)[:1])
