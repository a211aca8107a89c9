"""What cases need of a client's accounts. The app that keeps them registers how to find them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

from finaudit.cases.models import Case


@dataclass(frozen=True)
class BookAccount:
    id: int
    label: str
    area: str


class AccountFinder(Protocol):
    def find(self, names: Iterable[str]) -> dict[str, BookAccount]:
        """By each name that is the label, the number or the name of exactly one account."""

    def offered(self, area: str) -> list[str]:
        """Labels to suggest to someone who types an account."""

    def reasons(self, area: str) -> list[dict[str, str]]:
        """Why the area needs attention, weightiest first. Each has a `text` and a `code`."""


_keepers: list[Callable[[int, int], AccountFinder | None]] = []


def register(keeper: Callable[[int, int], AccountFinder | None]) -> None:
    """`keeper` takes the ids of an engagement and an entity."""
    _keepers.append(keeper)


def books_of(case: Case) -> AccountFinder | None:
    """The case may be unsaved."""
    return next(filter(None, (keeper(case.engagement_id, case.entity_id) for keeper in _keepers)), None)
