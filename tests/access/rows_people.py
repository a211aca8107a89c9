from django.core.files.base import ContentFile

from finaudit.jobs.runner import run_pending
from finaudit.people.services import import_messages
from finaudit.portfolios.models import EntityKind
from finaudit.portfolios.services import update_portfolio
from tests.access.table import AUDITOR, MANAGER, VIEWER, Row


def build(world):
    portfolio = update_portfolio(user=world.manager, portfolio=world.portfolio, entity_kind=EntityKind.PERSON)
    file = ContentFile(b"from,to,time\nann@example.com,bo@example.com,2024-03-01 09:00\n", "mail.csv")
    import_messages(user=world.auditor, portfolio=portfolio, file=file)
    world.ids["message_import_id"] = portfolio.message_imports.get().pk
    run_pending()
    world.portfolio.refresh_from_db()


ROWS = [
    Row("people:network", get=VIEWER),
    Row("people:messages", get=VIEWER),
    Row("people:addresses", get=VIEWER, post=AUDITOR, data={"address": "ann@example.com", "person": "C1"}),
    Row("people:make-people", post=AUDITOR),
    Row("people:purge", post=MANAGER),
    Row("people:entity", get=VIEWER),
]
