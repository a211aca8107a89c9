"""The map of a portfolio: a stored sample of its entities, plus the riskiest of the active ranking."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import OuterRef, Subquery

from clustering.settings import MapProjection
from finaudit.peers import risks
from finaudit.peers.charts import Chart, group_markers, marker_of
from finaudit.peers.models import Profile, Segmentation
from finaudit.portfolios.models import Entity

RISKIEST = 500
MOST_COLOURS = 9

# Legend text to marker. Traces are drawn in this order, so what matters most lies on top.
Legend = dict[str, dict[str, Any]]
_HOVER = "<b>%{customdata[1]}</b><br>%{customdata[2]}<br>Risk: %{customdata[3]}<extra></extra>"
_UNKNOWN = {"color": "#c3ccd8", "symbol": "circle-open"}
_BANDS: Legend = {
    "Not scored": _UNKNOWN,
    "Low": {"color": "var(--low)", "symbol": "circle"},
    "Medium": {"color": "var(--medium)", "symbol": "diamond"},
    "High": {"color": "var(--high)", "symbol": "triangle-up", "size": 8},
}
_VERDICTS: Legend = {
    "Outcome unknown": _UNKNOWN,
    "Not high risk, outcome no": {"color": "var(--low)", "symbol": "circle"},
    "High risk, outcome no": {"color": "var(--medium)", "symbol": "diamond"},
    "Not high risk, outcome yes": {"color": "#8a4fc0", "symbol": "x", "size": 8},
    "High risk, outcome yes": {"color": "var(--high)", "symbol": "triangle-up", "size": 8},
}


class Colouring(models.TextChoices):
    GROUP = "group", "Peer group"
    RISK = "risk", "Risk"
    INDUSTRY = "industry", "Industry"
    OUTCOME = "outcome", "Risk and outcome"


@dataclass(frozen=True)
class Point:
    """`band` is None where the active run has not scored the observation."""

    entity_id: int
    key: str
    name: str
    period: str
    number: int
    industry: str
    outcome: str
    x: float
    y: float
    band: str | None


def colourings(segmentation: Segmentation) -> list[Colouring]:
    possible = {Colouring.INDUSTRY: segmentation.has_industries, Colouring.OUTCOME: segmentation.has_outcomes}
    return [each for each in Colouring if possible.get(each, True)]


def map_points(segmentation: Segmentation, *, known_outcomes: bool = False) -> list[Point]:
    """Entities at their latest observation or, with `known_outcomes`, at the last whose outcome is known."""
    sample = segmentation.placements.filter(**{"on_outcome_map" if known_outcomes else "on_map": True})
    points: dict[int, Point] = {}
    entity = Entity.objects.filter(pk=OuterRef("entity"))  # To join them, PostgreSQL would read all.
    for placements in (risks.riskiest(segmentation, RISKIEST), sample):
        rows = risks.with_bands(segmentation, placements).values_list(
            "entity",
            *(Subquery(entity.values(name)) for name in ("key", "name")),
            "period_label",
            "number",
            "industry",
            "outcome",
            "x",
            "y",
            "band",
        )
        points |= {row[0]: Point(*row) for row in rows}
    return list(points.values())


def map_chart(
    segmentation: Segmentation, profiles: list[Profile], points: list[Point], colouring: Colouring
) -> Chart:
    names = {profile.group.number: profile.group.name for profile in profiles}
    labels, legend = _colour(points, colouring, profiles)
    members = defaultdict(list)
    for label, point in zip(labels, points, strict=True):
        members[label].append(point)
    # Reversing an address for each of thousands of points would cost more than the rest of the page.
    before, _, after = Entity(pk=0).get_absolute_url().rpartition("0")
    traces = [
        {
            "name": label,
            "mode": "markers",
            "marker": {"size": 6 if len(points) > 500 else 9, "opacity": 0.8} | marker,
            "x": [point.x for point in members[label]],
            "y": [point.y for point in members[label]],
            "customdata": [
                [
                    p.entity_id,
                    f"{p.name or p.key} {p.period}",
                    names[p.number],
                    f"{p.band or 'unscored'}".capitalize(),
                ]
                for p in members[label]
            ],
            "links": [f"{before}{point.entity_id}{after}" for point in members[label]],
            "hovertemplate": _HOVER,
        }
        for label, marker in legend.items()
        if label in members
    ]
    layout = {
        "dragmode": "lasso",
        "hovermode": "closest",
        "showlegend": True,
        "modebar": {
            "bgcolor": "var(--surface)",
            "color": "var(--line-strong)",
            "activecolor": "var(--accent)",
        },
        "legend": {"y": -0.1, "yanchor": "top", "itemsizing": "constant"},
        "xaxis": _axis(segmentation, 0),
        "yaxis": _axis(segmentation, 1),
    }
    config = {"displayModeBar": True, "modeBarButtons": [["lasso2d", "zoom2d", "pan2d", "autoScale2d"]]}
    return {"data": traces, "layout": layout, "config": config}


def _axis(segmentation: Segmentation, axis: int) -> Chart:
    plain: Chart = {"showticklabels": False, "zeroline": False}
    if segmentation.projection != MapProjection.PCA:
        return plain
    return plain | {"title": {"text": f"Mainly {segmentation.layout['leaning'][axis]} →"}}


def _colour(points: list[Point], colouring: Colouring, profiles: list[Profile]) -> tuple[list[str], Legend]:
    """Each point's legend text, and the legend."""
    if colouring == Colouring.GROUP:
        names, markers = {p.group.number: p.group.name for p in profiles}, group_markers(profiles)
        return [names[point.number] for point in points], {names[n]: marker for n, marker in markers.items()}
    if colouring == Colouring.RISK:
        return [(point.band or "not scored").capitalize() for point in points], _BANDS
    if colouring == Colouring.INDUSTRY:
        return _commonest([point.industry for point in points], "Other or unknown")
    labels = [_verdict(point) if point.outcome else "Outcome unknown" for point in points]
    return (labels, _VERDICTS) if set(labels) <= set(_VERDICTS) else _commonest(labels, "Other outcomes")


def _verdict(point: Point) -> str:
    predicted = {None: "Not scored", "high": "High risk"}.get(point.band, "Not high risk")
    return f"{predicted}, outcome {point.outcome}"


def _commonest(labels: list[str], rest: str) -> tuple[list[str], Legend]:
    common = [label for label, _ in Counter(filter(None, labels)).most_common(MOST_COLOURS)]
    legend: Legend = {rest: _UNKNOWN} | {label: marker_of(place) for place, label in enumerate(common)}
    return [label if label in legend else rest for label in labels], legend
