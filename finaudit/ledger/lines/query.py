"""A question to a ledger's lines, and the SQL that asks it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from enum import StrEnum
from typing import Any, Self

BLANK = "(blank)"
NAMED = {
    "account": "account",
    "other_side": "other side",
    "party": "party",
    "poster": "poster",
    "source": "source",
    "description": "narrative",
}
_SEARCHED = ("account", "account_name", "party", "poster", "source", "description", "reference", "entry")


class Side(StrEnum):
    DEBITS = "debits"
    CREDITS = "credits"
    BOTH = "both"


class QueryParameters(list[Any]):
    """The parameters of one query."""

    def add(self, value: Any) -> str:
        self.append(value)
        return f"${len(self)}"

    def among(self, column: str, numbers: Iterable[int]) -> str:
        """DuckDB takes one long text far faster than a long list."""
        listed = self.add(f"[{','.join(map(str, map(int, numbers)))}]")
        return f"{column} IN (SELECT unnest({listed}::BIGINT[]))"

    def holding(self, text: str) -> str:
        wanted = self.add(text)
        return "(" + " OR ".join(f"holds({column}, {wanted})" for column in _SEARCHED) + ")"


@dataclass(frozen=True)
class Query:
    """Lines that meet all of these. Dates and amounts are text, so that a query can be stored as JSON.

    A name matches whole, in any case. `*` stands for any text, `;` parts alternatives, and quotes turn both
    off. `find` is any part of any text. Amounts are compared without their sign.
    """

    account: str = ""
    other_side: str = ""
    party: str = ""
    poster: str = ""
    source: str = ""
    description: str = ""
    find: str = ""
    date_from: str = ""
    date_to: str = ""
    amount_from: str = ""
    amount_to: str = ""
    side: str = ""
    digits: str = ""
    entry_row: str = ""

    @classmethod
    def of(cls, checked: Mapping[str, Any]) -> Self:
        """From a form's or the API's values, among which it picks its own."""
        own = {name: checked.get(name) for name in cls.__dataclass_fields__}
        return cls(**{name: str(value) for name, value in own.items() if value not in (None, "")})

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    def sql(self, values: QueryParameters, decimals: int) -> str:
        parts = [_named(name, text, values) for name, text in self.given.items() if name in NAMED]
        for day, sign in ((self.date_from, ">="), (self.date_to, "<=")):
            if day:
                parts.append(f"date {sign} {values.add(date.fromisoformat(day))}")
        for size, sign, way in ((self.amount_from, ">=", ROUND_CEILING), (self.amount_to, "<=", ROUND_FLOOR)):
            if size:
                minor = int(Decimal(size).scaleb(decimals).to_integral_value(way))
                parts.append(f"abs(amount) {sign} {values.add(minor)}")
        if self.side:
            parts.append(f"amount {_SIGNS[self.side]} 0")
        if self.digits:
            parts.append(f"digits // {10 if int(self.digits) < 10 else 1} = {values.add(int(self.digits))}")
        if self.entry_row:
            parts.append(f"entry_row = {values.add(int(self.entry_row))}")
        if self.find:
            parts.append(values.holding(self.find))
        return " AND ".join(parts) or "true"

    @property
    def words(self) -> str:
        """Such as: account 4*, credits, from 2025-12-01."""
        return ", ".join(_WORDS[name].format(value) for name, value in self.given.items())


EVERY_LINE = Query()
_SIGNS: dict[str, str] = {Side.DEBITS: ">", Side.CREDITS: "<", Side.BOTH: "<>"}
_WORDS = {name: f"{label} {{}}" for name, label in NAMED.items()} | {
    "find": "holding “{}”",
    "date_from": "from {}",
    "date_to": "to {}",
    "amount_from": "at least {}",
    "amount_to": "at most {}",
    "side": "{}",
    "digits": "amounts that begin with {}",
    "entry_row": "the entry in row {}",
}


def exactly(text: str) -> str:
    """What to ask for, to get this name and no other."""
    return f'"{text}"' if re.search('[*;"]', text) or text == BLANK else text or BLANK


def _named(column: str, text: str, values: QueryParameters) -> str:
    own = [column]
    if column == "account":
        own += ["account_name", "account || ' ' || account_name"]
    if len(text) > 1 and text[0] == text[-1] == '"':
        return f"fold({column}) = fold({values.add(text[1:-1])})"
    tests = []
    for part in filter(None, map(str.strip, text.split(";"))):
        if part == BLANK:
            tests.append(f"{column} = ''")
            continue
        compared = own if " " in part else own[:2]
        if "*" not in part:
            whole = values.add(part)
            tests += [f"fold({each}) = fold({whole})" for each in compared]
            continue
        # A regular expression takes linear time however many stars it has, which LIKE does not.
        pieces = (re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", piece) for piece in part.split("*"))
        pattern = values.add("(?s)" + ".*".join(pieces))
        tests += [f"regexp_full_match(fold({each}), fold({pattern}))" for each in compared]
    return f"({' OR '.join(tests) or 'false'})"
