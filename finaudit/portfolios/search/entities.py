"""Find entities by any part of their key or name, through an index of three-letter runs."""

from dataclasses import dataclass
from typing import Any, Self, TypeVar

from django.db import connection
from django.db.models import Q, QuerySet

from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.search.searchable_text import fold
from finaudit.query_hints import looked_up

Rows = TypeVar("Rows", bound=QuerySet[Any])

FEW, FEW_BY_NAME = 2_000, 10_000
MOST_WORDS, MOST_RUNS = 20, 40


@dataclass(frozen=True)
class Matches:
    """The entities that hold every word of a text. `ids` has them all, unless they `are_many`.

    A few matches are looked up and sorted. Many are so dense that reading the list in its own order
    fills a page sooner. That is less sure in a list `by_name`, where they may all stand at the far end.
    """

    words: list[str]
    ids: list[int]
    are_many: bool

    @classmethod
    def of(cls, portfolio: Portfolio, text: str, *, by_name: bool = False) -> Self:
        words, few = list(dict.fromkeys(fold(text).split()))[:MOST_WORDS], FEW_BY_NAME if by_name else FEW
        ids = _first_matches(portfolio, words, few + 1) if words else []
        return cls(words, ids, len(ids) > few)

    def narrow(self, rows: Rows, path: str = "") -> Rows:
        """`path` leads from a row to its entity."""
        prefix = f"{path}__" if path else ""
        if not self.words or self.are_many:
            return rows.filter(_holding(self.words, prefix))
        return rows.filter(**{f"{prefix}pk__in": looked_up(self.ids)})


def narrow(rows: Rows, portfolio: Portfolio, text: str, path: str = "", *, by_name: bool = False) -> Rows:
    """The rows whose entity holds every word of the text."""
    return Matches.of(portfolio, text, by_name=by_name).narrow(rows, path)


def sqlite_query(words: list[str]) -> str:
    """What to ask SQLite's index for these words. Blank on PostgreSQL, and where they are too short."""
    if connection.vendor != "sqlite":
        return ""
    runs = sorted({word[i : i + 3] for word in words for i in range(len(word) - 2)})
    return " ".join('"{}"'.format(run.replace('"', '""')) for run in runs[:MOST_RUNS])


def _holding(words: list[str], prefix: str = "") -> Q:
    return Q(*((f"{prefix}folded__contains", word) for word in words))


def _first_matches(portfolio: Portfolio, words: list[str], count: int) -> list[int]:
    """PostgreSQL consults its index by itself. SQLite's is a table, which leads the join to stop early."""
    if not (runs := sqlite_query(words)):
        return list(portfolio.entities.filter(_holding(words)).values_list("pk", flat=True)[:count])
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT e.id FROM entity_search(%s) s CROSS JOIN portfolios_entity e ON e.id = s.rowid"
            f" WHERE e.portfolio_id = %s {'AND instr(e.folded, %s) ' * len(words)} LIMIT %s",
            [runs, portfolio.pk, *words, count],
        )
        return [pk for (pk,) in cursor.fetchall()]
