"""Handing out the summary of misstatements. Each export is an event in the trail."""

from finaudit.accounts.models import User
from finaudit.audits.models import ClientAudit
from finaudit.audits.summary.effects import Summary
from finaudit.audits.summary.exports import adjusted_sheet, summary_paper
from finaudit.cases.guard import require_access
from finaudit.cases.services.recording import record_in
from finaudit.errors import Conflict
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


def export_adjusted(*, user: User, audit: ClientAudit, kind: str) -> Sheet:
    summary = summary_for(user, audit)
    record_in(audit.engagement, user, "audit.adjusted_balances_exported", after={"format": kind})
    return adjusted_sheet(summary)
