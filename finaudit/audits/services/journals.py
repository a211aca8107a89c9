"""The audit's journal, and the trial balance that it gives where the client sent none."""

from dataclasses import replace

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.audits.models import ClientAudit, Postings
from finaudit.audits.services.balances import lock_audit
from finaudit.audits.services.ranks import journal_of, rank_afresh
from finaudit.audits.services.starting import open_imports
from finaudit.books.accounts.books import NIL, Posted, SummedJournal, month_end
from finaudit.books.accounts.deriving import derive, proposed_area
from finaudit.cases.services.recording import record_in
from finaudit.errors import Conflict, UserError
from finaudit.ledger.models import Ledger
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.models import Import
from finaudit.readers.accounts.items import AccountItem
from finaudit.readers.names import fold
from finaudit.trial_balances import services as trial_balances
from finaudit.trial_balances.models import MOST_ACCOUNTS, TrialBalance


@transaction.atomic
def take_journal(*, user: User, audit: ClientAudit, ledger: Ledger, journal: SummedJournal) -> None:
    """Of the engagement's ledgers, the audit's journal is the one with the most lines in the year."""
    audit = lock_audit(user, audit)
    current = journal_of(audit)
    if current and audit.ledger_id != ledger.pk and current.lines > journal.lines:
        return
    if not Ledger.objects.filter(pk=ledger.pk, discarded=False).exists():
        return
    if current and audit.ledger_id == ledger.pk and current.from_the_start:
        journal = replace(journal, from_the_start=True)
    Postings.objects.update_or_create(audit=audit, defaults={"accounts": journal.to_json()})
    audit.ledger = ledger
    audit.save(update_fields=["ledger"])
    rank_afresh(audit)
    after = {"name": ledger.name, "sha256": ledger.sha256, "lines": journal.lines}
    record_in(
        audit.engagement, user, "audit.journal_taken", summary=f"Took {ledger} as the journal", after=after
    )
    expected = any(
        each.kind == trial_balances.KIND and each.state != Import.State.FAILED for each in open_imports(audit)
    )
    if journal.from_the_start and not expected and (audit.balances is None or audit.balances.derived):
        derive_balances(user, audit, journal)


def drop_journal(ledger: Ledger) -> None:
    """In the transaction that discards the ledger."""
    for audit in ClientAudit.objects.filter(ledger=ledger):
        Postings.objects.filter(audit=audit).delete()
        audit.ledger = None
        audit.save(update_fields=["ledger"])
        rank_afresh(audit)


@transaction.atomic
def begin_from_nil(*, user: User, audit: ClientAudit) -> None:
    """The user says that the books begin with the journal, so that it needs no opening entries."""
    audit = lock_audit(user, audit)
    if audit.balances or (journal := journal_of(audit)) is None:
        raise Conflict("This needs a journal, and an audit that has no balances yet.")
    journal = replace(journal, from_the_start=True)
    Postings.objects.filter(audit=audit).update(accounts=journal.to_json())
    summary = f"Stated that the books begin with {audit.ledger}"
    record_in(audit.engagement, user, "audit.begun_from_nil", summary=summary)
    derive_balances(user, audit, journal)


def derive_balances(user: User, audit: ClientAudit, journal: SummedJournal) -> None:
    """Import the journal's trial balance, unless the audit has just that. Unknown accounts wait to be mapped.

    Which accounts are closed each year depends on the mapping, so call it again once that is confirmed.
    """
    portfolio, key, ledger = audit.engagement.portfolio, audit.entity.key, audit.ledger
    assert ledger
    saved = portfolio.account_mappings.filter(entity_key=key).values_list("items", flat=True).first() or {}

    def area_of(posted: Posted) -> AccountItem | None:
        return (
            AccountItem(saved[fold(posted.label)]) if fold(posted.label) in saved else proposed_area(posted)
        )

    figures = derive(journal, area_of)
    if len(figures) > MOST_ACCOUNTS:
        raise UserError(f"The limit is {MOST_ACCOUNTS:,} accounts.")
    first = int(all(each.prior is None for each in figures))
    accounts = [
        {
            "label": each.posted.label if each.posted else each.name,
            "number": each.number,
            "kind": each.posted.kind if each.posted else "",
            "balances": [f"{amount or NIL:f}" for amount in (each.prior, each.balance)][first:],
            "item": each.area.value if each.area else "",
            "basis": "name" if each.area else "",
        }
        for each in figures
    ]
    held = audit.balances.trial.accounts_json if audit.balances else []
    if [(a["label"], a["balances"]) for a in held] == [(a["label"], a["balances"]) for a in accounts]:
        return
    trial = TrialBalance(
        portfolio=portfolio,
        author=user,
        entity_key=key,
        name=f"Derived from {ledger.name}"[:255],
        sha256=ledger.sha256,
        year_end=month_end(audit.year_end).month,
        period_ends=[str(month_end(audit.year_end, -12)), str(audit.year_end)][first:],
        accounts_json=accounts,
    )
    trial_balances.receive(user=user, trial=trial)
    sure = not (trial.unmapped or trial.unbalanced)
    upload = Import(kind=trial_balances.KIND, portfolio=portfolio, author=user, engagement_id=audit.pk)
    upload.name, upload.sha256, upload.about = (
        trial.name,
        trial.sha256,
        {"entity_key": key, "trial": trial.pk},
    )
    uploads.start_import(user, upload, None, preview=not sure)
    if sure:
        trial_balances.confirm(user=user, trial=trial, upload=upload)
