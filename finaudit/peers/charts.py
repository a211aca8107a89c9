"""The Plotly figures of the Peers screens, other than the map."""

from typing import Any

from clustering.settings import NOISE
from finaudit.peers.models import Profile, Segmentation

Chart = dict[str, Any]

_COLOURS = ("#2563c9", "#dd7a12", "#2a8577", "#8a4fc0", "#c9372c", "#5aa6dd", "#8c6d31", "#d1609b", "#6b7a21")
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "triangle-down")


def marker_of(place: int | None) -> dict[str, str]:
    """A colour and a shape, so that neither is the only signal. None is for what belongs nowhere."""
    if place is None:
        return {"color": "var(--low)", "symbol": "x"}
    return {"color": _COLOURS[place % len(_COLOURS)], "symbol": _SYMBOLS[place % len(_SYMBOLS)]}


def group_markers(profiles: list[Profile]) -> dict[int, dict[str, str]]:
    """By group number, for all the profiles of one segmentation."""
    numbers = [profile.group.number for profile in profiles]
    return {number: marker_of(None if number == NOISE else place) for place, number in enumerate(numbers)}


def curve(segmentation: Segmentation, measure: str, first_k: int = 1) -> Chart:
    """One measure against the number of groups, with the number in use marked."""
    candidates = segmentation.diagnostics["candidates"][first_k - 1 :]
    line: Chart = {
        "x": [each["k"] for each in candidates],
        "y": [each[measure] for each in candidates],
        "mode": "lines+markers",
        "hovertemplate": "%{x} groups: %{y:.3f}<extra></extra>",
    }
    if measure == "gap":
        line["error_y"] = {"array": [each["gap_error"] for each in candidates], "thickness": 1, "width": 2}
    mark = {"type": "line", "x0": segmentation.k, "x1": segmentation.k, "yref": "paper", "y0": 0, "y1": 1}
    layout = {
        "xaxis": {"title": {"text": "Number of groups"}, "tick0": 0, "dtick": 2, "zeroline": False},
        "shapes": [mark | {"line": {"dash": "dot", "width": 1.5, "color": "var(--muted)"}}],
    }
    return {"data": [line], "layout": layout}


def dendrogram(segmentation: Segmentation, profiles: list[Profile]) -> Chart | None:
    tree = segmentation.diagnostics["tree"]
    if not tree:
        return None
    markers = group_markers(profiles)
    traces = []
    for number, name in [(None, "Joins between groups"), *((p.group.number, p.group.name) for p in profiles)]:
        branches = [branch for branch in tree if branch["group"] == number]
        traces.append(
            {
                "x": [x for branch in branches for x in (*branch["x"], None)],
                "y": [y for branch in branches for y in (*branch["height"], None)],
                "mode": "lines",
                "name": name,
                "line": {"color": "var(--muted)" if number is None else markers[number]["color"]},
                "hoverinfo": "skip",
            }
        )
    layout = {"xaxis": {"visible": False}, "yaxis": {"title": {"text": "Spread of the joined entities"}}}
    return {"data": traces, "layout": layout}
