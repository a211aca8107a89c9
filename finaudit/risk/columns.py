"""The ranking's columns, declared once for the page, the exports, the API and the command line.

The command line has no Django, so nothing here may import it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from scoring.results.bands import Band

if TYPE_CHECKING:
    from scoring.model import Scores
    from scoring.ranker import Reason

REASONS_IN_FILES = 3


class Form(Enum):
    """What a column holds, which decides how each interface writes it."""

    COUNT = auto()
    SCORE = auto()  # From 0 to 1. Pages show it on the run's scale.
    CONCERN = auto()  # As a score, but of a concern or one of its parts, whatever the run's scale is.
    SHARE = auto()
    POINTS = auto()  # The difference of two scores.
    LOSS = auto()
    NUMBER = auto()
    TEXT = auto()
    FLAG = auto()
    BAND = auto()
    REASONS = auto()  # A list of `text` and `code`. In files, `reason_1` onwards.
    CLASSES = auto()  # A probability by name. In files, `likeliest_class` and `probability_NAME`.
    CASE = auto()


class ColumnSource(Enum):
    MODEL = auto()  # An attribute of `Scores` and `Explanation`, and a field of `Score`.
    LIST = auto()  # The row's place among the others.
    PORTFOLIO = auto()  # An attribute of `Score` alone, so the command line lacks it.


@dataclass(frozen=True)
class ListColumn:
    """
    Attributes:
        name: In files and in the API, and of the attribute that holds it.
        heading: On the page, where `place` orders the columns. Blank if it is no column there.
        sort: The name of its order in `finaudit.risk.filters.SORTS`.
        sparse: A page on which it is blank throughout leaves it out.
    """

    name: str
    heading: str
    place: int
    form: Form
    source: ColumnSource = ColumnSource.MODEL
    help: str = ""
    sort: str = ""
    sparse: bool = False


_OF_STATEMENTS = "The score of statements by this concern, without outcomes. Blank if it is not assessed."
_BESIDE = (
    "If the ranking is by something else: this concern's first reason where it is high, or what is lacking."
)

# Files have them in this order after the entity and its period. Scripts rely on it, so add at the end.
# fmt: off
COLUMNS = (
    ListColumn("rank", "Rank", 0, Form.COUNT, ColumnSource.LIST, sort="rank"),
    ListColumn("score", "Score", 20, Form.SCORE,
               help="Blank, like the rank, where the band is `not assessed`."),
    ListColumn("band", "Band", 30, Form.BAND),
    ListColumn("reasons", "Why it is here", 80, Form.REASONS, help="None are stored in the low band."),
    ListColumn("expected_loss", "Expected loss", 10, Form.LOSS),
    ListColumn("predicted", "Predicted", 40, Form.NUMBER, help="The value of a numeric outcome."),
    ListColumn("classes", "Likeliest", 41, Form.CLASSES, help="The probability of each of several classes."),
    ListColumn("outcome", "Outcome", 70, Form.TEXT, ColumnSource.PORTFOLIO, "In words, where it is known.",
           sparse=True),
    ListColumn("change", "Change", 60, Form.POINTS, ColumnSource.PORTFOLIO,
               "Of the score, since the last run.", sort="change", sparse=True),
    ListColumn("case", "Case", 90, Form.CASE, ColumnSource.PORTFOLIO,
           "The state of the entity's current case, `dismissed`, or blank."),
    ListColumn("old_figures", "", 0, Form.FLAG, ColumnSource.PORTFOLIO,
           "The entity's latest figures are a year or more behind the portfolio's newest."),
    ListColumn("industry", "Industry", 5, Form.TEXT, sparse=True),
    ListColumn("coverage", "Coverage", 50, Form.SHARE,
           help="Without outcomes, the share of the signs that could be computed."),
    ListColumn("distress", "Distress", 45, Form.CONCERN, help=_OF_STATEMENTS, sort="distress"),
    ListColumn("misstatement", "Misstatement", 46, Form.CONCERN, help=_OF_STATEMENTS, sort="misstatement"),
    ListColumn("pressure", "Pressure", 31, Form.CONCERN, help="The pressure to misstate, scored on its own."),
    ListColumn("traces", "Traces", 32, Form.CONCERN, help="The traces of misstatement, scored on their own."),
    ListColumn("distress_reason", "", 0, Form.TEXT, help=_BESIDE),
    ListColumn("misstatement_reason", "", 0, Form.TEXT, help=_BESIDE),
    ListColumn("exposure", "Exposure", 11, Form.LOSS, help="The amount at stake, where a column was named."),
)
# fmt: on
OF_THE_MODEL = tuple(column for column in COLUMNS if column.source is ColumnSource.MODEL)
_EXCEL = {
    **dict.fromkeys((Form.SCORE, Form.CONCERN, Form.POINTS), "0.0000"),
    Form.SHARE: "0%",
    Form.LOSS: "#,##0.00",
}

Values = Mapping[str, Any]
"""By the name of a column, a sequence with an entry for each row."""


def model_values(scores: "Scores") -> dict[str, Any]:
    """The `Values` of those of the model's columns that these scores have."""
    each_row = zip(*(chances.tolist() for chances in scores.classes.values()), strict=True)
    values = {column.name: getattr(scores, column.name) for column in OF_THE_MODEL} | {
        "band": list(map({band: band.value for band in Band}.get, scores.band)),
        "reasons": [plain_reasons(found) if found else () for found in scores.reasons],
        "classes": [dict(zip(scores.classes, row, strict=True)) for row in each_row] or None,
    }
    return {name: value for name, value in values.items() if value is not None}


def plain_reasons(reasons: Iterable["Reason"]) -> list[dict[str, str]]:
    return [{"text": reason.sentence, "code": reason.code} for reason in reasons]


def likeliest_of(chances: Mapping[str, float] | None) -> str:
    return max(chances, key=chances.__getitem__) if chances else ""


def in_files(values: Values, classes: Sequence[str]) -> dict[str, Any]:
    """These columns as CSV and XLSX have them, by heading. `classes` names the outcome's, if any."""
    flat: dict[str, Any] = {}
    for column in (column for column in COLUMNS if column.name in values):
        own = values[column.name]
        if column.form is Form.REASONS:
            for place in range(REASONS_IN_FILES):
                flat[f"reason_{place + 1}"] = [r[place]["text"] if place < len(r) else None for r in own]
        elif column.form is Form.CLASSES:
            flat["likeliest_class"] = list(map(likeliest_of, own))
            flat |= {f"probability_{name}": [row and row[name] for row in own] for name in classes}
        else:
            flat[column.name] = own
    return flat


def excel_formats(classes: Sequence[str]) -> dict[str, str]:
    formats = {column.name: _EXCEL[column.form] for column in COLUMNS if column.form in _EXCEL}
    return formats | {f"probability_{name}": _EXCEL[Form.SCORE] for name in classes}
