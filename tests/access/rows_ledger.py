from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.cases.models import Case
from finaudit.cases.services.opening import open_case
from finaudit.jobs.runner import run_pending
from finaudit.ledger.services.ledgers import run_tests
from finaudit.ledger.services.samples import sample_lines
from finaudit.portfolios.models import Entity
from tests.access.rows_api import v1
from tests.access.table import AUDITOR, CONFIDENTIAL, VIEWER, Row
from tests.ledger.conftest import journal_file, untested


def build(world):
    place = {
        "engagement": world.portfolio.engagements.get(pk=world.ids["engagement_id"]),
        "entity": Entity.objects.get(pk=world.ids["entity_id"]),
    }
    if not Case.objects.unfinished().filter(**place).exists():
        open_case(user=world.auditor, **place)
    ledger, draft = (
        untested(world.auditor, file=journal_file(size, f"{CONFIDENTIAL}.csv"), **place) for size in (30, 20)
    )
    run_tests(user=world.auditor, ledger=ledger)
    run_pending()
    sample_lines(
        user=world.auditor, ledger=ledger, name=CONFIDENTIAL, plan=Plan(SamplingMethod.TOP, 1, top=2)
    )
    run_pending()
    world.ids |= {"ledger_id": ledger.pk, "draft_ledger_id": draft.pk, "sample_id": ledger.samples.get().pk}


ROWS = [
    Row("ledger:list", get=VIEWER),
    Row("ledger:entity", get=VIEWER),
    Row("ledger:sample-entities", get=AUDITOR, post=AUDITOR),
    Row("ledger:ledger", get=VIEWER, team=True),
    Row("ledger:setup", get=AUDITOR, post=AUDITOR, team=True),
    Row("ledger:file", get=VIEWER, team=True),
    Row("ledger:discard", post=AUDITOR, args={"ledger_id": "draft_ledger_id"}, team=True),
    Row("ledger:entries", get=VIEWER, post=AUDITOR, team=True),
    Row("ledger:entry", get=VIEWER, post=AUDITOR, args={"row": 2}, team=True),
    Row("ledger:misstate-entry", post=AUDITOR, args={"row": 2}, team=True),
    Row("ledger:misstate-sample", post=AUDITOR, team=True),
    Row("ledger:digits", get=VIEWER, team=True),
    Row("ledger:lines", get=VIEWER, team=True),
    Row("ledger:rules", get=VIEWER, post=AUDITOR, team=True),
    *v1("ledger-rules", get=VIEWER, post=AUDITOR, team=True),
    Row("ledger:sample-lines", get=AUDITOR, post=AUDITOR, team=True),
    Row("ledger:sample", get=VIEWER, post=AUDITOR, team=True),
    Row("ledger:sample-export", get=VIEWER, team=True),
    Row("ledger:sample-redraw", post=VIEWER, team=True),
    Row("ledger:sample-withdraw", get=AUDITOR, post=AUDITOR, team=True),
    *v1("ledger-findings ledger-totals", get=VIEWER, team=True),
    *v1("sample-withdraw ledger-misstatements sample-misstatement", post=AUDITOR, team=True),
]
