"""Settings of the ledger tests. They travel as text, so that options, forms and the API share one parser."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Generic, TypeVar

from scoring.errors import DataError

T = TypeVar("T")

Settings = Mapping[str, str]
LONGEST = 2_000


@dataclass(frozen=True)
class Setting(Generic[T]):
    key: str
    label: str
    parse: Callable[[str], T]
    default: str = ""
    hint: str = ""

    def read(self, settings: Settings) -> T:
        text = settings.get(self.key, "").strip() or self.default
        if len(text) > LONGEST:
            raise DataError(f"{self.label}: use at most {LONGEST:,} characters.")
        try:
            return self.parse(text)
        except ValueError as error:
            raise DataError(f"{self.label}: “{text}” cannot be used. {error}") from error


def amount(text: str) -> Decimal:
    if not re.fullmatch(r"(\d{1,14}|\d{1,3}(,\d{3}){1,4})(\.\d{1,2})?", text) or not text.strip("0,."):
        raise ValueError("Write an amount above zero, such as 5000 or 5,000.00.")
    return Decimal(text.replace(",", ""))


def optional_amount(text: str) -> Decimal | None:
    return amount(text) if text else None


def amounts(text: str) -> list[Decimal]:
    return sorted({amount(part) for part in re.split(r"[;,]?\s+|;", text) if part})


def between(low: int, high: int) -> Callable[[str], int]:
    def whole(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise ValueError(f"Write a whole number from {low} to {high}.")
        return int(text)

    return whole


def words(text: str) -> list[str]:
    return [word.strip().lower() for word in re.split("[,;]", text) if word.strip()]


def optional_date(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise ValueError("Write a date as year-month-day, such as 2025-12-31.") from None
