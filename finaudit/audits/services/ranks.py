"""Ranking an audit's accounts afresh, whenever their balances, the journal or materiality change."""

from finaudit.audits.models import Account, ClientAudit, Postings
from finaudit.books.accounts.books import AccountFigures, SummedJournal
from finaudit.books.accounts.expectations import assumed_materiality
from finaudit.books.accounts.ranking import rank_accounts
from finaudit.readers.accounts.items import AccountItem


def journal_of(audit: ClientAudit) -> SummedJournal | None:
    stored = Postings.objects.filter(audit=audit).first()
    return SummedJournal.from_json(stored.accounts) if stored else None


def rank_afresh(audit: ClientAudit) -> None:
    """Call it with the audit locked."""
    if audit.balances_id is None:
        return
    accounts, journal = list(audit.accounts.order_by("place")), journal_of(audit)
    found = journal.of([(each.number, each.name) for each in accounts]) if journal else [None] * len(accounts)
    figures = [
        AccountFigures(
            a.number, a.name, AccountItem(a.area), a.balance, a.prior_balance, posted, a.stated_prior
        )
        for a, posted in zip(accounts, found, strict=True)
    ]
    audit.ranked_against = audit.engagement.materiality or assumed_materiality(figures)[0]
    audit.save(update_fields=["ranked_against"])
    changed = []
    for ranked in rank_accounts(figures, audit.ranked_against):
        account, posted = accounts[ranked.place], found[ranked.place]
        reasons = [[reason.sign.value, reason.text] for reason in ranked.reasons]
        now = ranked.rank, reasons, posted.to_json() if posted else None
        if now != (account.rank, account.reasons, account.postings):
            account.rank, account.reasons, account.postings = now
            changed.append(account)
    Account.objects.rewrite(changed, ["rank", "reasons", "postings"])
