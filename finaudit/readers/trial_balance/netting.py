"""From columns of amounts as they are written to net amounts with debits positive."""

from collections.abc import Mapping

import numpy as np

from finaudit.readers.journal.amounts import exact_amounts
from finaudit.readers.report import ReadingReport
from finaudit.readers.sides import by_side, credits_positive, holds_sides
from finaudit.readers.table import Table
from finaudit.readers.trial_balance.balances import BalanceDate
from finaudit.readers.trial_balance.fields import AmountColumn, AmountSide


def net_balances(
    table: Table,
    side_column: str | None,
    amounts: Mapping[str, AmountColumn],
    dates: Mapping[str, BalanceDate],
    written: Mapping[str, np.ndarray],
) -> tuple[dict[BalanceDate, np.ndarray], np.ndarray]:
    """Each date's balances, the earliest first; and for each date whether only a sign gives the side."""
    order = sorted(set(dates.values()), key=lambda when: when.in_time)
    nets, sided = {when: np.zeros(len(table), "int64") for when in order}, set()
    for name, values in written.items():
        side, after = amounts[name].side, table.columns[table.names.index(name) + 1 :][:1]
        shared = side_column if len(written) == 1 or not (values < 0).any() else None
        marks = side_column and next((cells.name for cells in after if holds_sides(cells)), shared)
        if side != AmountSide.SIGNED or marks:
            sided.add(dates[name])
        if side == AmountSide.SIGNED and marks:
            marked, values = table[marks].filled(), values.copy()  # A total may have no mark.
            values[marked] = by_side(values[marked], table[marks].take(marked))
        nets[dates[name]] += -credits_positive(values) if side == AmountSide.CREDIT else values
    return nets, np.array([when not in sided for when in order])


def net_movements(
    table: Table, moved: Mapping[str, AmountColumn], places: int, decimal: str | None
) -> list[np.ndarray]:
    """Each signed column, and the debits less the credits."""
    money, own = exact_amounts([table[name] for name in moved], decimal, ReadingReport())
    by_name = {name: values * 10**places // 10**own for name, values in zip(moved, money, strict=True)}
    signed = [by_name.pop(name) for name, each in moved.items() if each.side == AmountSide.SIGNED]
    pair = [
        -credits_positive(v) if moved[name].side == AmountSide.CREDIT else v for name, v in by_name.items()
    ]
    return [*signed, *([np.sum(pair, axis=0)] if pair else [])]
