"""The lines that a query finds, and their totals."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

from finaudit.ledger.lines.files import rows
from finaudit.ledger.lines.line import COLUMNS, Line
from finaudit.ledger.lines.query import EVERY_LINE, NAMED, Query, QueryParameters, exactly
from finaudit.ledger.models import Run

GROUPS = {name: label.capitalize() for name, label in NAMED.items()} | {
    "month": "Month",
    "date": "Day",
    "amount": "Amount",
}
ORDERS = {
    "row": "row",
    "-row": "row DESC",
    "date": "date, row",
    "-date": "date DESC, row",
    "amount": "abs(amount), row",
    "-amount": "abs(amount) DESC, row",
}
_FEW = 2_000
_SUMS = "count(*) n, coalesce(sum(greatest(amount, 0)), 0) dr, coalesce(sum(greatest(-amount, 0)), 0) cr"


def lines_where(run: Run, rest: str, values: QueryParameters, file: str = "{lines}") -> Iterator[Line]:
    return (
        Line(run.decimals, *row) for row in rows(run, f"SELECT {COLUMNS} FROM {file} WHERE {rest}", values)
    )


def lines_at(run: Run, wanted: Iterable[int]) -> list[Line]:
    """The lines in those of these rows that have one, in the order given."""
    wanted, values = list(wanted), QueryParameters()
    found = (
        {line.row: line for line in lines_where(run, values.among("row", wanted), values)} if wanted else {}
    )
    return [found[row] for row in wanted if row in found]


@dataclass(frozen=True)
class Total:
    """Of all the lines found, or of the group that `narrowing` leads to. `place` counts groups from 1."""

    lines: int
    debits: Decimal
    credits: Decimal
    key: Any = None
    name: str = ""
    narrowing: dict[str, str] | None = None
    place: int = 0

    @property
    def net(self) -> Decimal:
        return self.debits - self.credits


@dataclass(frozen=True)
class Found:
    """A query's lines, which can be counted, sliced and read in full. `order` is a key of `ORDERS`."""

    run: Run
    query: Query = EVERY_LINE
    order: str = "row"

    def where(self) -> tuple[str, QueryParameters]:
        """Once the lines are counted and prove few, no text is searched again."""
        values = QueryParameters()
        if "_scan" in vars(self) and len(self) <= _FEW:
            return values.among("row", self._scan[1]), values
        return self.query.sql(values, self.run.decimals), values

    @cached_property
    def _scan(self) -> tuple[Total, list[int]]:
        where, values = self.where()
        sql = f"SELECT {_SUMS}, min(row, {_FEW}) FROM {{lines}} WHERE {where}"
        [(count, debits, credits, first)] = rows(self.run, sql, values)
        return Total(count, self.run.exact(debits), self.run.exact(credits)), first or []

    @cached_property
    def total(self) -> Total:
        if self.query == EVERY_LINE:
            # The file states its length. The control totals leave out only stated opening balances.
            [(count,)], stored = rows(self.run, "SELECT count(*) FROM {lines}"), self.run.summary.totals
            if count == stored.lines:
                debits, credits = (Decimal(side.replace(",", "")) for side in (stored.debits, stored.credits))
                return Total(count, debits, credits)
        return self._scan[0]

    def __len__(self) -> int:
        return self.total.lines

    def __iter__(self) -> Iterator[Line]:
        where, values = self.where()
        return lines_where(self.run, f"{where} {self._ordering}", values)

    @property
    def _ordering(self) -> str:
        return "" if self.order == "row" else f"ORDER BY {ORDERS[self.order]}"  # the file's is kept

    def __getitem__(self, part: slice) -> list[Line]:
        if self.order == "row" and part.stop <= _FEW and "_scan" in vars(self):
            return lines_at(self.run, self._scan[1][part])
        return self.after(0, part.stop - part.start, part.start)

    def after(self, row: int | None, count: int, skip: int = 0) -> list[Line]:
        if not count:
            return []
        where, values = self.where()
        sql = (
            f"SELECT row FROM {{lines}} WHERE row > {values.add(row or 0)} AND {where} "
            f"{self._ordering} LIMIT {values.add(count)} OFFSET {values.add(skip)}"
        )
        return lines_at(self.run, [row for (row,) in rows(self.run, sql, values)])

    def usual_amount(self) -> tuple[Decimal, int] | None:
        """For Benford's bars and short lists: the amount that most lines have, and how many have it."""
        if len(self) < 10 or (len(self) > _FEW and not self.query.digits):
            return None
        where, values = self.where()
        sql = f"SELECT abs(amount), count(*) FROM {{lines}} WHERE {where} GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
        [(amount, count)] = rows(self.run, sql, values)
        return (self.run.exact(amount), count) if 2 * count > len(self) else None


@dataclass(frozen=True)
class Groups:
    """Totals by a key of `GROUPS`. Accounts and dates come in their order, and others largest first."""

    found: Found
    by: str

    def _sql(self) -> tuple[str, QueryParameters]:
        where, values = self.found.where()
        key = {"month": "date_trunc('month', date)::DATE", "amount": "abs(amount)"}.get(self.by, self.by)
        name = "max(account_name)" if self.by == "account" else "''"
        sql = f"SELECT {key} k, {name} title, {_SUMS} FROM {{lines}} WHERE {where} GROUP BY 1"
        if self.by in NAMED:  # Spellings that a filter takes as one are one group.
            sums = "sum(n) n, sum(dr) dr, sum(cr) cr"
            sql = f"SELECT min(k) k, max(title) title, {sums} FROM ({sql}) g GROUP BY fold(g.k)"
        return sql, values

    def __len__(self) -> int:
        sql, values = self._sql()
        [(count,)] = rows(self.found.run, f"SELECT count(*) FROM ({sql})", values)
        return count

    def __iter__(self) -> Iterator[Total]:
        return self._read(0, None)

    def __getitem__(self, part: slice) -> list[Total]:
        return self.after(part.start, part.stop - part.start)

    def after(self, place: int | None, count: int) -> list[Total]:
        return list(self._read(place or 0, count))

    def _read(self, skip: int, count: int | None) -> Iterator[Total]:
        run, (sql, values) = self.found.run, self._sql()
        order = {"account": "k", "month": "k", "date": "k", "amount": "n DESC, k"}.get(
            self.by, "dr + cr DESC, k"
        )
        sql = f"SELECT * FROM ({sql}) ORDER BY {order} LIMIT {values.add(count)} OFFSET {values.add(skip)}"
        for place, (key, name, lines, debits, credits) in enumerate(rows(run, sql, values), skip + 1):
            key = run.exact(key) if self.by == "amount" else key
            name = "" if self.by == "account" and name in str(key) else name
            yield Total(lines, run.exact(debits), run.exact(credits), key, name, self._narrowing(key), place)

    def _narrowing(self, key: Any) -> dict[str, str] | None:
        if self.by in NAMED:
            return {self.by: exactly(key)}
        if self.by == "amount":
            return {"amount_from": f"{key:f}", "amount_to": f"{key:f}"}
        if key is None:
            return None
        last: date = (key + timedelta(31)).replace(day=1) - timedelta(1) if self.by == "month" else key
        asked = self.found.query
        return {"date_from": max(str(key), asked.date_from), "date_to": min(str(last), asked.date_to or "9")}
