"""The date of each balance: from its column's heading, its row, the title or the user."""

from collections.abc import Mapping
from datetime import date, timedelta

import numpy as np

from finaudit.readers.cells import Cells
from finaudit.readers.names import quoted
from finaudit.readers.questions import Unsettled
from finaudit.readers.statements.columns import period_of_title
from finaudit.readers.table import Table
from finaudit.readers.trial_balance.balances import OPENING, BalanceDate
from finaudit.readers.trial_balance.fields import AmountColumn, Holds, TrialBalanceMapping
from finaudit.readers.values.dates import order_question, shown_order
from finaudit.readers.values.periods import Period, month_end, parse_period, parse_periods
from scoring.errors import DataError


def own_date(table: Table, mapping: TrialBalanceMapping) -> BalanceDate:
    """The title's, unless it leaves it open as "Trial balance 2024" and "As at 01/02/2024" do."""
    stated = period_of_title(table)
    shown, doubtful = shown_order([stated])
    order = mapping.date_order
    period = None if doubtful and not order else parse_period(stated, shown or order, mapping.year_end or 12)
    if period and (not period.label.isdigit() or stated in table.titles):
        return _dated(period)
    try:
        return (
            _day(date.fromisoformat(mapping.period_end))
            if mapping.period_end
            else BalanceDate("closing", None)
        )
    except ValueError as error:
        raise DataError("Write the date of the balances as 2025-03-31.") from error


def title_is_later(headed: list[str], table: Table, mapping: TrialBalanceMapping) -> bool:
    own = own_date(table, mapping)
    periods = [parse_period(text, mapping.date_order or "dmy", _year_end(own, mapping)) for text in headed]
    return all(period and own.end and period.end < own.end for period in periods)


def column_dates(
    amounts: Mapping[str, AmountColumn], own: BalanceDate, mapping: TrialBalanceMapping
) -> dict[str, BalanceDate]:
    """For each column of balances. Where a heading has the title's date, undated ones are not among them."""
    headed = {
        name: each.period for name, each in amounts.items() if each.period and each.holds == Holds.CLOSING
    }
    shown, doubtful = shown_order(list(headed.values()))
    if doubtful and not mapping.date_order:
        raise Unsettled(order_question(f"The heading {quoted(doubtful)}"))
    dates: dict[str, BalanceDate] = {}
    by_end: dict[date, BalanceDate] = {}
    for name, text in headed.items():
        if not (period := parse_period(text, shown or mapping.date_order, _year_end(own, mapping))):
            raise DataError(f"{quoted(text)}, given for column {quoted(name)}, is not a period.")
        dates[name] = by_end.setdefault(period.end, _dated(period))
    if own.end not in by_end:
        dates |= {n: own for n, each in amounts.items() if each.holds == Holds.CLOSING and not each.period}
    last = max(dates.values(), key=lambda when: when.in_time, default=own)
    before = _day(_year_before(last.end)) if last.end else BalanceDate("prior year", None, opening=True)
    if before.end not in by_end:
        dates |= {name: before for name, each in amounts.items() if each.holds == Holds.PRIOR}
    return dates | {name: OPENING for name, each in amounts.items() if each.holds == Holds.OPENING}


def row_dates(cells: Cells, own: BalanceDate, mapping: TrialBalanceMapping) -> list[BalanceDate]:
    periods, codes = parse_periods(cells, mapping.date_order, _year_end(own, mapping))
    cells.reject(np.array([period is None for period in periods])[codes], "is not a period")
    by_end: dict[date, BalanceDate] = {}
    dates = [by_end.setdefault(period.end, _dated(period)) for period in periods if period]
    return [dates[code] for code in codes]


def _year_end(own: BalanceDate, mapping: TrialBalanceMapping) -> int:
    return mapping.year_end or (own.end.month if own.end else 12)


def _dated(period: Period) -> BalanceDate:
    return BalanceDate(period.label, period.end)


def _day(end: date) -> BalanceDate:
    return BalanceDate(end.isoformat(), end)


def _year_before(end: date) -> date:
    last_of_month = (end + timedelta(1)).day == 1
    return month_end(end.year - 1, end.month) if last_of_month else end.replace(year=end.year - 1)
