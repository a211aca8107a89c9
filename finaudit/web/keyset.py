"""Paging by the values of the last row seen: any page costs the same, and no row comes twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol

from django.db.models import Q, QuerySet


class Seekable(Protocol):
    """Rows that are not in the database. They are read forwards, along one field."""

    def after(self, last: Any, count: int, /) -> list[Any]: ...


@dataclass(frozen=True)
class Keyset:
    """`order` is as for `order_by`. Its fields must be never null, together unique, and indexed."""

    rows: QuerySet[Any] | Seekable
    order: Sequence[str]

    def read(self, place: list[Any] | None, size: int, *, backwards: bool = False) -> tuple[list[Any], bool]:
        """The rows next to a place, or at the list's start or end, and whether more lie beyond them."""
        if isinstance(self.rows, QuerySet):
            rows = self.rows.order_by(*self.order)
            rows = rows if place is None else rows.filter(self._beyond(place, backwards))
            found = list((rows.reverse() if backwards else rows)[: size + 1])
        else:
            found = self.rows.after(place[0] if place else None, size + 1)
        return found[:size][:: -1 if backwards else 1], len(found) > size

    def place_of(self, row: Any) -> list[Any]:
        """In values that JSON can hold."""
        values = (reduce(getattr, name.lstrip("-").split("__"), row) for name in self.order)
        return [value if isinstance(value, int | float) else str(value) for value in values]

    def _beyond(self, place: list[Any], backwards: bool) -> Q:
        """Phrased so that an index can seek to the place."""
        condition = Q()
        for name, value in reversed(list(zip(self.order, place, strict=True))):
            lookup = f"{name.lstrip('-')}__{'lt' if name.startswith('-') != backwards else 'gt'}"
            past = Q(**{lookup: value})
            condition = Q(**{f"{lookup}e": value}) & (past | condition) if condition else past
        return condition
