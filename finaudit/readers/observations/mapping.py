"""How a table is to be read: proposed, corrected by the user, and remembered as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from finaudit.readers.names import find_name, listed, quoted
from finaudit.readers.questions import Answers, Question
from scoring.errors import DataError

DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first"}


class Layout(StrEnum):
    OBSERVATIONS = "observations"  # One row per observation.
    LINE_ITEMS = "line_items"  # One row per line item, with its amount.
    STATEMENT = "statement"  # Line items down, periods across.


class ColumnRole(StrEnum):
    KEY = "key"
    NAME = "name"
    PERIOD = "period"
    PERIOD_MONTHS = "period_months"  # The length of a period that is given by its last day.
    PERIOD_PART = "period_part"  # The quarter or month, where the period column has only the year.
    OUTCOME = "outcome"
    LOSS = "loss"
    FIGURE = "figure"
    DATE = "date"
    CATEGORY = "category"
    EMAIL = "email"  # Kept to match messages to people, and never a model input.
    TEXT = "text"  # An annual report, or its discussion.
    LEFT_OUT = "left_out"

    @property
    def label(self) -> str:
        special = {
            "period_months": "Period length in months",
            "period_part": "Quarter or month",
            "email": "Email address",
            "text": "Report's text",
        }
        return special.get(self.value, self.value.replace("_", " ").capitalize())


SINGLE_ROLES = (
    ColumnRole.KEY,
    ColumnRole.NAME,
    ColumnRole.PERIOD,
    ColumnRole.PERIOD_MONTHS,
    ColumnRole.PERIOD_PART,
    ColumnRole.OUTCOME,
    ColumnRole.LOSS,
    ColumnRole.TEXT,
)
INPUT_ROLES = (ColumnRole.FIGURE, ColumnRole.DATE, ColumnRole.CATEGORY)


class OutcomeKind(StrEnum):
    YES_NO = "yes_no"
    CLASSES = "classes"
    NUMBER = "number"


@dataclass(frozen=True)
class MappedColumn:
    """One column of the table, seen with one row per observation whatever the file's layout.

    Attributes:
        reason: Why this role is proposed, as a sentence for the user.
        samples: A few cells as the file spells them.
        item: The standard line item that a figure holds (`total_assets`).
        blank_is_zero: A blank figure is nil, as in pay, and not unknown.
    """

    name: str
    role: ColumnRole
    reason: str = ""
    samples: tuple[str, ...] = ()
    item: str | None = None
    blank_is_zero: bool = False


@dataclass(frozen=True)
class ColumnMapping:
    """Everything that decides how a table becomes observations.

    Attributes:
        sheet: The sheet that this mapping describes. Pass it to `open_table`.
        item_column: In the two layouts with line items down, the file's column that names them.
        amount_column: With one row per line item, the file's column of amounts.
        entity: The key of every row, for a file about one entity that has no key column.
        decimal: `.` or `,`, for columns whose own cells do not show it.
        date_order: `dmy` or `mdy`, for columns whose own cells do not show it.
        yes_words: The outcomes that mean yes. Every other word means no, unless `no_words` lists those.
        period_months: The length of periods that are given as dates; 0 for single days.
        year_end: The month in which a period given as a year, half or quarter of a year ends its year.
        unit: What one unit of an amount is worth (1, 1e3, 1e6).
        industry: The category column that holds the industry.
        excluded: Keys of entities to set aside.
        included: Keys that are entities although they look like totals.
        answers: To the questions that have no field of their own here.
        questions: What must be answered before the table can be read.
    """

    columns: tuple[MappedColumn, ...] = ()
    layout: Layout = Layout.OBSERVATIONS
    sheet: str | None = None
    item_column: str | None = None
    amount_column: str | None = None
    entity: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    outcome_kind: OutcomeKind = OutcomeKind.YES_NO
    yes_words: tuple[str, ...] = ()
    no_words: tuple[str, ...] = ()
    period_months: int | None = None
    year_end: int = 12
    unit: float | None = None
    currency: str | None = None
    industry: str | None = None
    excluded: tuple[str, ...] = ()
    included: tuple[str, ...] = ()
    answers: Answers = field(default_factory=dict)
    questions: tuple[Question, ...] = ()

    def having(self, *roles: ColumnRole) -> list[MappedColumn]:
        return [column for column in self.columns if column.role in roles]

    def name_of(self, role: ColumnRole) -> str | None:
        """The column that has a role which only one may have."""
        return next((column.name for column in self.having(role)), None)

    def column(self, name: str) -> MappedColumn:
        """The column of that name, whatever the letter case and spacing."""
        names = [column.name for column in self.columns]
        return self.columns[names.index(find_name(name, names))]

    def change(self, name: str, **changes: Any) -> Self:
        """This mapping with fields of one column changed: `change("SIC", role=Role.CATEGORY)`."""
        old = self.column(name)
        return replace(self, columns=tuple(replace(c, **changes) if c is old else c for c in self.columns))

    def answer(self, setting: str, values: Sequence[str]) -> Self:
        """This mapping with a question settled by the values of the chosen `Question.choices`."""
        if not values:
            return self
        changes: dict[str, Any] = {setting: values[0]}
        if setting not in ("decimal", "date_order", "yes_words"):
            changes = {"answers": {**self.answers, setting: list(values)}}
        if setting == "yes_words":
            offered = [value for q in self.questions if q.setting == setting for value, _ in q.choices]
            kept = [word for word in self.yes_words if offered and word not in offered]
            no_words = [word for word in dict.fromkeys([*self.no_words, *offered]) if word not in values]
            changes = {"yes_words": (*kept, *values), "no_words": tuple(no_words)}
        return replace(self, questions=tuple(q for q in self.questions if q.setting != setting), **changes)

    def check(self) -> None:
        """Raise `DataError` unless the roles and settings fit together."""
        for role in SINGLE_ROLES:
            if len(names := [column.name for column in self.having(role)]) > 1:
                raise DataError(f"Only one column can be the {role.label.lower()}, but {listed(names)} are.")
        if not self.having(ColumnRole.KEY) and not self.entity:
            raise DataError("No column is the key. Choose the column that tells the entities apart.")
        if self.having(ColumnRole.PERIOD_MONTHS, ColumnRole.PERIOD_PART) and not self.having(
            ColumnRole.PERIOD
        ):
            raise DataError("A column holds part of the period, but no column is the period.")
        items = [column.item for column in self.having(ColumnRole.FIGURE) if column.item]
        for item in dict.fromkeys(items):
            if items.count(item) > 1:
                names = [column.name for column in self.having(ColumnRole.FIGURE) if column.item == item]
                raise DataError(f"Only one column can be the line item {item}, but {listed(names)} are.")
        for value, allowed, what in (
            (self.decimal, (None, ".", ","), "decimal mark"),
            (self.date_order, (None, *DATE_ORDERS), "order of day and month"),
            (self.year_end, range(1, 13), "month of the year end"),
            (self.period_months or 0, range(25), "length of a period in months"),
        ):
            if value not in allowed:
                raise DataError(f"{quoted(str(value))} cannot be the {what}.")

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def to_remember(self) -> dict[str, Any]:
        """As `to_json`, but short. Only a column that was left out still needs its samples and reason."""
        kept = (
            c if c.role == ColumnRole.LEFT_OUT else replace(c, samples=(), reason="") for c in self.columns
        )
        return self.to_json() | {"columns": list(map(_without_defaults, kept))}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """The reverse of `to_json`. Fields that are absent take their defaults."""
        fields = _tuples(data)
        columns = (MappedColumn(**_tuples(column)) for column in data.get("columns", ()))
        fields["columns"] = tuple(replace(column, role=ColumnRole(column.role)) for column in columns)
        fields["questions"] = tuple(Question(**_tuples(q)) for q in data.get("questions", ()))
        fields["layout"] = Layout(data.get("layout", cls.layout))
        fields["outcome_kind"] = OutcomeKind(data.get("outcome_kind", cls.outcome_kind))
        return cls(**fields)


def _without_defaults(column: MappedColumn) -> dict[str, Any]:
    usual = vars(MappedColumn)
    return {name: value for name, value in vars(column).items() if name not in usual or usual[name] != value}


def _tuples(data: dict[str, Any]) -> dict[str, Any]:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return {name: frozen(value) for name, value in data.items()}
