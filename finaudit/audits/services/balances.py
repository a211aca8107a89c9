"""Making an engagement a client audit, and giving it a trial balance."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.audits.models import Account, BalanceChange, Balances, ClientAudit
from finaudit.audits.models.money import LARGEST, exact
from finaudit.audits.services.ranks import rank_afresh
from finaudit.cases.guard import lock_engagement
from finaudit.cases.models import Engagement
from finaudit.cases.services.engagements import REPORT_YEARS
from finaudit.cases.services.recording import record_in
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.models import Entity, Role
from finaudit.readers.accounts.items import INCOME, AccountItem
from finaudit.readers.accounts.meaning import code_in
from finaudit.readers.names import fold
from finaudit.readers.trial_balance.balances import is_about
from finaudit.trial_balances.models import Account as Stated
from finaudit.trial_balances.models import TrialBalance
from finaudit.trial_balances.services import unmapped_refusal
from scoring.results.words import counted

_NIL = Decimal("0.00")
_TAKEN = ["label", "number", "name", "folded", "place", "area", "balance", "prior_balance", "stated_prior"]


def lock_audit(user: User | None, audit: ClientAudit, role: Role = Role.AUDITOR) -> ClientAudit:
    """The audit as it is now, with its engagement locked. Every write begins with it."""
    engagement = lock_engagement(user=user, engagement_id=audit.pk, role=role)
    audit = ClientAudit.objects.select_related("entity", "balances").get(pk=audit.pk)
    audit.engagement = engagement
    return audit


@transaction.atomic
def begin_audit(
    *,
    user: User,
    engagement: Engagement,
    entity: Entity,
    year_end: datetime.date,
    previous: ClientAudit | None = None,
) -> ClientAudit:
    """It has no accounts yet."""
    engagement = lock_engagement(user=user, engagement_id=engagement.pk, role=Role.MANAGER)
    if entity.portfolio_id != engagement.portfolio_id:
        raise UserError("The entity belongs to another portfolio.")
    if year_end.year not in REPORT_YEARS:
        raise UserError(f"Check the year of the year end: {year_end.year} cannot be meant.")
    if ClientAudit.objects.filter(pk=engagement.pk).exists():
        raise Conflict(f"{engagement} is a client audit already.")
    audit = ClientAudit.objects.create(
        engagement=engagement, entity=entity, year_end=year_end, previous=previous
    )
    after = {"entity": entity.key, "year_end": year_end}
    record_in(engagement, user, "audit.begun", summary=f"Began the audit of {entity}", after=after)
    return audit


def period_of(trial: TrialBalance, day: datetime.date, years_before: int = 0) -> int | None:
    """The position of the trial balance's balances of that day, if it has them."""
    ends = map(datetime.date.fromisoformat, trial.period_ends)
    return next((at for at, end in enumerate(ends) if is_about(end, day, years_before)), None)


