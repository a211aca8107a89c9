from finaudit.jobs.runner import run_pending
from finaudit.risk.services import describe_data
from tests.access.table import AUDITOR, MANAGER, VIEWER, Row


def build(world):
    run_pending()
    world.portfolio.refresh_from_db()
    describe_data(user=world.auditor, portfolio=world.portfolio)
    run_pending()
    world.ids["run_id"] = world.portfolio.runs.get().pk
    world.ids["number"] = 1


ROWS = [
    Row("risk:ranking", get=VIEWER),
    Row("risk:export", get=VIEWER),
    Row("risk:retrain", post=AUDITOR),
    Row("risk:model", get=VIEWER),
    Row("risk:runs", get=VIEWER),
    Row("risk:train", get=AUDITOR, post=AUDITOR, data={"model": "auto"}),
    Row("risk:signs", get=VIEWER, post=AUDITOR, data={"form-TOTAL_FORMS": 0, "form-INITIAL_FORMS": 0}),
    Row("api:v1:portfolio-signs", get=VIEWER, post=AUDITOR, data={"riskier": []}),
    Row("risk:compare", get=VIEWER, post=AUDITOR),
    Row("risk:run", get=VIEWER),
    Row("risk:performance", get=VIEWER),
    Row("risk:drivers", get=VIEWER),
    Row("risk:boundary", post=AUDITOR),
    Row("risk:bands", get=VIEWER, post=MANAGER, data={"high": 90, "medium": 70}),
    Row("risk:vary", post=AUDITOR, data={"outcomes": "ignore"}),
    Row("risk:activate", post=MANAGER),
    Row("risk:card", get=VIEWER),
    Row("risk:data", get=VIEWER),
    Row("risk:column", get=VIEWER, args={"place": 0}),
    Row("risk:relations", get=VIEWER),
    Row("risk:findings", get=VIEWER),
    Row("risk:describe", post=AUDITOR),
    Row("risk:entity", get=VIEWER),
]
