import pandas as pd
from django.core.files.base import ContentFile

from tests.access.table import AUDITOR, MANAGER, SIGNED_IN, VIEWER, Row
from tests.portfolios.loading import load_frame, previewed


def build(world):
    frame = pd.DataFrame([{"company": f"C{i}", "year": year} for i in range(40) for year in (2023, 2024)])
    frame["total assets"] = 1000 + frame.index * 37 % 101
    frame["total liabilities"] = 400 + frame.index * 53 % 499
    frame["net income"] = frame.index * 29 % 83 - 30
    frame["failed"] = (frame.index % 10 == 0).astype(float)
    frame.loc[frame.year == 2024, "failed"] = None
    applied = load_frame(world.portfolio, world.auditor, frame, outcome="failed")
    file = ContentFile(b"company,year,net income\nC1,2025,5\nC2,2025,7\n", "next.csv")
    world.ids["import_id"] = previewed(user=world.auditor, portfolio=world.portfolio, file=file).pk
    world.ids["applied_import_id"] = applied.pk
    world.ids["entity_id"] = world.portfolio.entities.get(key="C0").pk


APPLIED = {"import_id": "applied_import_id"}

ROWS = [
    Row("portfolios:create", get=SIGNED_IN, post=SIGNED_IN, data={"name": "Loans"}),
    Row("portfolios:open", get=VIEWER),
    Row("portfolios:settings", get=VIEWER, post=MANAGER),
    Row("portfolios:members", post=MANAGER, data=lambda world: {"member": world.viewer.pk, "role": 2}),
    Row("portfolios:columns", get=VIEWER, post=AUDITOR),
    Row("portfolios:case-outcomes", post=MANAGER, data={"use": ""}),
    Row("portfolios:imports", get=VIEWER, post=AUDITOR),
    Row("portfolios:import", get=VIEWER),
    Row("portfolios:import-confirm", post=AUDITOR),
    Row("portfolios:import-discard", post=AUDITOR),
    Row("portfolios:import-undo", get=AUDITOR, post=AUDITOR, args=APPLIED),
    Row("portfolios:import-include", post=AUDITOR, status=409),
    Row("portfolios:entities", get=VIEWER),
    Row("portfolios:revisions", get=VIEWER),
    Row("portfolios:learn-from-revisions", post=AUDITOR, status=409),
    Row("portfolios:export", get=VIEWER),
    Row("portfolios:entity-figures", get=VIEWER),
    Row("portfolios:entity-correct", get=AUDITOR, post=AUDITOR),
    Row("portfolios:entity-ratios", get=VIEWER),
    Row("portfolios:entity-key", get=MANAGER, post=MANAGER),
    Row("portfolios:entity-exclusion", post=AUDITOR, data={"reason": "Dormant"}),
    Row("portfolios:entity-note", post=AUDITOR, data={"text": "Ask about stock"}),
]
