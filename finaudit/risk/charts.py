"""The pictures of one entity's score."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import floor
from typing import Any

from finaudit.risk.explaining import ScoreBreakdown, Step
from finaudit.risk.models import Ranking, Score
from finaudit.risk.scales import Scale
from finaudit.web import formats


@dataclass(frozen=True)
class Bar:
    """One line of a waterfall. `left` and `width` are percentages of the chart's width."""

    label: str
    sentence: str
    text: str
    kind: str
    left: float
    width: float


def waterfall(account: ScoreBreakdown, score: float, scale: Scale) -> list[Bar]:
    """From the base to the score, in points that add up as they are printed.

    `score` is the stored one, which the last line writes as every other page does.
    """
    levels = list(accumulate((step.amount for step in account.steps), initial=account.base))
    places = 1 if max(levels) >= 0.02 else 2
    base, *amounts = _rounded_to_add_up(
        [account.base, *(step.amount for step in account.steps)], places, round(100 * score, places)
    )
    low = min(0, *levels)
    stretch = 100 / (max(levels) - low or 1)

    def bar(step: Step, text: str, kind: str, start: float, end: float) -> Bar:
        left, width = (min(start, end) - low) * stretch, abs(end - start) * stretch
        return Bar(step.label, step.sentence, text, kind, round(left, 2), round(width, 2))

    def total(label: str, text: str, level: float) -> Bar:
        return bar(Step(label, "", level), text, "total", 0, level)

    return [
        total(scale.start, formats.number(base, places) + scale.sign, account.base),
        *(
            bar(step, formats.signed(points, places), "up" if end > start else "down", start, end)
            for step, points, (start, end) in zip(account.steps, amounts, pairwise(levels), strict=True)
        ),
        total(scale.heading, scale.text(score), levels[-1]),
    ]


def rounded_movements(account: ScoreBreakdown, score: float) -> list[tuple[Step, float]]:
    """Each movement since the previous period with its points, which add up to the printed change."""
    change = round(100 * score, 1) - round(100 * account.previous_score, 1)
    points = _rounded_to_add_up([step.amount for step in account.movements], 1, change)
    return [(step, amount) for step, amount in zip(account.movements, points, strict=True) if amount]


def _rounded_to_add_up(amounts: list[float], places: int, total: float) -> list[float]:
    """In points. Those with the largest remainders are rounded up, until they give the rounded total."""
    unit = 10**places
    exact = [100 * unit * amount for amount in amounts]
    whole = [floor(value) for value in exact]
    missing = round(total * unit) - sum(whole)
    order = sorted(range(len(exact)), key=lambda i: whole[i] - exact[i])
    for i in order[:missing] if missing >= 0 else order[missing:]:
        whole[i] += 1 if missing > 0 else -1
    return [value / unit for value in whole]


def history(scores: list[Score], ranking: Ranking) -> dict[str, Any]:
    """Of scores that are assessed."""
    scale = ranking.run.scale
    trace = {
        "x": [score.period_label for score in scores],
        "y": [100 * (score.score or 0) for score in scores],
        "text": [f"{scale.text(score.score)}, {score.band} band" for score in scores],
        "links": [f"?period={score.period_end}" for score in scores],
        "hovertemplate": "%{x}: %{text}<extra></extra>",
        "mode": "lines+markers",
        "cliponaxis": False,
        "line": {"color": "var(--low)", "width": 1.5},
        "marker": {
            "size": 10,
            "color": [f"var(--{score.band})" for score in scores],
            "symbol": [{"high": "triangle-up", "medium": "diamond"}.get(s.band, "circle") for s in scores],
        },
    }
    layout = {
        "xaxis": {"type": "category", "showgrid": False},
        "yaxis": {"rangemode": "tozero", "ticksuffix": scale.sign},
    }
    return {"data": [trace], "layout": layout}
