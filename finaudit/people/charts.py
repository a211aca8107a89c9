"""The network graph and the chart of mail over time."""

import cmath
import math
from collections.abc import Mapping, Sequence
from typing import Any

from django.urls import reverse

from finaudit.people.models import PayAndMail

_TIES_EACH = 4
_STEPS = 120
_WIDTHS = (0.6, 1.4, 3)
_KINDS = {
    "other": ("Other people", "circle", "var(--low)"),
    "high": ("High band", "triangle-up", "var(--high)"),
    "known": ("{}: yes", "diamond", "var(--navy)"),
}


def mail_over_time(months: Sequence[Sequence[Any]]) -> dict[str, Any]:
    when, *counts = zip(*months, strict=True)
    return {
        "data": [
            {"type": "bar", "name": name, "x": when, "y": y, "hovertemplate": "%{x|%b %Y}: %{y:,}"}
            for name, y in zip(("Sent", "Received"), counts, strict=True)
        ],
        "layout": {
            "xaxis": {"type": "date", "tickformat": "%b %Y", "dtick": "M1" if len(when) < 7 else None},
            "yaxis": {"title": {"text": "Messages a month"}},
        },
    }


def network(
    profiles: Sequence[PayAndMail], bands: Mapping[int, str], outcome: str, *, around_first: bool
) -> dict[str, Any]:
    """People who write much to each other stand close. Each is joined to their strongest few ties.

    With `around_first`, the first person stands in the middle and is joined to all.
    """
    place = {profile.entity_id: number for number, profile in enumerate(profiles)}
    ties: dict[tuple[int, int], int] = {}
    for number, profile in enumerate(profiles):
        shown = [(place[other], count) for other, count in profile.ties if other in place]
        for other, count in shown[: None if around_first and not number else _TIES_EACH]:
            ties[min(number, other), max(number, other)] = count
    points = _ring(len(profiles)) if around_first else _spread(len(profiles), ties)
    data: list[dict[str, Any]] = []
    ceiling = max(ties.values(), default=0) + 1
    for level, width in enumerate(_WIDTHS):
        ends = [pair for pair, count in ties.items() if int((count / ceiling) ** 0.5 * len(_WIDTHS)) == level]
        x, y = ([v for a, b in ends for v in (points[a][axis], points[b][axis], None)] for axis in (0, 1))
        line = {"width": width, "color": "rgba(100,116,139,0.35)"}
        data.append({"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False})

    def kind(profile: PayAndMail) -> str:
        return (
            "known"
            if profile.is_known_failure
            else "high"
            if bands.get(profile.entity_id) == "high"
            else "other"
        )

    for key, (name, symbol, colour) in _KINDS.items():
        own = [(number, profile) for number, profile in enumerate(profiles) if kind(profile) == key]
        named = len(profiles) <= 25 or key != "other"
        data.append(
            {
                "name": name.format(outcome),
                "mode": "markers+text" if named else "markers",
                "x": [points[number][0] for number, _ in own],
                "y": [points[number][1] for number, _ in own],
                "text": [str(profile.entity)[:28] for _, profile in own],
                "links": [reverse("people:entity", args=[profile.entity_id]) for _, profile in own],
                "textposition": ["bottom center" if points[n][1] < 0 else "top center" for n, _ in own],
                "textfont": {"size": 11, "color": "var(--navy)"},
                "hovertemplate": "%{text}<extra></extra>",
                "cliponaxis": False,
                "marker": {
                    "symbol": symbol,
                    "color": colour,
                    "size": [22 if around_first and not number else 13 if named else 10 for number, _ in own],
                    "line": {"width": 1, "color": "#fff"},
                },
            }
        )
    hidden = {"visible": False}
    layout = {"xaxis": hidden, "yaxis": hidden, "showlegend": True, "hovermode": "closest"}
    return {"data": data, "layout": layout | {"margin": {"l": 40, "r": 40, "t": 36, "b": 16}}}


def _ring(count: int) -> list[list[float]]:
    turns = (cmath.rect(1, math.tau * (0.25 - n / (count - 1))) for n in range(count - 1))
    return [[0, 0], *([round(turn.real, 3), round(turn.imag, 3)] for turn in turns)]


def _spread(count: int, ties: Mapping[tuple[int, int], int]) -> list[list[float]]:
    """Fruchterman and Reingold's springs, with a pull to the middle that keeps loners in view."""
    import numpy as np

    pull = np.zeros((count, count))
    strongest = math.log1p(max(ties.values(), default=1))
    for pair, messages in ties.items():
        pull[pair] = pull[pair[::-1]] = math.log1p(messages) / strongest
    points = np.sqrt(np.arange(count) + 1) * np.exp(2.4j * np.arange(count))
    for heat in np.geomspace(count**0.5, 0.02, _STEPS):
        apart = points[:, None] - points
        distance = np.abs(apart) + 1e-3
        force = (apart * (1 / distance**2 - 0.3 * pull * distance)).sum(axis=1) - 0.5 * points
        points += force / (np.abs(force) + 1e-9) * np.minimum(np.abs(force), heat)
    return np.column_stack([points.real, points.imag]).round(3).tolist()
