"""From a trial balance to observations: receive it, map its accounts, import its statements."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from django.core.files import File
from django.db import transaction

from finaudit.accounts.models import User
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.access import require_role
from finaudit.portfolios.figures.importing import upload_rows
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.models import Import, Portfolio, Role
from finaudit.readers import limits
from finaudit.readers.accounts.meaning import proposal
from finaudit.readers.names import fold, listed
from finaudit.readers.observations.mapping import Column, ColumnMapping
from finaudit.readers.observations.mapping import Role as ColumnRole
from finaudit.readers.report import Kind, RowErrors
from finaudit.readers.trial_balance.fields import TrialBalanceMapping
from finaudit.storage import RecordsFile, name_of, sha256_of
from finaudit.trail.services import record
from finaudit.trial_balances.models import SavedMapping, TrialBalance

if TYPE_CHECKING:
    from finaudit.readers.table import Table

MOST_ACCOUNTS, MOST_BALANCES = 5000, 300_000


def receive_file(
    *, user: User, portfolio: Portfolio, file: File, account_list: File | None = None, **about: Any
) -> TrialBalance:
    """`account_list` gives the accounts' types, which a QuickBooks trial balance lacks."""
    require_role(user, portfolio, Role.AUDITOR)
    table = _open(file)
    types = _types(_open(account_list)) if account_list else {}
    return _receive(user, portfolio, table, name_of(file), sha256_of(file), types, **about)


def receive_records(
    *, user: User, portfolio: Portfolio, rows: Sequence[Mapping[str, Any]], **about: Any
) -> TrialBalance:
    from finaudit.readers.table import Table

    require_role(user, portfolio, Role.AUDITOR)
    sha256 = sha256_of(RecordsFile(rows))
    return _receive(user, portfolio, Table.from_records(rows), "API batch", sha256, {}, **about)


def _receive(
    user: User,
    portfolio: Portfolio,
    table: "Table",
    name: str,
    sha256: str,
    types: Mapping[str, str],
    *,
    entity_key: str,
    period_end: date | None = None,
    year_end: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
) -> TrialBalance:
    from finaudit.readers.trial_balance.reading import read_trial_balance

    saved = portfolio.account_mappings.filter(entity_key=entity_key).first()
    mapping = TrialBalanceMapping(
        decimal=decimal or None,
        date_order=date_order or None,
        year_end=year_end or (saved.year_end if saved else None),
        period_end=period_end.isoformat() if period_end else None,
    )
    read = read_trial_balance(table, mapping)
    if unreadable := read.report.of(Kind.STRAY):
        raise RowErrors(unreadable)
    dated = {at: when.end or period_end for at, when in enumerate(read.periods) if not when.opening}
    closing = {at: end for at, end in dated.items() if end}
    if closing != dated:
        raise UserError("The trial balance names no date. Give the period's end.")
    latest = max(closing.values())
    if period_end and period_end != latest:
        raise UserError(f"The trial balance is for {latest}, not {period_end}.")
    if len(read.accounts) > MOST_ACCOUNTS or len(read.accounts) * len(closing) > MOST_BALANCES:
        raise UserError(f"The limit is {MOST_ACCOUNTS:,} accounts and {MOST_BALANCES:,} balances.")
    if not (saved or year_end or latest.month == 12):
        raise UserError("Give the month of the year end, which decides how many months the income covers.")
    saved = saved or SavedMapping()
    accounts = []
    for account in read.accounts:
        kind = account.kind or types.get(fold(account.name), "")
        item, basis = proposal(account.name, kind, account.balances)
        if fold(account.label) in saved.items:
            item, basis = saved.items[fold(account.label)], "saved"
        balances = [f"{account.balances[at]:f}" for at in closing]
        accounts.append(
            {"label": account.label, "kind": kind, "balances": balances, "item": item, "basis": basis}
        )
    with transaction.atomic():
        trial = portfolio.trial_balances.create(
            author=user,
            entity_key=entity_key,
            name=name,
            sha256=sha256,
            year_end=year_end or saved.year_end,
            period_ends=[str(end) for end in closing.values()],
            accounts_json=accounts,
        )
        after = {"name": name, "sha256": sha256, "accounts": len(accounts), "periods": len(closing)}
        record(user=user, action="trial_balance.received", portfolio=portfolio, subject=trial, after=after)
    return trial


