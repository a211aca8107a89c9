"""The pictures of a run's report."""

from collections.abc import Sequence
from typing import Any

from finaudit.risk.workbench.wording import Json

Figure = dict[str, Any]

MOST_WEIGHTS = 20
_SHARE = {"tickformat": ".0%", "range": [0, 1.02]}


def curves(details: Json) -> list[tuple[str, str, Figure]]:
    """Gains, ROC, precision-recall and calibration, each with a title and how to read it."""
    found = details["curves"]
    rate = found["found"][-1] / found["flagged"][-1]

    def curve(x: str, x_title: str, y: str, y_title: str, chance: Sequence[float], start: int = 0) -> Figure:
        line = {"x": found[x][start:], "y": found[y][start:], "mode": "lines", "name": "This model"}
        line["hovertemplate"] = f"{x_title}: %{{x:.1%}}<br>{y_title}: %{{y:.1%}}<extra></extra>"
        return _figure(
            [line, _guide([0, 1], chance, "Chance")], _axis(x_title, **_SHARE), _axis(y_title, **_SHARE)
        )

    return [
        (
            "Gains",
            "The known failures found as you work down the ranking.",
            curve("workload", "Rows reviewed", "recall", "Known failures found", (0, 1)),
        ),
        (
            "Calibration",
            "Near the diagonal, a probability can be taken at its word. Bars are 95% intervals.",
            _calibration(details["calibration"]),
        ),
        (
            "ROC",
            "The known failures found for each rate of false alarms. The AUC is the area below.",
            curve("false_alarm_rate", "False alarms", "recall", "Known failures found", (0, 1)),
        ),
        (
            "Precision and recall",
            "How many of the flagged rows are known failures, as more of those are found.",
            curve("recall", "Known failures found (recall)", "precision", "Precision", (rate, rate), start=1),
        ),
    ]


def predicted_against_actual(errors: Json) -> Figure:
    values = [*errors["predicted"], *errors["actual"]]
    ends = [min(values), max(values)]
    points = {
        "x": errors["predicted"],
        "y": errors["actual"],
        "mode": "markers",
        "name": "A tenth of the rows",
    }
    points["hovertemplate"] = "Predicted %{x:,.4~r}, actual %{y:,.4~r}<extra></extra>"
    return _figure([points, _guide(ends, ends, "Exact")], _axis("Mean predicted"), _axis("Mean actual"))


def coefficients(found: Json) -> Figure:
    terms = found["terms"][:MOST_WEIGHTS]
    sizes = [term["standardised"] for term in terms]
    bars: Figure = {"type": "bar", "orientation": "h", "x": sizes, "y": [term["label"] for term in terms]}
    bars["marker"] = {"color": ["var(--high)" if size > 0 else "var(--lowers)" for size in sizes]}
    bars["hovertemplate"] = "%{y}: %{x:.3f}<extra></extra>"
    if all(term["high"] is not None and term["value"] for term in terms):
        reach = [abs((t["high"] - t["value"]) * t["standardised"] / t["value"]) for t in terms]
        bars["error_x"] = {"array": reach, "color": "var(--ink)", "thickness": 1}
    return _figure(
        [bars], _axis("Weight of one standard deviation"), {"type": "category", "autorange": "reversed"}
    )


