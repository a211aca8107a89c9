"""From an import's files to a trial balance that is not stored yet, with an item for each account."""

from calendar import month_name
from dataclasses import replace
from datetime import date

from finaudit.errors import UserError
from finaudit.portfolios.imports.files import second_table, show_columns, table_of
from finaudit.portfolios.models import Import
from finaudit.readers.accounts.meaning import proposal
from finaudit.readers.names import fold
from finaudit.readers.questions import Question, Unsettled, answers_in, concerning
from finaudit.readers.report import ReadingReport, RemarkKind, RowErrors
from finaudit.readers.statements.titles import year_end_of_title
from finaudit.readers.table import Table
from finaudit.readers.trial_balance.fields import TrialBalanceMapping
from finaudit.readers.trial_balance.reading import propose_trial_balance, read_trial_balance
from finaudit.trial_balances.models import MOST_ACCOUNTS, MOST_BALANCES, TrialBalance
from scoring.errors import DataError

ACCOUNT_LIST = "account_list"
_YEAR_END = Question(
    "year_end",
    "In which month is the company's year end? That decides how many months the income covers.",
    tuple((str(month), month_name[month]) for month in range(1, 13)),
)


def receive(upload: Import, mapping: TrialBalanceMapping) -> tuple[TrialBalance, ReadingReport]:
    key = upload.about["entity_key"]
    saved = upload.portfolio.account_mappings.filter(entity_key=key).first()
    mapping = replace(mapping, year_end=mapping.year_end or (saved.year_end if saved else None))
    with concerning(upload.name):
        table = table_of(upload, mapping.sheet, mapping.answers)
        show_columns(upload, table, propose_trial_balance(table, mapping))
        read = read_trial_balance(table, mapping)
        if unreadable := read.report.of(RemarkKind.STRAY):
            raise RowErrors(unreadable)
    given = date.fromisoformat(mapping.period_end) if mapping.period_end else None
    dated = {at: when.end or given for at, when in enumerate(read.periods) if not when.opening}
    closing = {at: end for at, end in dated.items() if end}
    if closing != dated or not closing:
        raise UserError("The trial balance names no date. Give the date of the balances.")
    latest = max(closing.values())
    if given and given != latest:
        raise UserError(f"The trial balance is for {latest}, not {given}.")
    if len(read.accounts) > MOST_ACCOUNTS or len(read.accounts) * len(closing) > MOST_BALANCES:
        raise UserError(f"The limit is {MOST_ACCOUNTS:,} accounts and {MOST_BALANCES:,} balances.")
    if not (mapping.year_end or latest.month in (12, year_end_of_title(table))):
        raise Unsettled(_YEAR_END)
    types, accounts = _types(upload, mapping), []
    for account in read.accounts:
        kind = account.kind or types.get(fold(account.name), "")
        item, basis = proposal(account.name, kind, account.balances)
        if saved and fold(account.label) in saved.items:
            item, basis = saved.items[fold(account.label)], "saved"
        balances = [f"{account.balances[at]:f}" for at in closing]
        accounts.append(
            {"label": account.label, "kind": kind, "balances": balances, "item": item, "basis": basis}
            | {"number": account.number}
        )
    trial = TrialBalance(
        year_end=mapping.year_end or latest.month,
        period_ends=[*map(str, closing.values())],
        accounts_json=accounts,
    )
    return trial, read.report


def _types(upload: Import, mapping: TrialBalanceMapping) -> dict[str, str]:
    """From the account list, since a QuickBooks trial balance has none."""
    if not upload.second_file:
        return {}
    answers = answers_in(mapping.answers, ACCOUNT_LIST)
    with concerning(upload.second_name, ACCOUNT_LIST):
        return _listed_types(second_table(upload, next(iter(answers.get("sheet", ())), None), answers))


def _listed_types(table: Table) -> dict[str, str]:
    columns = {fold(name): table[name].text().to_pylist() for name in table.names}
    names = next((columns[n] for n in ("full name", "account", "account name", "name") if n in columns), None)
    kinds = columns.get("type") or columns.get("account type")
    if not (names and kinds):
        raise DataError("The account list needs the columns “Full name” (or “Account”) and “Type”.")
    return dict(zip(map(fold, names), kinds, strict=True))
