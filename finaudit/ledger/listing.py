"""The ranking of a ledger's findings and their entries, filtered and in order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any, Self

from finaudit.errors import Conflict
from finaudit.ledger.lines.answers import lines_where
from finaudit.ledger.lines.files import rows
from finaudit.ledger.lines.line import COLUMNS, Line
from finaudit.ledger.lines.query import QueryParameters
from finaudit.ledger.models import Ledger, Mark, Run, Verdict
from finaudit.query_hints import looked_up

UNMARKED = "none"


@dataclass(frozen=True)
class Filters:
    """`find` is any part of the text of any of an entry's lines. `finding` is a finding's rank."""

    test: str = ""
    mark: str = ""
    find: str = ""
    finding: str = ""

    @classmethod
    def from_query(cls, query: Mapping[str, Any]) -> Self:
        return cls(*(str(query.get(field.name, "")).replace("\0", "").strip() for field in fields(cls)))


@dataclass(frozen=True)
class Finding:
    """Its entries that pass the filters, out of `whole`. `lead` is the main line of the riskiest."""

    lead: Line
    title: str
    entries: int
    whole: int
    total: Decimal
    marks: list[Mark]

    @property
    def rank(self) -> int | None:
        return self.lead.finding

    @property
    def verdicts(self) -> dict[str, int]:
        return dict(Counter(mark.verdict for mark in self.marks))

    @property
    def version(self) -> int:
        """It grows whenever one of the entries is marked."""
        return sum(mark.version for mark in self.marks)


def tested(ledger: Ledger) -> Run:
    if ledger.run is None:
        raise Conflict(f"{ledger} has not been read and tested yet.")
    return ledger.run


def marks_of(ledger: Ledger, entry_rows: Iterable[int]) -> dict[int, Mark]:
    marks = ledger.marks.filter(entry_row__in=looked_up(list(entry_rows))).select_related("author")
    return {mark.entry_row: mark for mark in marks}


def with_marks(ledger: Ledger, lines: list[Line]) -> list[Line]:
    marks = marks_of(ledger, {line.entry_row for line in lines})
    for line in lines:
        line.mark = marks.get(line.entry_row)
    return lines


class FlaggedEntries:
    """The flagged entries that pass the filters, each as its main line that was hit."""

    def __init__(self, ledger: Ledger, filters: Filters) -> None:
        self.ledger, self.run, self.filters = ledger, tested(ledger), filters

    def where(self) -> tuple[str, QueryParameters]:
        filters, values, parts = self.filters, QueryParameters(), ["true"]
        if filters.test:
            name = next((test.name for test in self.run.summary.tests if test.key == filters.test), None)
            parts.append(f"list_contains(string_split(tests, ', '), {values.add(name)})")
        if filters.finding:
            parts.append(f"finding = try_cast({values.add(filters.finding)} AS INTEGER)")
        if filters.find:
            holding = values.holding(filters.find)
            parts.append(f"rank IN (SELECT rank FROM {{lines}} WHERE rank > 0 AND {holding})")
        marked = self.ledger.marks.values_list("entry_row", flat=True)
        if filters.mark == UNMARKED:
            parts.append("NOT " + values.among("entry_row", marked))
        elif filters.mark in Verdict.values:
            parts.append(values.among("entry_row", marked.filter(verdict=filters.mark)))
        return " AND ".join(parts), values

    def count(self, what: str) -> int:
        where, values = self.where()
        [(count,)] = rows(self.run, f"SELECT count({what}) FROM {{ranking}} WHERE {where}", values)
        return count

    def __len__(self) -> int:
        return self.count("*")

    def __getitem__(self, part: slice) -> list[Line]:
        return self.after(0, part.stop - part.start, part.start)

    def after(self, rank: int | None, count: int, skip: int = 0) -> list[Line]:
        where, values = self.where()
        rest = f"{where} AND rank > {values.add(rank or 0)} ORDER BY rank LIMIT {values.add(count)}"
        leads = lines_where(self.run, f"{rest} OFFSET {values.add(skip)}", values, "{ranking}")
        return with_marks(self.ledger, list(leads))

    def entries_of(self, findings: Iterable[int]) -> dict[int, list[int]]:
        """The first rows of the entries that are listed under these findings."""
        (where, values), found = self.where(), defaultdict(list)
        chosen = values.among("finding", findings)
        sql = f"SELECT finding, entry_row FROM {{ranking}} WHERE {where} AND {chosen}"
        for finding, entry_row in rows(self.run, sql, values):
            found[finding].append(entry_row)
        return found

    def unranked_marks(self) -> list[Mark]:
        """Marks on entries that no test hit, which are listed under their verdict alone."""
        if self.filters.mark not in Verdict.values or self.filters != Filters(mark=self.filters.mark):
            return []
        where, values = self.where()
        ranked = set(rows(self.run, f"SELECT entry_row FROM {{ranking}} WHERE {where}", values))
        marks = self.ledger.marks.filter(verdict=self.filters.mark).order_by("entry_row")
        return [mark for mark in marks if (mark.entry_row,) not in ranked]

    def all_lines(self) -> Iterator[Line]:
        """Every line of the listed entries, and then of the unranked ones that are marked."""
        where, values = self.where()
        chosen = f"rank IN (SELECT rank FROM {{ranking}} WHERE {where}) ORDER BY rank, row"
        yield from lines_where(self.run, chosen, values)
        yield from lines_of_entries(self.run, [mark.entry_row for mark in self.unranked_marks()])


def lines_of_entries(run: Run, entry_rows: Iterable[int]) -> Iterator[Line]:
    values = QueryParameters()
    return lines_where(run, f"{values.among('entry_row', entry_rows)} ORDER BY entry_row, row", values)


class Findings:
    """The same entries, gathered into their findings."""

    def __init__(self, ranked: FlaggedEntries) -> None:
        self.ranked = ranked

    def __len__(self) -> int:
        if self.ranked.filters == Filters():
            return self.ranked.run.finding_count
        return self.ranked.count("DISTINCT finding")

    def __getitem__(self, part: slice) -> list[Finding]:
        return self.after(0, part.stop - part.start, part.start)

    def after(self, rank: int | None, count: int, skip: int = 0) -> list[Finding]:
        ledger, run, (where, values) = self.ranked.ledger, self.ranked.run, self.ranked.where()
        rank = rank or 0
        if self.ranked.filters == Filters():  # Ranks have no gaps, so only the page's own are read.
            where, rank, skip = f"finding <= {values.add(rank + skip + count)}", rank + skip, 0
        sql = (
            f"SELECT finding, min(rank), count(*), sum(greatest(size, 0)), sum(abs(size)) "
            f"FROM {{ranking}} WHERE {where} AND finding > {values.add(rank)} GROUP BY 1 ORDER BY 1 "
            f"LIMIT {values.add(count)} OFFSET {values.add(skip)}"
        )
        found = list(rows(run, sql, values))
        if not found:
            return []
        numbers, values = [each[0] for each in found], QueryParameters()
        sql = f"SELECT finding, count(*) FROM {{ranking}} WHERE {values.among('finding', numbers)} GROUP BY 1"
        whole: dict[int, int] = dict(rows(run, sql, values))
        values = QueryParameters()
        chosen = values.among("rank", [each[1] for each in found])
        leads = rows(run, f"SELECT title, {COLUMNS} FROM {{ranking}} WHERE {chosen} ORDER BY rank", values)
        members = self.ranked.entries_of(numbers) if ledger.marks.exists() else {}
        marks = marks_of(ledger, (row for own in members.values() for row in own))
        return [
            Finding(
                Line(run.decimals, *lead),
                title,
                entries,
                whole[finding],
                run.exact(once if entries == whole[finding] else each),
                [marks[row] for row in members.get(finding, ()) if row in marks],
            )
            for (finding, _, entries, once, each), (title, *lead) in zip(found, leads, strict=True)
        ]
