"""Find ranked entries by any part of their text, through an index of three-letter runs."""

from django.db import connection
from django.db.models import Exists, OuterRef, Q

from finaudit.ledger.models import Run
from finaudit.planning import looked_up
from finaudit.portfolios.search.entities import sqlite_query
from finaudit.portfolios.search.searchable_text import fold

FEW = 500


def holding(run: Run, text: str) -> Q:
    """For rows that have a `rank`: whether their entry holds the text.

    A few matches are looked up. Many are so dense that reading the ranking in order fills a page sooner.
    """
    text = fold(text)
    ranks = _first_matches(run, text, FEW + 1)
    if len(ranks) > FEW:
        return Q(Exists(run.texts.filter(rank=OuterRef("rank"), folded__contains=text)))
    return Q(rank__in=looked_up(ranks))


def _first_matches(run: Run, text: str, count: int) -> list[int]:
    """PostgreSQL consults its index by itself. SQLite's is a table, which leads the join to stop early."""
    if not (query := sqlite_query([text])):
        return list(run.texts.filter(folded__contains=text).values_list("rank", flat=True)[:count])
    # A run's texts are written in the order of their ranks, so two ids fence off the other ledgers.
    ids = run.texts.order_by("rank").values_list("pk", flat=True)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT t.rank FROM entry_search(%s) s CROSS JOIN ledger_entrytext t ON t.id = s.rowid"
            " WHERE s.rowid BETWEEN %s AND %s AND t.run_id = %s AND instr(t.folded, %s) LIMIT %s",
            [query, ids.first() or 0, ids.last() or 0, run.pk, text, count],
        )
        return [rank for (rank,) in cursor.fetchall()]