def effect(found: Json) -> Figure:
    """Steps hold about as many rows each, so the axis names them instead of measuring them."""
    is_figure = any(value is not None for value in found["values"])
    trace = {"x": list(range(len(found["labels"]))), "y": found["effects"], "text": found["labels"]}
    trace |= {"mode": "lines+markers"} if is_figure else {"type": "bar", "textposition": "none"}
    trace["hovertemplate"] = "%{text}: %{y:+.2f}<extra></extra>"
    traces = [trace]
    if is_figure and found["values"][-1] is None:  # Blank does not continue the line.
        traces = [
            trace | {name: trace[name][part] for name in ("x", "y", "text")}
            for part in (slice(-1), slice(-1, None))
        ]
    every = max(len(found["labels"]) // 5, 1) if is_figure else 1
    ticks = {"tickvals": trace["x"][::-every], "ticktext": found["labels"][::-every], "showgrid": False}
    return _figure(traces, ticks | {"zeroline": False}, {})


def tuning(found: Json) -> Figure:
    traces = []
    for share in sorted({trial["share"] for trial in found["trials"]}):
        trials = [trial for trial in found["trials"] if trial["share"] == share]
        # Early stopping finds other rounds on each share of the rows, for what is the same trial.
        tried = ({n: v for n, v in trial["parameters"].items() if n != "rounds"} for trial in trials)
        names = [parameters_in_words(parameters) for parameters in tried]
        figures = [trial["figure"] for trial in trials]
        traces.append({"y": names, "x": figures, "mode": "markers", "name": f"On {share:.0%} of the rows"})
    return _figure(traces, _axis(found["measure"]), {"type": "category", "autorange": "reversed"})


def stopping(errors: list[float]) -> Figure:
    line = {"x": list(range(1, len(errors) + 1)), "y": errors, "mode": "lines"}
    return _figure([line], _axis("Round of boosting"), _axis("Error on rows set aside"))


def parameters_in_words(parameters: Json) -> str:
    return ", ".join(f"{name} {value:g}" for name, value in parameters.items())


def boundary(found: Json) -> Figure:
    surface = {
        "type": "contour",
        **{"x": found["x"], "y": found["y"], "z": found["scores"]},
        "colorscale": [[0, "#f4f6f9"], [1, "#e58b83"]],
        "colorbar": {"tickformat": ".2~%", "thickness": 10, "outlinewidth": 0},
        "line": {"color": "#fff"},
        "hovertemplate": "%{x:,.3~r}, %{y:,.3~r}: %{z:.1%}<extra></extra>",
    }
    traces = [surface]
    for outcome, name, colour, symbol in (
        (0, "Other rows", "muted", "circle-open"),
        (1, "Known failures", "danger", "x"),
    ):
        x, y = ([point[axis] for point in found["points"] if point[2] == outcome] for axis in (0, 1))
        marker = {"color": f"var(--{colour})", "symbol": symbol, "size": 6}
        traces.append(
            {"x": x, "y": y, "mode": "markers", "name": name, "marker": marker, "hoverinfo": "skip"}
        )
    return _figure(traces, *(_axis(found[f"{a}_label"], range=[found[a][0], found[a][-1]]) for a in "xy"))


def leaderboard(entries: Sequence[Json]) -> Figure:
    aucs = [entry["auc"] for entry in entries]
    points: Figure = {
        "x": [auc["value"] for auc in aucs],
        "y": [e["label"] for e in entries],
        "mode": "markers",
    }
    points |= {"error_x": _interval(aucs, "value"), "hovertemplate": "%{y}: %{x:.3f}<extra></extra>"}
    return _figure(
        [points], _axis("AUC with its 95% interval"), {"type": "category", "autorange": "reversed"}
    )


def tree(nodes: Sequence[Json], at: int = 0, answer: str = "") -> Json:
    """The drawing's nodes, nested."""
    node = nodes[at]
    branches = [tree(nodes, node[side], side) for side in ("yes", "no") if node[side] is not None]
    return {**node, "answer": answer, "branches": branches, "risky": node["rate"] > 2 * nodes[0]["rate"]}


def _calibration(bins: Sequence[Json]) -> Figure:
    points: Figure = {
        "x": [b["predicted"] for b in bins],
        "y": [b["observed"] for b in bins],
        "name": "This model",
    }
    points |= {"mode": "lines+markers", "error_y": _interval(bins, "observed")}
    points |= {"hovertemplate": "Foreseen %{x:.1%}, observed %{y:.1%}<extra></extra>"}
    ends = [0, max(max(b["predicted"], b["observed"]) for b in bins)]
    axes = (_axis(title, tickformat=".1~%") for title in ("Probability given", "Rate of failures"))
    return _figure([points, _guide(ends, ends, "Exact")], *axes)


def _interval(estimates: Sequence[Json], value: str) -> Figure:
    above, below = [e["high"] - e[value] for e in estimates], [e[value] - e["low"] for e in estimates]
    return {"array": above, "arrayminus": below, "thickness": 1, "width": 3}


def _guide(x: Sequence[float], y: Sequence[float], name: str) -> Figure:
    line = {"dash": "dot", "width": 1, "color": "var(--muted)"}
    return {"x": x, "y": y, "name": name, "mode": "lines", "line": line, "hoverinfo": "skip"}


def _axis(title: str, **more: Any) -> Figure:
    return {"title": {"text": title}, **more}


def _figure(traces: Sequence[Json], x: Json, y: Json) -> Figure:
    named = len(traces) > 1 and "name" in traces[-1]
    return {"data": traces, "layout": {"xaxis": x, "yaxis": y, "showlegend": named}}
