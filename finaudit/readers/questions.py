"""What a file cannot tell, and the user must. Every kind of file asks in this one way."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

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

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(data["setting"], data["text"], tuple(map(tuple, data["choices"])), data["multiple"])

    @property
    def offer(self) -> str:
        """The choices in a line, for where there is no form to show them."""
        named = (f'"{value}"' + (f" ({label})" if label != value else "") for value, label in self.choices)
        return f"{'any' if self.multiple else 'one'} of {', '.join(named)}"


class Unsettled(DataError):
    """Reading stopped at a question that has no answer yet."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question


@contextmanager
def concerning(name: str, scope: str = "") -> Iterator[None]:
    """Make every refusal name this file. With a `scope`, its questions are answered as `scope.setting`."""
    try:
        yield
    except DataError as error:
        if not str(error).startswith(name):
            error.args = (f"{name}: {error}",)
        if isinstance(error, Unsettled):
            setting = f"{scope}.{error.question.setting}".lstrip(".")
            error.question = replace(error.question, setting=setting, text=str(error))
        raise


def answers_in(answers: Answers, scope: str) -> dict[str, Sequence[str]]:
    """Those for the second file that has this scope, under their plain names."""
    prefix = f"{scope}."
    return {name.removeprefix(prefix): values for name, values in answers.items() if name.startswith(prefix)}


def ask(answers: Answers, about: str, text: str, choices: Mapping[str, str]) -> str:
    """The chosen key of `choices`, or else `Unsettled`. The words of `about` name the setting."""
    setting = "_".join(re.findall(r"[^\W_]+", about.casefold()))[:80]
    given = answers.get(setting, ())
    if len(given) == 1 and given[0] in choices:
        return given[0]
    raise Unsettled(Question(setting, text, tuple(choices.items())))
