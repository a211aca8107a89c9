"""Handing out the accounts and the summary of misstatements. Each export is an event in the trail."""

from collections.abc import Iterable

from finaudit.accounts.models import User
from finaudit.audits.exports import lead_workbook, ranking_sheet, working_paper
from finaudit.audits.models import Account, ClientAudit
from finaudit.audits.summary.effects import Summary
from finaudit.audits.summary.exports import adjusted_sheet, summary_paper
from finaudit.cases.guard import require_access
from finaudit.cases.services.recording import record_in
from finaudit.errors import Conflict
from finaudit.jobs.exporting import Export
from finaudit.spreadsheets import Sheet


def summary_for(user: User, audit: ClientAudit) -> Summary:
    require_access(user, audit.engagement)
    if not audit.balances:
        raise Conflict("This audit has no trial balance yet, so it has no summary.")
    return Summary(audit, [user])


def export_summary(*, user: User, audit: ClientAudit) -> bytes:
    summary = summary_for(user, audit)
    record_in(audit.engagement, user, "audit.summary_exported")
    return summary_paper(summary)


def adjusted_balances(user: User, audit: ClientAudit) -> Export:
    return _table(
        audit, "adjusted trial balance", adjusted_sheet(summary_for(user, audit)), "adjusted_balances"
    )


def ranked_accounts(audit: ClientAudit, accounts: Iterable[Account]) -> Export:
    return _table(audit, "accounts", ranking_sheet(audit, accounts), "accounts")


def export_schedules(*, user: User, audit: ClientAudit) -> bytes:
    record_in(audit.engagement, user, "audit.schedules_exported")
    return lead_workbook(audit)


def export_paper(*, user: User, audit: ClientAudit) -> bytes:
    record_in(audit.engagement, user, "audit.paper_exported")
    return working_paper(audit)


def _table(audit: ClientAudit, title: str, sheet: Sheet, what: str) -> Export:
    event = {"action": f"audit.{what}_exported", "subject": audit.engagement}
    return Export(
        f"{audit.entity} {audit.engagement} {title}", sheet, [event], engagement_id=audit.engagement_id
    )
