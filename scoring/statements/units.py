"""The units and currencies that a table states for single columns or rows."""

import re
from functools import lru_cache

import numpy as np

from scoring.dataset import Dataset
from scoring.statements.currencies import CURRENCY_CODES

CURRENCY_COLUMN, UNIT_COLUMN = "(?:reporting )?currency(?: code)?|ccy|curcdq?", "units?|scale"
UNIT_WORDS = {1.0: "ones", 1e3: "thousands", 1e6: "millions", 1e9: "billions"}
_MONEY = rf"(?:[$€£]|\b(?:{CURRENCY_CODES}))"
_UNITS = {
    1e9: rf"\bbillions\b|\bin billion\b|{_MONEY} ?(?:bn|billion)\b|\bmrd\b",
    1e6: rf"\bmillions\b|\bnearest million\b|\b000,000s\b|\bin million(?:en)?\b"
    rf"|{_MONEY} ?(?:mm?|mn|million)\b|\bmio\b|\bm(?:eur|usd|€)",
    1e3: rf"\bthousands\b|\b(?:in|nearest) (?:thousand|tausend)\b|\bmilliers\b|{_MONEY} ?thousand\b"
    rf"|\b(?:in|nearest) {_MONEY}? ?1,000s?\b"
    rf"|(?:{_MONEY} ?|\(|(?<!\d)\s|^)['’]?000['’]?s?(?![\d,.])"
    rf"|{_MONEY} ?k\b|\b[tk](?:eur|usd|chf|€)",
}
_NAMED = rf"(?:(?:us )?dollars?|pounds?|sterling|euros?|units|{_MONEY})"
_ONES = re.compile(
    rf"^ones$|\b(?:whole|full|nearest|single|actual) {_NAMED}(?!\w)|\bin (?:ones|{_NAMED})(?!\w)",
    re.IGNORECASE,
)
_DENIED = re.compile(r"\bnot (?:in |rounded to )?\S+", re.IGNORECASE)


@lru_cache(maxsize=1024)
def stated_unit(text: str) -> float | None:
    """What one unit of an amount is worth, where a title or header says so: "in thousands", "$m", "£'000"."""
    text = _DENIED.sub("", text)
    found = {unit: m.start() for unit, pattern in _UNITS.items() if (m := re.search(pattern, text, re.I))}
    # The first counts: "In millions, except shares in thousands".
    return min(found, key=found.__getitem__, default=1.0 if _ONES.search(text) else None)


def currency_column(dataset: Dataset) -> str | None:
    """The category column that gives each row's currency, if there is one."""
    return _category_called(dataset, CURRENCY_COLUMN)


def common_unit(dataset: Dataset) -> float | None:
    """The unit in which line items are compared, where any is known."""
    return dataset.unit or min(_column_units(dataset), default=None if _row_units(dataset) is None else 1.0)


def scale_of(dataset: Dataset, item: str) -> float | np.ndarray:
    """What brings an item to the common unit, where its header or its rows state another."""
    common, own = common_unit(dataset), stated_unit(str(dataset.items[item]))
    if common is None or item == "share_price":
        return 1.0
    # Headers that all agree say no more than the table's unit, which the user may have corrected.
    if own and len({stated_unit(str(column)) or common for column in dataset.items.values()}) > 1:
        return own / common
    rows = None if own else _row_units(dataset)
    return 1.0 if rows is None else np.nan_to_num(rows / common, nan=1)


def _column_units(dataset: Dataset) -> list[float]:
    return [unit for column in dataset.items.values() if (unit := stated_unit(str(column)))]


def _row_units(dataset: Dataset) -> np.ndarray | None:
    if not (name := _category_called(dataset, UNIT_COLUMN)):
        return None
    column = dataset.columns[name].cat
    units = [stated_unit(str(text)) for text in column.categories]
    return np.array([*units, None], float)[column.codes] if any(units) else None


def _category_called(dataset: Dataset, pattern: str) -> str | None:
    found = _called(tuple(dataset.columns.columns.tolist()), pattern)
    return next((str(name) for name in found if dataset.columns[name].dtype == "category"), None)


@lru_cache(maxsize=32)
def _called(names: tuple[str, ...], pattern: str) -> tuple[str, ...]:
    """Each line item of each table asks."""
    called = re.compile(pattern, re.IGNORECASE).fullmatch
    return tuple(name for name in names if called(str(name).replace("_", " ")))
