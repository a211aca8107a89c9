from finaudit.api.models import Topic
from finaudit.api.tokens.services import create_service_account, issue_token
from finaudit.peers.models import Segmentation
from tests.access.table import ADMINISTRATOR, AUDITOR, CONFIDENTIAL, MANAGER, PUBLIC, SIGNED_IN, VIEWER, Row


def build(world):
    account = create_service_account(user=world.administrator, name="Feed")
    issue_token(user=world.administrator, holder=account, name="Nightly")
    # Nothing is due, so nothing is sent.
    webhook = world.portfolio.webhooks.create(
        owner=world.manager, url="http://127.0.0.1/", events=[Topic.RUN_FINISHED]
    )
    delivery = webhook.deliveries.create(
        portfolio=world.portfolio,
        engagement_id=world.ids["engagement_id"],
        event=Topic.CASE_CHANGED,
        payload={"case": CONFIDENTIAL},
        next_attempt_at=None,
    )
    world.ids |= {
        "account_id": account.pk,
        "token_id": account.tokens.get().pk,
        "webhook_id": webhook.pk,
        "delivery_id": delivery.pk,
        "segmentation_id": Segmentation.objects.active_in(world.portfolio).pk,
        "batch_id": world.ids["message_import_id"],
        "rest": "nowhere",
    }


def v1(names, **row):
    return [Row(f"api:v1:{name}", **row) for name in names.split()]


# These change nothing in a portfolio although they are posted, so a read-only token may use them.
READING_POSTS = {
    "api:v1:portfolio-score",
    "api:v1:portfolio-scores-xlsx",
    "api:v1:portfolio-cases-xlsx",
    "api:v1:engagement-report",
    "api:v1:engagement-archive",
}

ROWS = [
    Row("api:tokens", get=SIGNED_IN, post=SIGNED_IN),
    Row("api:revoke", post=ADMINISTRATOR, hidden=True),
    Row("api:service-accounts", get=ADMINISTRATOR, post=ADMINISTRATOR),
    Row("api:service-account", get=ADMINISTRATOR, post=ADMINISTRATOR),
    Row("api:webhooks", get=VIEWER, post=AUDITOR),
    Row("api:webhook-switch", post=MANAGER, hidden=True),
    Row("api:webhook-delete", post=MANAGER, hidden=True),
    Row("api:delivery-replay", post=MANAGER, hidden=True, team=True),
    Row("api:schema", get=PUBLIC),
    Row("api:docs", get=PUBLIC),
    Row("api:no-such-route", get=PUBLIC, status=404),
    *v1("caller notifications", get=SIGNED_IN),
    *v1("notifications-read", post=SIGNED_IN),
    *v1("portfolios", get=SIGNED_IN, post=SIGNED_IN, data={"name": "Loans"}),
    *v1("portfolio engagement", get=VIEWER, patch=MANAGER),
    *v1("portfolio-members portfolio-engagements", get=VIEWER, post=MANAGER),
    *v1("portfolio-columns case", get=VIEWER, patch=AUDITOR),
    *v1(
        "portfolio-jobs portfolio-entities portfolio-scores portfolio-scores-csv portfolio-cases-csv "
        "portfolio-events portfolio-ledgers portfolio-samples job entity entity-score entity-peers run "
        "segmentation segmentation-peer-groups segmentation-members trial-balance case-timeline "
        "portfolio-totals portfolio-ranking case-review-notes case-working-paper-pdf",
        get=VIEWER,
    ),
    *v1("entity-contacts run-card-pdf portfolio-revisions portfolio-reports", get=VIEWER),
    *v1("portfolio-description", get=VIEWER, post=AUDITOR),
    *v1("run-boundary batch-undo", post=AUDITOR),
    *v1("job-download", get=VIEWER, args={"job_id": "finished_job_id"}),
    *v1(
        "portfolio-observations portfolio-imports portfolio-trial-balances portfolio-model-runs "
        "portfolio-segmentations portfolio-cases portfolio-dismissals portfolio-webhooks entity-notes "
        "portfolio-comparisons engagement-addenda case-notes case-procedures case-evidence",
        get=VIEWER,
        post=AUDITOR,
    ),
    *v1("portfolio-messages", get=VIEWER, post=AUDITOR, delete=MANAGER),
    *v1("portfolio-score portfolio-scores-xlsx portfolio-cases-xlsx engagement-report", post=VIEWER),
    *v1(
        "portfolio-trial-balances-upload portfolio-messages-upload portfolio-addresses job-cancel "
        "entity-exclusion entity-corrections import-confirm import-accept trial-balance-import "
        "trial-balance-withdraw "
        "engagement-cases engagement-archive engagement-ledgers engagement-ledgers-upload engagement-samples "
        "case-analytical-review case-start case-submit dismissal-restore",
        post=AUDITOR,
    ),
    *v1("import-undo", get=VIEWER, post=AUDITOR),
    *v1("portfolio-archive portfolio-restore", post=MANAGER),
    *v1("portfolio-erasure entity-erasure import-erasure", get=MANAGER, post=MANAGER),
    *v1("import", get=VIEWER, delete=AUDITOR),
    *v1("group", put=AUDITOR),
    *v1("case-conclusion", patch=AUDITOR),
    *v1("entity-merge entity-key", post=MANAGER),
    *v1("run-activate run-bands engagement-seal case-return case-approve case-reopen", post=MANAGER),
    *v1("engagements", get=SIGNED_IN),
    *v1("procedure-lists", get=SIGNED_IN, put=ADMINISTRATOR, data={"version": 0, "steps": []}),
    *v1("engagement-misstatements", get=VIEWER),
    *v1("case-risks", get=VIEWER, put=AUDITOR),
    *v1("case-misstatements", get=VIEWER, post=AUDITOR),
    *v1("evidence-link", post=AUDITOR, team=True),
    *v1("misstatement-booked", put=AUDITOR, team=True),
    *v1("procedure misstatement", patch=AUDITOR, delete=AUDITOR, team=True),
    *v1(
        "evidence-download ledger-entries ledger-lines sample sample-working-paper-pdf", get=VIEWER, team=True
    ),
    *v1("ledger", get=VIEWER, delete=AUDITOR, team=True),
    *v1("ledger-marks sample-items", get=VIEWER, post=AUDITOR, team=True),
    *v1(
        "evidence-withdraw review-note-clear ledger-tests ledger-attach ledger-samples sample-attach",
        post=AUDITOR,
        team=True,
    ),
    *v1("sample-redraw", post=VIEWER, team=True),
    *v1("webhook", get=MANAGER, patch=MANAGER, delete=MANAGER, hidden=True),
    *v1("webhook-deliveries", get=MANAGER, hidden=True),
    *v1("delivery-replay", post=MANAGER, hidden=True, team=True),
]
