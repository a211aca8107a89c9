"""The entity's ledger and balances, which a list is held against."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial

from finaudit.audits.models import ClientAudit
from finaudit.books.journal.lines import Lines
from finaudit.ledger.models import Ledger
from finaudit.readers.accounts.items import AccountItem
from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.trial_balance import balances
from finaudit.readers.trial_balance.balances import Account
from finaudit.readers.trial_balance.beside import read_beside, with_account_names
from finaudit.storage import stored_table
from finaudit.trial_balances.models import TrialBalance


@dataclass(frozen=True)
class ClosingBalances:
    """Each account has one balance: at `end`, which a trial balance may leave unsaid."""

    name: str
    end: date | None
    accounts: list[Account]


def lines_of(ledger: Ledger) -> Lines:
    mapping = JournalMapping.from_json(ledger.mapping)
    table = stored_table(str(ledger.file.name), ledger.name, sheet=mapping.sheet, answers=mapping.answers)
    journal = with_account_names(read_journal(table, mapping), _trial_of(ledger))
    return Lines(journal.lines, journal.decimals)


def balances_at(
    end: date | None, engagement_id: int, entity_key: str, ledger: Ledger | None
) -> ClosingBalances | None:
    """The client audit's, those beside the ledger, or those imported last. With no `end`, their latest."""
    for source in (
        partial(_of_audit, engagement_id, entity_key),
        partial(_beside, ledger),
        partial(_imported, engagement_id, entity_key),
    ):
        if fitting := [each for each in source() if end is None or each.end in (end, None)]:
            return fitting[-1]
    return None


def _mapped(name: str, number: str, item: str, balance: Decimal) -> Account:
    """The auditor's mapping stands for its type."""
    kind = {AccountItem.RECEIVABLES.value: "Trade receivables", AccountItem.PAYABLES.value: "Trade payables"}
    return Account(name, number, kind.get(item, "Equity" if item else ""), (balance,))


def _of_audit(engagement_id: int, entity_key: str) -> list[ClosingBalances]:
    audit = ClientAudit.objects.filter(pk=engagement_id, entity__key=entity_key).first()
    if not (audit and audit.balances):
        return []
    accounts = [_mapped(each.name, each.number, each.area, each.balance) for each in audit.accounts.all()]
    return [ClosingBalances(audit.balances.name, audit.year_end, accounts)]


def _trial_of(ledger: Ledger) -> balances.TrialBalance | None:
    if not ledger.trial_file:
        return None
    opener = partial(stored_table, str(ledger.trial_file.name), ledger.trial_name)
    return read_beside(JournalMapping.from_json(ledger.mapping), opener)


def _beside(ledger: Ledger | None) -> list[ClosingBalances]:
    if not ledger or not (trial := _trial_of(ledger)):
        return []
    return [
        ClosingBalances(
            ledger.trial_name,
            period.end,
            [Account(each.name, each.number, each.kind, (each.balances[at],)) for each in trial.accounts],
        )
        for at, period in enumerate(trial.periods)
        if period.end or at == len(trial.periods) - 1
    ]


def _imported(engagement_id: int, entity_key: str) -> list[ClosingBalances]:
    own = TrialBalance.objects.filter(portfolio__engagements=engagement_id, entity_key=entity_key)
    if not (trial := own.order_by("updated_at").last()) or not trial.is_imported:
        return []
    return [
        ClosingBalances(
            trial.name,
            end,
            [
                _mapped(
                    each.label.removeprefix(each.number).strip(), each.number, each.item, each.balances[at]
                )
                for each in trial.accounts
            ],
        )
        for at, end in enumerate(map(date.fromisoformat, trial.period_ends))
    ]
