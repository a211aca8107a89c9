"""The ranking of a ledger's entries, filtered and in order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from django.db.models import Exists, OuterRef, QuerySet

from finaudit.bulk import chunks
from finaudit.errors import Conflict
from finaudit.ledger.models import Ledger, Line, Mark, Run, Verdict
from finaudit.ledger.search import holding
from finaudit.planning import looked_up

UNMARKED = "none"
BATCH = 1_000


@dataclass(frozen=True)
class Filters:
    """`find` is any part of the text of any of an entry's lines."""

    test: str = ""
    mark: str = ""
    find: str = ""

    @classmethod
    def from_query(cls, query: Mapping[str, Any]) -> Self:
        return cls(*(query.get(field.name, "").replace("\0", "").strip() for field in fields(cls)))


def tested(ledger: Ledger) -> Run:
    if ledger.run is None:
        raise Conflict(f"{ledger} has not been read and tested yet.")
    return ledger.run


def ranked(ledger: Ledger, filters: Filters) -> QuerySet[Any]:
    """Rows that have a `rank`, in its order. `leads` turns a page of them into lines."""
    run = tested(ledger)
    rows: QuerySet[Any] = run.hits.filter(test=filters.test) if filters.test else run.texts.defer("folded")
    if filters.find:
        rows = rows.filter(holding(run, filters.find))
    if filters.mark == UNMARKED:
        rows = rows.exclude(rank__in=_ranks(run, ledger.marks.all()))
    elif filters.mark in Verdict.values:
        rows = rows.filter(rank__in=looked_up(_ranks(run, ledger.marks.filter(verdict=filters.mark))))
    return rows.order_by("rank")


def _ranks(run: Run, marks: QuerySet[Mark]) -> QuerySet[Any]:
    # Lead lines are told by their tests: asked for those with a rank, SQLite would walk the whole ranking.
    return run.lines.filter(entry_row__in=marks.values("entry_row")).exclude(tests="").values("rank")


def unranked_marks(ledger: Ledger, filters: Filters) -> QuerySet[Mark]:
    """Marks on entries that the ranking does not hold, such as those found through the digit tests.

    They are listed under their verdict alone, since no test hit them and the search does not know them.
    """
    if filters.mark not in Verdict.values or filters.test or filters.find:
        return ledger.marks.none()
    lines = tested(ledger).lines.filter(entry_row=OuterRef("entry_row"))
    return ledger.marks.filter(~Exists(lines.exclude(tests="")), verdict=filters.mark).order_by("entry_row")


def leads(ledger: Ledger, rows: Sequence[Any]) -> list[Line]:
    """The lead line for each of these ranks, with its entry's `mark`."""
    lines = list(tested(ledger).lines.filter(rank__in=[row.rank for row in rows]).order_by("rank"))
    return with_marks(ledger, lines)


def with_marks(ledger: Ledger, lines: list[Line]) -> list[Line]:
    found = ledger.marks.filter(entry_row__in={line.entry_row for line in lines}).select_related("author")
    marks = {mark.entry_row: mark for mark in found}
    for line in lines:
        line.mark = marks.get(line.entry_row)
    return lines


def all_entries(ledger: Ledger, filters: Filters) -> Iterator[list[int]]:
    """The first row of every entry in the list, in batches, with no cursor left open between them."""
    ranks, last = ranked(ledger, filters).values_list("rank", flat=True), 0
    while batch := list(ranks.filter(rank__gt=last)[:BATCH]):
        lines = tested(ledger).lines.filter(rank__in=looked_up(batch)).order_by("rank")
        yield list(lines.values_list("entry_row", flat=True))
        last = batch[-1]
    yield from chunks(unranked_marks(ledger, filters).values_list("entry_row", flat=True), BATCH)
    if not Ledger.objects.filter(pk=ledger.pk, run=ledger.run_id).exists():
        raise Conflict(f"{ledger} was tested again meanwhile. Export it once more.")
