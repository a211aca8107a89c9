"""One page of the ranking as headings and cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from finaudit.risk.columns import ColumnSource, Form, ListColumn, likeliest_of
from finaudit.risk.models import Ranking, Score
from finaudit.risk.scales import scale_of
from finaudit.web import formats
from scoring.concerns.signs import PARTS, Concern

_CLASSES = {
    **dict.fromkeys((Form.COUNT, Form.SCORE, Form.LOSS, Form.NUMBER), "num"),
    Form.CONCERN: "num wide-only",
    Form.SHARE: "num wide-only muted",
    Form.POINTS: "num wide-only muted",
    Form.REASONS: "why",
}


@dataclass(frozen=True)
class Heading:
    """`leads` marks the column that the ranking is in the order of."""

    name: str
    text: str
    title: str
    classes: str
    sort: str
    leads: bool
    unit: str


def page_table(
    ranking: Ranking, scores: Sequence[Score], sort: str
) -> tuple[list[Heading], list[tuple[Score, list[tuple[Heading, str]]]]]:
    """The columns after the rank and the entity, which lead each row, and each score with its cells."""
    columns = [
        column
        for column in sorted(ranking.columns, key=lambda column: column.place)
        if column.heading and column.source is not ColumnSource.LIST and not _is_idle(column, scores, sort)
        if not _is_out_of_place(column, ranking)
    ]
    headings = [_heading(column, ranking) for column in columns]
    pairs = list(zip(columns, headings, strict=True))
    return headings, [(s, [(h, _text(c, getattr(s, c.name), ranking)) for c, h in pairs]) for s in scores]


def _is_idle(column: ListColumn, scores: Sequence[Score], sort: str) -> bool:
    sorts = bool(column.sort) and column.sort == sort.lstrip("-")
    return column.sparse and not sorts and all(getattr(s, column.name) in (None, "") for s in scores)


def _is_out_of_place(column: ListColumn, ranking: Ranking) -> bool:
    """The concern that it ranks by is the score. The parts of one that stands beside are on the entity."""
    concern = ranking.run.concern
    return column.name == concern or (column.name in PARTS and concern != Concern.MISSTATEMENT)


def _heading(column: ListColumn, ranking: Ranking) -> Heading:
    text, title, run = column.heading, column.help * (column.form in (Form.CONCERN, Form.SHARE)), ranking.run
    if column.name == "score":
        text, title = run.scale.heading, f"{run.score_label}. {run.scale.sentence}"
    leads = column.name == ranking.priority_name
    classes = "industry wide-only muted" if column.name == "industry" else _CLASSES.get(column.form, "")
    return Heading(
        column.name,
        text,
        title,
        classes,
        column.sort,
        leads,
        run.unit * (column.name == ("expected_loss" if ranking.has_losses else "exposure")),
    )


def _text(column: ListColumn, value: Any, ranking: Ranking) -> str:
    """Blank for what the template draws itself."""
    match column.form:
        case Form.SCORE:
            return ranking.run.scale.text(value)
        case Form.CONCERN:
            return scale_of("percentile").text(value)
        case Form.SHARE:
            return formats.percent(value, 0)
        case Form.POINTS:
            return ranking.run.scale.points(value)
        case Form.COUNT | Form.LOSS | Form.NUMBER:
            return formats.number(value)
        case Form.CLASSES:
            return likeliest_of(value)
        case Form.TEXT:
            return value[:1].upper() + value[1:]
    return ""
