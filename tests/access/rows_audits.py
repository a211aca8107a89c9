import datetime

from finaudit.audits.services.balances import begin_audit, take_balances
from finaudit.audits.services.explanations import explain
from finaudit.cases.models import Engagement
from tests.access.table import AUDITOR, CONFIDENTIAL, MANAGER, SIGNED_IN, VIEWER, Row
from tests.audits.books import trial_of


def build(world):
    engagement = Engagement.objects.get(pk=world.ids["engagement_id"])
    entity, year_end = world.portfolio.entities.last(), datetime.date(2025, 12, 31)
    audit = begin_audit(user=world.manager, engagement=engagement, entity=entity, year_end=year_end)
    audit = take_balances(user=world.auditor, audit=audit, trial=trial_of(world.auditor, world.portfolio))
    account = explain(user=world.auditor, account=audit.accounts.first(), explanation=CONFIDENTIAL, version=0)
    world.ids |= {"client_account_id": account.pk, "balances_id": audit.balances_id}


ROWS = [
    Row("audits:start", get=SIGNED_IN, post=SIGNED_IN),
    Row("audits:open", get=VIEWER),
    *(
        Row(f"audits:{name}", get=VIEWER)
        for name in ["accounts", "export", "schedules", "workbook", "paper", "next"]
    ),
    Row("audits:account", get=VIEWER, post=AUDITOR, args={"pk": "client_account_id"}),
    Row("audits:schedule", get=VIEWER, args={"area": "receivables"}),
    Row("audits:materiality", get=VIEWER, post=MANAGER),
    Row("audits:books", get=VIEWER, post=AUDITOR),
    Row("audits:areas", get=VIEWER, post=AUDITOR),
    *(Row(f"audits:{name}", get=VIEWER) for name in ["summary", "adjusted", "summary-paper"]),
    Row("audits:booked", post=AUDITOR),
    *(
        Row(f"api:v1:engagement-{name}", get=VIEWER)
        for name in ["areas", "summary", "summary-pdf", "adjusted-balances-csv"]
    ),
    Row("audits:restore", post=AUDITOR),
    Row("audits:from-nil", post=AUDITOR, status=409),
    Row("audits:roll-forward", get=MANAGER, post=MANAGER),
    Row("api:v1:client-audits", post=SIGNED_IN, data={"name": "Client Ltd", "year_end": "2025-12-31"}),
    *(
        Row(f"api:v1:engagement-{name}", get=VIEWER)
        for name in ["client-audit", "accounts", "accounts-paper", "lead-schedules", "lead-schedules-xlsx"]
    ),
    Row("api:v1:engagement-books", post=AUDITOR),
    Row("api:v1:engagement-materiality", get=VIEWER, post=MANAGER),
    Row("api:v1:engagement-roll-forward", post=MANAGER),
    Row("api:v1:client-account", patch=AUDITOR, team=True),
]
