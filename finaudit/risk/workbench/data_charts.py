"""The pictures of the Data tab."""

from collections.abc import Sequence
from itertools import cycle

from finaudit.risk.workbench.report_charts import Figure
from finaudit.risk.workbench.wording import Json

_COLOURS = {"No": "var(--accent)", "Yes": "var(--high)", "Unknown": "var(--low)"}


def distribution(column: Json, outcomes: Sequence[str]) -> Figure:
    """In shares of each outcome's own rows, so that a rare one can be seen."""
    bins = column["bins"] if column["blank"] else column["bins"][:-1]
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": list(range(len(bins))),
            "y": [count / sum(counts) for count in counts[: len(bins)]],
            "customdata": list(zip(bins, counts, strict=False)),
            "marker": {"color": _COLOURS.get(name)},
            "hovertemplate": "%{customdata[0]}: %{customdata[1]:,} rows (%{y:.1%})",
        }
        for name, counts in zip(outcomes, column["counts"], strict=True)
        if any(counts)
    ]
    layout = {
        "xaxis": {"tickvals": list(range(len(bins))), "ticktext": bins, "tickangle": -40 * (len(bins) > 6)},
        "yaxis": {"tickformat": ".0%", "title": {"text": "Share of the outcome's rows"}},
    }
    return {"data": traces, "layout": layout}


def heat_map(overview: Json) -> Figure:
    names = overview["related"]
    trace = {
        "type": "heatmap",
        **{
            "x": names,
            "y": names,
            "z": overview["correlations"],
            "zmin": -1,
            "zmax": 1,
            "xgap": 1,
            "ygap": 1,
        },
        "colorscale": [[0, "var(--accent)"], [0.5, "#f8fafc"], [1, "var(--high)"]],
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "hovertemplate": "%{x}<br>%{y}<br>%{z:.2f}<extra></extra>",
    }
    axis = {
        "type": "category",
        "showgrid": False,
        "tickvals": names,
        "ticktext": [_short(n, 28) for n in names],
    }
    return {"data": [trace], "layout": {"xaxis": axis, "yaxis": axis | {"autorange": "reversed"}}}


def scatter_matrix(overview: Json, names: Sequence[str]) -> Figure:
    """The lower triangle, as plain SVG plots: Plotly's own matrix needs WebGL and `unsafe-eval`."""
    values = [overview["points"][overview["related"].index(name)] for name in names]
    size, traces = len(names) - 1, []
    layout: Figure = {
        "grid": {"rows": size, "columns": size, "pattern": "coupled", "xgap": 0.08, "ygap": 0.08}
    }
    shares = {column["name"] for column in overview["columns"] if column.get("is_percentage")}
    for place in range(size):
        for axis, shown in (("xaxis", place), ("yaxis", place + 1)):
            title = {"text": _short(names[shown], 26)}
            layout[f"{axis}{_suffix(place)}"] = {
                "title": title,
                "range": _bulk(values[shown]),
                "automargin": True,
                "tickformat": "~%" if names[shown] in shares else "",
            }
    spare = cycle(("var(--accent)", "var(--medium)", "var(--lowers)", "var(--high)", "var(--navy)"))
    symbols = cycle(("circle", "x", "diamond", "square"))
    for code, (outcome, colour, symbol) in enumerate(zip(overview["outcomes"], spare, symbols, strict=False)):
        own = [row for row, found in enumerate(overview["point_outcomes"]) if found == code]
        marker = {"color": _COLOURS.get(outcome, colour), "size": 5, "opacity": 0.6, "symbol": symbol}
        traces += [
            {
                "x": [values[across][row] for row in own],
                "y": [values[down + 1][row] for row in own],
                **{"xaxis": f"x{_suffix(across)}", "yaxis": f"y{_suffix(down)}", "mode": "markers"},
                **{"name": outcome, "legendgroup": outcome, "showlegend": not down, "marker": marker},
            }
            for down in range(size)
            for across in range(down + 1)
        ]
    return {"data": traces, "layout": layout}


def _bulk(values: Sequence[float | None]) -> list[float] | None:
    """The range of all but the extreme 3% at each end."""
    ordered = sorted(value for value in values if value is not None) or [0]
    cut = len(ordered) * 3 // 100
    low, high = ordered[cut], ordered[-cut - 1]
    return [low - (high - low) / 20, high + (high - low) / 20] if high > low else None


def _suffix(place: int) -> str:
    return str(place + 1) if place else ""


def _short(name: str, width: int) -> str:
    return name if len(name) <= width else name[: width - 1] + "…"
