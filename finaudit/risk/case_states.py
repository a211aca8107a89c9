"""What the ranking needs to know of cases, which lie in a layer above and register themselves here."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from django.db.models import QuerySet


class CaseMark(NamedTuple):
    """An entity's current case and its state, or its dismissal and "dismissed"."""

    pk: int
    state: str


class CaseStates(Protocol):
    @property
    def CHOICES(self) -> Sequence[tuple[str, str]]: ...

    def by_case(self, scores: QuerySet[Any], user: Any, choice: str) -> Any:
        """It is always applied, also for a blank choice."""

    def marks(self, user: Any, entities: Iterable[int] | QuerySet[Any]) -> dict[int, CaseMark]: ...

    def dismissed_in(self, portfolio_id: int) -> list[int]:
        """The entities with a standing dismissal, whoever asks."""


_registered: list[CaseStates] = []


def register(states: CaseStates) -> None:
    _registered[:] = [states]


def case_states() -> CaseStates:
    return _registered[0]


def hidden_by_default(scores: QuerySet[Any], user: Any) -> QuerySet[Any]:
    """The few scores that a list without a case filter leaves out, found from the dismissals."""
    dismissed = case_states().by_case(scores, user, "dismissed")
    return dismissed.exclude(pk__in=case_states().by_case(dismissed, user, "").values("pk"))
