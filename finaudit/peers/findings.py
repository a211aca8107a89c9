"""A segmentation's "Does not fit" lists, ready to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from finaudit.peers.models import Segmentation
from finaudit.portfolios.models import Entity


@dataclass(frozen=True)
class Misfit:
    """`distance` is from the group's centre, as a multiple of its median member's."""

    entity: Entity
    period: str
    group: str
    distance: float
    causes: list[str]


@dataclass(frozen=True)
class Lookalike:
    entity: Entity
    declared: str
    resembles: str
    votes: int


def misfits(segmentation: Segmentation, stored: Sequence[dict[str, Any]]) -> list[Misfit]:
    """`stored` is a page of the segmentation's findings."""
    names, placements = segmentation.group_names(), _placements(segmentation, stored)
    whose = "group, all periods" if segmentation.has_periods else "whole group"

    def in_words(cause: dict[str, Any]) -> str:
        figure = segmentation.figures[cause["figure"]]
        value, median = figure.show(cause["value"]), figure.show(cause["median"])
        return f"{figure.label} is {value} ({whose}: {median})"

    return [
        Misfit(
            placements[each["row"]].entity,
            placements[each["row"]].period_label,
            names[each["group"]],
            each["distance"],
            [in_words(cause) for cause in each["causes"]],
        )
        for each in stored
    ]


def lookalikes(segmentation: Segmentation, stored: Sequence[dict[str, Any]]) -> list[Lookalike]:
    placements = _placements(segmentation, stored)
    return [
        Lookalike(placements[each["row"]].entity, each["declared"], each["resembles"], each["votes"])
        for each in stored
    ]


def _placements(segmentation: Segmentation, stored: Sequence[dict[str, Any]]) -> dict[int, Any]:
    found = segmentation.placements.filter(row__in=[each["row"] for each in stored]).select_related("entity")
    return {placement.row: placement for placement in found}
