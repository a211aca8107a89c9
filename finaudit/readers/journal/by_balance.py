"""Columns of a journal that no name shows, found because debits equal credits."""

import re
from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from finaudit.readers.cells import Cells, matches
from finaudit.readers.headings import called
from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.readers.names import listed, quoted
from finaudit.readers.sides import credits_positive, marks
from finaudit.readers.table import Table
from finaudit.readers.values.numbers import scan

_SAMPLE, _NEITHER = slice(2000), "[neither]"
_FEWEST_ENTRIES, _NEARLY_ALL, _MOST_COLUMNS = 3, 0.8, 60


def debit_and_credit(table: Table, taken: Mapping[Field, str]) -> tuple[str, str] | None:
    """The one pair of columns that take turns and have the same sum. Books put the debits on the left."""
    top = table.take(_SAMPLE)
    free = (cells for cells in top.columns[:_MOST_COLUMNS] if cells.name not in taken.values())
    given = {cells.name: found for cells in free if (found := _amounts(cells) != 0).sum() > 1}
    pairs = [
        (left, right)
        for left, right in combinations(given, 2)
        if (given[left] ^ given[right]).mean() > 0.5 and _same_sum(table[left], table[right])
    ]
    return pairs[0] if len(pairs) == 1 else None


def entry_column(table: Table, columns: Mapping[Field, str]) -> str | None:
    """The column of numbers whose lines balance number by number, each on one day."""
    if Field.DATE not in columns or Field.CONTRA in columns:
        return None
    spare = {name for name in columns.values() if called(name, "no|num|number")}
    # An invoice's lines balance too, but suppliers' invoices are not numbered through.
    spare |= {n for n in columns.values() if called(n, "ref|reference") and _runs_on(table[n].take(_SAMPLE))}
    free = [name for name in table.names[:_MOST_COLUMNS] if name in spare or name not in columns.values()]
    if not free:
        return None
    top = table.take(_SAMPLE)
    top = top.take(top[columns[Field.DATE]].filled())
    if not (net := _net(top, columns)).any() or net.min() >= 0:
        return None
    lines = pd.DataFrame({"net": net, "day": top[columns[Field.DATE]].spellings()[1]})
    source = [top[columns[Field.SOURCE]].spellings()[1]] if Field.SOURCE in columns else []
    counts = {}
    for name in free:
        if matches(top[name].text(), r"[^\d\s]{0,8} ?\d[\w/-]*")[net != 0].mean() < 0.95:
            continue
        entries = lines.groupby([*source, top[name].spellings()[1]])
        sound = (entries["net"].sum().abs() < 0.005) & (entries["day"].nunique() == 1)
        if sound.mean() >= _NEARLY_ALL and sound.sum() >= _FEWEST_ENTRIES and not _is_amount(top[name], net):
            counts[name] = int(sound.sum())
    return max(counts, key=counts.__getitem__, default=None)


def sides_by_column(
    table: Table, columns: Mapping[Field, str], amount: np.ndarray, mapping: JournalMapping
) -> np.ndarray:
    """Amounts without a sign, given one where a column of two codes parts them into equal halves."""
    if Field.ACCOUNT not in columns or Field.CONTRA in columns or len(amount) < 4 or amount.min() < 0:
        return amount
    taken = [name for field, name in columns.items() if field != Field.SOURCE]
    for cells in (cells for cells in table.columns if cells.name not in taken):
        if len(cells.take(_SAMPLE).spellings()[0]) > 2:
            continue
        codes, code = cells.spellings()
        halves = len(codes) == 2 and all(codes) and 2 * amount[code == 0].sum() == amount.sum()
        if halves and len(np.unique(amount[_SAMPLE])) > 1:
            text = (
                f"The amounts marked {listed(codes)} in column {quoted(cells.name)} have the same sum, as "
                "debits and credits have. Which mark is the debit?"
            )
            choices = {each: each for each in codes} | {_NEITHER: "Neither: take the amounts as written"}
            if (debit := mapping.answer("debit_mark", text, choices)) == _NEITHER:
                break
            return np.where(code == list(codes).index(debit), amount, -amount)
    return amount


def _runs_on(cells: Cells) -> bool:
    found = (re.search(r"\d{1,12}$", text) for text in cells.spellings()[0])
    numbers = {int(each[0]) for each in found if each}
    return bool(numbers) and len(numbers) >= _NEARLY_ALL * (max(numbers) - min(numbers) + 1)


def _amounts(cells: Cells) -> np.ndarray:
    return np.nan_to_num(scan(cells).values)


def _same_sum(left: Cells, right: Cells) -> bool:
    debits, credits = _amounts(left), credits_positive(_amounts(right))
    lines = (debits != 0) ^ (credits != 0)  # A total fills both.
    return bool(debits[lines].any() and abs((debits - credits)[lines].sum()) < 0.005)


def _net(table: Table, columns: Mapping[Field, str]) -> np.ndarray:
    if Field.AMOUNT in columns:
        amount = _amounts(table[columns[Field.AMOUNT]])
        return np.abs(amount) * marks(table[columns[Field.SIDE]]) if Field.SIDE in columns else amount
    if Field.DEBIT not in columns or Field.CREDIT not in columns:
        return np.zeros(len(table))
    return _amounts(table[columns[Field.DEBIT]]) - credits_positive(_amounts(table[columns[Field.CREDIT]]))


def _is_amount(cells: Cells, net: np.ndarray) -> bool:
    """Both lines of an entry share its size, in any currency, as they share its number."""
    ratios = np.abs(_amounts(cells)[net != 0] / net[net != 0])
    typical = np.median(ratios)
    return bool(typical and np.isclose(ratios, typical, rtol=0.1).mean() > _NEARLY_ALL)
