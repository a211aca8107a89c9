"""What a table of figures gives, in a few words: entities, periods, unit, line items and main totals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from finaudit.readers.names import amount, listed
from finaudit.readers.report import Fact
from scoring.dataset import Dataset
from scoring.results.words import counted
from scoring.statements.figures import stated_item
from scoring.statements.items import ITEMS
from scoring.statements.units import UNIT_WORDS, common_unit, currency_column

#: The facts that hold whatever becomes of the periods and amounts.
COUNTS = ("Entities", "Observations", "Amounts", "Line items")


def facts_of(dataset: Dataset) -> Iterator[Fact]:
    keys = dataset.keys.unique()
    more = ", ..." if len(keys) > 3 else ""
    yield Fact("Entities", f"{len(keys):,}: {listed(list(keys[:3]))}{more}")
    yield Fact("Observations", f"{len(dataset):,}")
    latest, when = np.ones(len(dataset), bool), ""
    if dataset.period_end is not None and dataset.period_months is not None:
        yield Fact("Periods", _periods(dataset.period_end, dataset.period_months))
        last = dataset.period_end.max()
        latest = ((dataset.period_end == last) & _longest(dataset, last)).to_numpy()
        when = f", {_day(last)}"
    if not dataset.items:
        return
    unit = common_unit(dataset)
    scale = f"In {UNIT_WORDS.get(unit, amount(unit))}" if unit else "No unit is stated"
    yield Fact("Amounts", scale + (f", {dataset.currency}" if dataset.currency else ""))
    yield Fact(
        "Line items", f"{len(dataset.items)} of {counted(dataset.columns.shape[1], 'column')} recognised"
    )
    for item in () if currency_column(dataset) else ("revenue", "net_income", "total_assets"):
        values = stated_item(dataset, item)[latest]
        if known := int(np.isfinite(values).sum()):
            whose = f" for {known:,} entities" if known > 1 else ""
            yield Fact(f"{ITEMS[item].label}{when}", f"{amount(round(np.nansum(values), 2))}{whose}")


def _longest(dataset: Dataset, end: pd.Timestamp) -> pd.Series:
    """A quarter is not added to the year that ends with it."""
    assert dataset.period_months is not None
    return dataset.period_months == dataset.period_months[dataset.period_end == end].max()


def _day(day: pd.Timestamp) -> str:
    return f"{day.day} {day:%b %Y}"


def _periods(ends: pd.Series, months: pd.Series) -> str:
    days, lengths = sorted(ends.dropna().drop_duplicates()), sorted(set(months.unique()) - {0}, reverse=True)
    when = (
        ", ".join(map(_day, days))
        if len(days) < 5
        else f"{len(days):,} periods, ending {_day(days[0])} to {_day(days[-1])}"
    )
    if len(lengths) == 1:
        return f"{when}; {counted(int(lengths[0]), 'month')}{' each' if days[1:] else ''}"
    return f"{when}; {' or '.join(map(str, lengths))} months" if lengths else when