@transaction.atomic
def take_balances(*, user: User, audit: ClientAudit, trial: TrialBalance) -> ClientAudit:
    """Give the accounts the trial balance's balances at the year end, and keep what that changes."""
    audit = lock_audit(user, audit)
    now, before = (period_of(trial, audit.year_end, years) for years in (0, 1))
    if now is None:
        raise UserError(f"The trial balance has no balances at the year end, {audit.year_end}.")
    if trial.unmapped:
        raise UserError(unmapped_refusal(trial))
    if sum(abs(balance) for each in trial.accounts for balance in each.balances) >= LARGEST:
        raise UserError("The balances are too large to add up. Give them in thousands.")

    accounts = list(audit.accounts.order_by("place"))
    earlier = {account.pk: (account.area, account.balance) for account in accounts}
    compared = before is not None or any(account.prior_balance is not None for account in accounts)
    for account in accounts:
        account.balance, account.place = _NIL, len(trial.accounts) + account.place
        if before is not None and audit.previous_id is None:
            account.prior_balance = _NIL
    for place, (stated, found) in enumerate(_paired(trial.accounts, accounts)):
        account = found or Account(audit=audit, prior_balance=_NIL if compared else None)
        _restate(account, stated, place, now, before, audited=audit.previous_id is not None)
        accounts += [] if found else [account]
    unknown = [each for each in accounts if each.area in INCOME]
    if not any(each.prior_balance for each in unknown):  # Last year's books were closed.
        for account in unknown:
            account.prior_balance = None
    Account.objects.rewrite(accounts, _TAKEN)

    amounts = (each for account in accounts for each in (account.balance, account.prior_balance) if each)
    balances = audit.all_balances.create(
        trial=trial,
        name=trial.name,
        sha256=trial.sha256,
        derived=audit.ledger is not None and audit.ledger.sha256 == trial.sha256,
        decimals=max((-int(exact(amount).as_tuple().exponent) for amount in amounts), default=2),
        totals=_totals(accounts),
        author=user,
    )
    changes = list(_changes(balances, accounts, earlier)) if audit.balances else []
    BalanceChange.objects.bulk_create(changes, batch_size=500)
    audit.balances = balances
    audit.save(update_fields=["balances"])
    rank_afresh(audit)
    after = {"name": trial.name, "sha256": trial.sha256, "totals": balances.totals, "changes": len(changes)}
    summary = f"Took the balances of {counted(len(accounts), 'account')} from {trial.name}"
    record_in(audit.engagement, user, "audit.balances_taken", summary=summary, after=after)
    return audit


def _paired(stated: list[Stated], accounts: list[Account]) -> Iterator[tuple[Stated, Account | None]]:
    """Each account that has or had a balance, with its row. A renamed one is known by its number."""
    by_label = {account.folded: account for account in accounts}
    same = {each.label: by_label.pop(fold(each.label), None) for each in stated}
    uses = Counter(account.number for account in accounts)
    by_number = {each.number: each for each in by_label.values() if each.number and uses[each.number] == 1}
    for each in stated:
        found = same[each.label] or by_number.pop(each.number, None)
        if found or each.item:
            yield each, found


def _restate(
    account: Account, stated: Stated, place: int, now: int, before: int | None, audited: bool
) -> None:
    """With `audited`, last year's final balance stays, whatever the client gives as its comparative."""
    account.label, account.folded, account.place = stated.label, fold(stated.label), place
    account.number = stated.number or code_in(stated.label)
    account.name = stated.label.removeprefix(account.number).strip(" ·:–-") or stated.label
    account.area, account.balance = stated.item or account.area, exact(stated.balances[now])
    prior = None if before is None else exact(stated.balances[before])
    if audited:
        closed = not prior and account.area in INCOME
        account.stated_prior = None if closed or prior == account.prior_balance else prior
    elif prior is not None:
        account.prior_balance = prior


def _totals(accounts: Iterable[Account]) -> dict[str, list[Any]]:
    by_area: dict[str, list[Account]] = defaultdict(list)
    for account in accounts:
        by_area[AccountItem(account.area).value].append(account)
    totals = {}
    for area, own in by_area.items():
        known = [account.prior_balance for account in own if account.prior_balance is not None]
        now = sum((account.balance for account in own), _NIL)
        totals[area] = [len(own), f"{now:f}", f"{sum(known, _NIL):f}" if known else None]
    return totals


def _changes(
    balances: Balances, accounts: list[Account], earlier: dict[int, tuple[str, Decimal]]
) -> Iterator[BalanceChange]:
    for account in accounts:
        area, before = earlier.get(account.pk, (account.area, _NIL))
        steps = [(area, before, account.balance)]
        if area != account.area:
            steps = [(area, before, _NIL), (account.area, _NIL, account.balance)]
        for where, old, new in steps:
            if old != new:
                yield BalanceChange(balances=balances, account=account, area=where, before=old, after=new)
