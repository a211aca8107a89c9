"""A column of exact money. SQLite would keep a decimal column, and add it up, as floating point."""

from decimal import Decimal
from typing import Any

from django.db import models

PLACES = 4
LARGEST = Decimal(2**62).scaleb(-PLACES)


def exact(amount: Decimal) -> Decimal:
    """With two decimals, or as many more as it needs."""
    cents = amount.quantize(Decimal("0.01"))
    return cents + 0 if cents == amount else amount.normalize()


class MoneyField(models.Field):
    """A `Decimal` in Python, and whole ten-thousandths in the database. `Sum` over it is exact."""

    def db_type(self, connection: Any) -> str:
        return "bigint"

    def from_db_value(self, value: int | Decimal | None, *_: Any) -> Decimal | None:
        return None if value is None else exact(Decimal(value).scaleb(-PLACES))

    def to_python(self, value: Any) -> Decimal | None:
        return None if value is None else Decimal(value)

    def get_prep_value(self, value: Any) -> int | None:
        return None if value is None else round(Decimal(value).scaleb(PLACES))
