from tests.access.table import AUDITOR, VIEWER, Row
from tests.trial_balances.keeping import keep_rows


def build(world):
    rows = [{"account": "Bank", "balance": 5}, {"account": "Mystery", "balance": -5}]
    trial = keep_rows(world.auditor, world.portfolio, rows, "C0", period_end="2025-12-31")
    world.ids["trial_balance_id"] = trial.pk


ROWS = [
    Row("trial_balances:list", get=VIEWER),
    Row("trial_balances:trial-balance", get=VIEWER, post=AUDITOR),
    Row("trial_balances:withdraw", post=AUDITOR, data={"reason": "Wrong year"}),
]
