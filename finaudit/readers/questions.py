"""What a file cannot tell, and the user must. Every kind of file asks in this one way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scoring.errors import DataError

Answers = Mapping[str, Sequence[str]]
"""The values that were chosen, by `Question.setting`."""


@dataclass(frozen=True)
class Question:
    """One choice between readings.

    Attributes:
        setting: The name under which it is answered, on a page, in the API and on the command line.
        choices: Pairs of value and label.
        multiple: Several choices may be taken together.
    """

    setting: str
    text: str
    choices: tuple[tuple[str, str], ...]
    multiple: bool = False


class Unsettled(DataError):
    """Reading stopped at a question that has no answer yet."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question
