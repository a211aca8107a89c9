"""What the packed values of an observation mean, as frozen with each version of a portfolio's data."""

from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any, Self

from finaudit.readers.observations.mapping import OutcomeKind

MAILBOX = "Mailbox"  # the name of the key, where the people were made from their mail
UNITS = {1.0: "ones", 1e3: "thousands", 1e6: "millions", 1e9: "billions"}


class ColumnKind(StrEnum):
    FIGURE = "figure"
    DATE = "date"
    CATEGORY = "category"
    NAME = "name"
    EMAIL = "email"


@dataclass(frozen=True)
class Column:
    """One stored column. Its `position` never changes, so older observations stay readable.

    Attributes:
        position: The place in `Observation.texts` (text of any kind) or `Observation.figures`.
        item: The standard line item that the column holds, such as `total_assets`.
        included: False keeps the column stored and shown, but out of every analysis.
        as_category: The figures are whole-number codes, to be analysed as categories.
    """

    name: str
    kind: ColumnKind
    position: int
    item: str = ""
    included: bool = True
    as_category: bool = False

    @property
    def is_text(self) -> bool:
        return self.kind not in (ColumnKind.FIGURE, ColumnKind.DATE)

    @property
    def is_input(self) -> bool:
        return self.included and self.kind not in (ColumnKind.NAME, ColumnKind.EMAIL)


@dataclass(frozen=True)
class Schema:
    """The columns and analysis settings of one version.

    Attributes:
        key_name: The heading of the user's key column; likewise for period, outcome and loss,
            which are blank when the portfolio has none.
        percentages: The names of the figures that files wrote as percentages.
        classes: With several classes, `Observation.outcome` is a position in this list.
        excluded: The ids of the entities that analyses leave out.
        case_outcomes: Whether outcomes recorded in cases join the snapshot.
        filed: Whether filings were imported, whose interim periods are years to date.
        reports: The ids of the imports whose reports count.
        tone: The id of the import whose lists of words replace ours, or 0.
        messages: A digest of the portfolio's messages and of whose addresses they have; blank without any.
    """

    columns: tuple[Column, ...] = ()
    key_name: str = ""
    period_name: str = ""
    outcome_name: str = ""
    loss_name: str = ""
    outcome_kind: OutcomeKind = OutcomeKind.YES_NO
    classes: tuple[str, ...] = ()
    industry: str = ""
    unit: float | None = None
    currency: str = ""
    percentages: tuple[str, ...] = ()
    excluded: tuple[int, ...] = ()
    case_outcomes: bool = False
    filed: bool = False
    messages: str = ""
    reports: tuple[int, ...] = ()
    tone: int = 0

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        schema = cls(**stored)
        return replace(
            schema,
            columns=tuple(Column(**{**c, "kind": ColumnKind(c["kind"])}) for c in stored["columns"]),
            outcome_kind=OutcomeKind(schema.outcome_kind),
            classes=tuple(schema.classes),
            percentages=tuple(schema.percentages),
            excluded=tuple(schema.excluded),
            reports=tuple(schema.reports),
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)

    def of_kind(self, kind: ColumnKind) -> Column | None:
        return next((column for column in self.columns if column.kind == kind), None)

    @property
    def items(self) -> dict[str, str]:
        """Standard line item to the included column that holds it."""
        return {c.item: c.name for c in self.columns if c.item and c.included and not c.as_category}

    @property
    def amount_columns(self) -> list[str]:
        figures = (
            c.name for c in self.columns if c.kind == ColumnKind.FIGURE and c.included and not c.as_category
        )
        return [name for name in figures if name not in self.percentages]

    @property
    def amounts(self) -> str:
        """Such as "EUR thousands"; blank if neither is known."""
        return f"{self.currency} {UNITS[self.unit] if self.unit and self.unit > 1 else ''}".strip()

    @property
    def model_inputs(self) -> Self:
        """The settings whose change makes a trained model out of date."""
        return replace(self, percentages=(), excluded=(), case_outcomes=False)

    def width(self, *, texts: bool) -> int:
        return sum(column.is_text == texts for column in self.columns)
