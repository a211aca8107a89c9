"""Which signs a run computed and which it could not, for its page and its model card alike."""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from finaudit.risk.workbench.wording import FigureTable, Json
from finaudit.web.formats import number
from scoring.concerns.signs import Concern


@dataclass(frozen=True)
class Use:
    title: str
    computed: FigureTable
    missing: list[str]


def sign_uses(report: Json) -> list[Use]:
    concerns = groupby(report.get("signs", ()), itemgetter("concern"))
    return [_use(Concern(concern), list(signs)) for concern, signs in concerns]


def _use(concern: Concern, signs: list[Json]) -> Use:
    rows = [
        (_name(sign), number(sign["rows"]), "" if sign["raised"] is None else number(sign["raised"]))
        for sign in signs
        if sign["rows"]
    ]
    return Use(
        f"{concern.label}: {len(rows)} of {len(signs)} signs computed",
        FigureTable(("Sign", "Rows computed", "Rows marked"), rows),
        [f"{_name(sign)} lacks {sign['lacks']}." for sign in signs if not sign["rows"]],
    )


def _name(sign: Json) -> str:
    return f"{sign['label']} ({sign['part']})" if sign["part"] else sign["label"]
