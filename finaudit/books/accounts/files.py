"""From a file that may be a trial balance or a journal to its accounts."""

from calendar import month_name
from dataclasses import replace
from datetime import date

from finaudit.books.accounts.books import AccountFigures, month_end
from finaudit.readers.accounts.items import INCOME, AccountItem
from finaudit.readers.accounts.meaning import code_in, proposal
from finaudit.readers.journal.columns import propose_journal
from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.readers.table import Table
from finaudit.readers.trial_balance.balances import OPENING, TrialBalance
from scoring.errors import DataError

_OF_DEALINGS = (Field.ENTRY, Field.PARTY, Field.REFERENCE, Field.POSTER, Field.CONTRA)


def is_a_journal(table: Table, mapping: JournalMapping) -> bool:
    """A trial balance may have a column of dates too, but then it names nearly every account on each."""
    columns = propose_journal(table, mapping).columns
    if not columns.get(Field.DATE):
        return False
    if any(columns.get(field) for field in _OF_DEALINGS) or not columns.get(Field.ACCOUNT):
        return True
    days, accounts = (table[columns[field]].text().to_pylist() for field in (Field.DATE, Field.ACCOUNT))
    pairs = len(set(zip(days, accounts, strict=True)))
    return len(set(days)) > 2 and (
        pairs < 0.9 * len(days) or pairs < 0.5 * len(set(days)) * len(set(accounts))
    )


def figures_of(trial: TrialBalance, month: int | None) -> tuple[list[AccountFigures], date | None]:
    """The balances at the last year end, or else the last of all, and their date."""
    ends = [when.end for when in trial.periods]
    fitting = [at for at, end in enumerate(ends) if end and month_end(end).month == month]
    if month and ends[-1] and not fitting:
        raise DataError(f"It has no balances at the end of {month_name[month]}. Its last are of {ends[-1]}.")
    now = fitting[-1] if fitting and ends[-1] else len(ends) - 1
    before = replace(trial, periods=trial.periods[: now + 1]).prior
    if before is None and now == 1 and trial.periods[0] == OPENING:
        before = 0
    accounts = []
    for each in trial.accounts:
        area = proposal(each.name, each.kind, each.balances)[0]
        prior = None if before is None else each.balances[before]
        number = each.number or code_in(each.name)
        name = each.name.removeprefix(number).strip(" ·:–-") if each.name != number else ""
        accounts.append(
            AccountFigures(number, name, AccountItem(area) if area else None, each.balances[now], prior)
        )
    if not any(each.prior for each in accounts if each.area in INCOME):  # Last year's books were closed.
        accounts = [replace(each, prior=None) if each.area in INCOME else each for each in accounts]
    return accounts, ends[now]
