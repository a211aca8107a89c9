"""A trial balance's statements as observations of its company."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from finaudit.books.accounts.statements import operating_cash_flow
from finaudit.errors import UserError
from finaudit.portfolios.figures.respelt_keys import NONE, SETTING
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, MappedColumn
from finaudit.readers.observations.reading import Observations, read
from finaudit.readers.questions import Answers
from finaudit.readers.table import Table
from finaudit.trial_balances.models import Statement, TrialBalance

CASH_FLOW, DERIVED = "operating_cash_flow", "Operating cash flow (derived)"


def as_observations(trial: TrialBalance, answers: Answers) -> Observations:
    records, mapping = _records(trial)
    answers = {**answers, SETTING: [NONE]}  # The user has named the company.
    return read(Table.from_records(records), replace(mapping, answers=answers), strict=True, checks=False)


def _records(trial: TrialBalance) -> tuple[list[dict[str, Any]], ColumnMapping]:
    """In the portfolio's own unit, and under its own names for the key, the period and the line items."""
    from scoring.statements.items import ITEMS

    schema = trial.portfolio.schema
    key, period = schema.key_name or "company", schema.period_name or "period"
    if schema.key_name and not schema.period_name:
        raise UserError("This portfolio's observations have no periods. Use another for trial balances.")
    unit, stored = schema.unit or 1, {column.item: column.name for column in schema.columns}
    names = {item: stored.get(item, ITEMS[item].label) for each in trial.statements for item in each.items}
    statements = {each.end: each.items for each in trial.statements}
    # A portfolio that holds reported cash flows gets no derived ones among them.
    if stored.get(CASH_FLOW, DERIVED) == DERIVED and (flows := dict(_cash_flows(trial.statements))):
        names[CASH_FLOW] = DERIVED
        statements |= {end: statements[end] | {CASH_FLOW: flow} for end, flow in flows.items()}
    records = [
        {key: trial.entity_key, period: str(each.end), "months": each.months}
        | {names[item]: float(amount) / unit for item, amount in statements[each.end].items()}
        for each in trial.statements
    ]
    roles = {key: ColumnRole.KEY, period: ColumnRole.PERIOD, "months": ColumnRole.PERIOD_MONTHS}
    columns = [MappedColumn(name, role) for name, role in roles.items()]
    columns += [MappedColumn(name, ColumnRole.FIGURE, item=item) for item, name in names.items()]
    return records, ColumnMapping(tuple(columns), unit=unit)


def _cash_flows(statements: list[Statement]) -> Iterator[tuple[date, Decimal]]:
    """For each period that has the balance sheet at the start of its year beside it."""
    year_ends = [each for each in statements if each.months == 12]
    for each in statements:
        for opening in year_ends:
            begins = round((each.end - opening.end).days / (365.25 / 12)) == each.months
            if begins and (flow := operating_cash_flow(opening.items, each.items)) is not None:
                yield each.end, flow
