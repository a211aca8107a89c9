"""What the user says about a file whose columns are fields: a journal, a trial balance or mail.

Each kind has a subclass, a `propose_*(table, mapping)` that fills in the columns, and a reader. Reading
with a proposed mapping gives the same as reading with the mapping that it was proposed from.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from enum import StrEnum
from typing import Any, ClassVar, Self

from finaudit.readers.names import listed, quoted
from finaudit.readers.questions import Answers, Question, Unsettled
from scoring.errors import DataError


class FieldName(StrEnum):
    """A field, declared as `ENTRY = "entry", "Entry number"`."""

    label: str

    def __new__(cls, value: str, label: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.label = value, label or value.capitalize()
        return member


@dataclass(frozen=True)
class FieldMapping:
    """Whatever is left out is recognised from the file.

    Attributes:
        columns: Each field's column; "" says that the file has none.
        sheet: For `files.open_table`, which the caller gives it to.
        answers: By `Question.setting`. Use `answering` to add some.
    """

    FIELDS: ClassVar[type[FieldName]]

    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    answers: Answers = field(default_factory=dict)

    def __post_init__(self) -> None:
        if unknown := [name for name in self.columns if name not in set(self.FIELDS)]:
            raise DataError(f"There is no field {listed(unknown)}. There are {listed([*self.FIELDS], 20)}.")
        answers = {name: list(values) for name, values in self.answers.items()}
        # These answers have an attribute of their own, which pages and options also set.
        for name, allowed in (("sheet", None), ("decimal", (".", ",")), ("date_order", ("dmy", "mdy"))):
            if values := answers.pop(name, None):
                if allowed and values[0] not in allowed:
                    raise DataError(f"The answer to {quoted(name)} must be one of {listed(allowed)}.")
                object.__setattr__(self, name, values[0])
        object.__setattr__(self, "answers", answers)

    def answering(self, answers: Answers) -> Self:
        return replace(self, answers={**self.answers, **answers})

    def answers_to(self, question: Question) -> list[str]:
        """The chosen values. Raises `Unsettled` unless they are among the question's choices."""
        values, offered = list(self.answers.get(question.setting, ())), dict(question.choices)
        if not values or any(v not in offered for v in values) or (values[1:] and not question.multiple):
            raise Unsettled(question)
        return values

    def answer(self, setting: str, text: str, choices: Mapping[str, str]) -> str:
        """The answer to a question with one choice, by value and label. Raises `Unsettled` if it has none."""
        return self.answers_to(Question(setting, text, tuple(choices.items())))[0]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{each.name: data[each.name] for each in fields(cls) if each.name in data})
