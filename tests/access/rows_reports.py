from finaudit.portfolios.models import AnnualReport
from tests.access.table import AUDITOR, VIEWER, Row
from tests.reports.importing import DOUBT, imported


def build(world):
    entity = world.portfolio.entities.get(pk=world.ids["entity_id"])
    period = entity.observations.latest("period_end").period_label
    imported(world.auditor, world.portfolio, f"{DOUBT} ".encode() * 10, entity_key=entity.key, period=period)
    world.ids["report_id"] = AnnualReport.objects.get().pk


ROWS = [
    Row("reports:list", get=VIEWER),
    Row("reports:entity", get=VIEWER),
    Row("reports:attach", get=AUDITOR, post=AUDITOR),
]