@transaction.atomic
def map_accounts(*, user: User, trial: TrialBalance, mapping: Mapping[str, str]) -> TrialBalance:
    """Give accounts other items, and save all of them for the company's later trial balances."""
    require_role(user, trial.portfolio, Role.AUDITOR)
    trial = TrialBalance.objects.select_for_update(no_key=True).get(pk=trial.pk)
    before = {account["label"]: account["item"] for account in trial.accounts_json}
    if unknown := sorted(mapping.keys() - before.keys()):
        raise UserError(f"The trial balance has no account {listed(unknown)}.")
    changed = {label: item for label, item in mapping.items() if item != before[label]}
    for account in trial.accounts_json:
        if account["label"] in changed:
            account.update(item=changed[account["label"]], basis="saved")
    trial.save()
    saved, _ = SavedMapping.objects.select_for_update().get_or_create(
        portfolio=trial.portfolio, entity_key=trial.entity_key
    )
    saved.items |= {fold(label): item for label, item in (before | changed).items() if item}
    saved.year_end = trial.year_end
    saved.save()
    if changed:
        record(
            user=user,
            action="trial_balance.mapped",
            portfolio=trial.portfolio,
            subject=trial,
            before={label: before[label] for label in changed},
            after=changed,
        )
    return trial


@transaction.atomic
def import_trial_balance(*, user: User, trial: TrialBalance, allow_unbalanced: bool = False) -> TrialBalance:
    """Queue an import of its statements. It can be imported again after its mapping has changed."""
    from finaudit.readers.table import Table

    trial = map_accounts(user=user, trial=trial, mapping={})
    if trial.upload and trial.upload.state == Import.State.RUNNING:
        raise Conflict("This trial balance is being imported already.")
    if trial.unmapped:
        raise UserError(
            f"Every account with a balance needs an item. These have none: {listed(trial.unmapped)}."
        )
    if trial.unbalanced and not allow_unbalanced:
        raise UserError(f"The trial balance does not balance. {trial.unbalanced[0]}")
    records, mapping = _as_observations(trial)
    name = str(trial).replace("/", " ")
    trial.upload = upload_rows(
        user=user, portfolio=trial.portfolio, table=Table.from_records(records), mapping=mapping, name=name
    )
    uploads.confirm_import(user=user, upload=trial.upload, reviewed=None)
    trial.save()
    return trial


def _as_observations(trial: TrialBalance) -> tuple[list[dict[str, Any]], ColumnMapping]:
    """In the portfolio's own unit, and under its own names for the key, the period and the line items."""
    from scoring.statements.items import ITEMS

    schema = trial.portfolio.schema
    key, period = schema.key_name or "company", schema.period_name or "period"
    if schema.key_name and not schema.period_name:
        raise UserError("This portfolio's observations have no periods. Use another for trial balances.")
    unit, stored = schema.unit or 1, {column.item: column.name for column in schema.columns}
    names = {item: stored.get(item, ITEMS[item].label) for each in trial.statements for item in each.items}
    records = [
        {key: trial.entity_key, period: str(each.end), "months": each.months}
        | {names[item]: float(amount) / unit for item, amount in each.items.items()}
        for each in trial.statements
    ]
    roles = {key: ColumnRole.KEY, period: ColumnRole.PERIOD, "months": ColumnRole.PERIOD_MONTHS}
    columns = [Column(name, role) for name, role in roles.items()]
    columns += [Column(name, ColumnRole.FIGURE, item=item) for item, name in names.items()]
    return records, ColumnMapping(tuple(columns), unit=unit)


def _open(file: File) -> "Table":
    from finaudit.readers.files import open_table

    limits.check_size(file.size)
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "upload")).open("wb") as copy:
            copy.writelines(file.chunks())
        return open_table(path, name=file.name or "file")


def _types(table: "Table") -> dict[str, str]:
    columns = {fold(name): table[name].text().to_pylist() for name in table.names}
    names = next((columns[n] for n in ("full name", "account", "account name", "name") if n in columns), None)
    kinds = columns.get("type") or columns.get("account type")
    if not (names and kinds):
        raise UserError("The account list needs the columns “Full name” (or “Account”) and “Type”.")
    return dict(zip(map(fold, names), kinds, strict=True))
