from django.core.files.base import ContentFile

from finaudit.jobs.runner import run_pending
from finaudit.parties.services import upload_list
from finaudit.portfolios.models import Entity
from tests.access.rows_api import v1
from tests.access.table import AUDITOR, CONFIDENTIAL, VIEWER, Row


def build(world):
    engagement = world.portfolio.engagements.get(pk=world.ids["engagement_id"])
    content = f"Customer,Current,Older\n{CONFIDENTIAL},900,100\nElm,(5),0\n".encode()
    upload_list(
        user=world.auditor,
        engagement=engagement,
        entity_key=Entity.objects.get(pk=world.ids["entity_id"]).key,
        file=ContentFile(content, f"{CONFIDENTIAL}.csv"),
        confirm=True,
    )
    run_pending()
    world.ids["party_list_id"] = engagement.party_lists.latest("pk").pk


ROWS = [
    Row("parties:entity", get=VIEWER),
    Row("parties:list", get=VIEWER, post=AUDITOR, team=True),
    Row("parties:ageing", get=VIEWER, team=True),
    Row("parties:again", post=AUDITOR, team=True),
    Row("parties:discard", post=AUDITOR, team=True),
    Row("parties:sample", get=AUDITOR, post=AUDITOR, team=True),
    Row("parties:difference", get=AUDITOR, post=AUDITOR, team=True),
    Row("parties:party", get=VIEWER, post=AUDITOR, args={"rank": 1}, team=True),
    Row("parties:misstatement", get=AUDITOR, post=AUDITOR, args={"rank": 1}, team=True),
    *v1("portfolio-party-lists", get=VIEWER),
    *v1("party-list", get=VIEWER, delete=AUDITOR, team=True),
    *v1("party-list-parties", get=VIEWER, team=True),
    *v1(
        "engagement-party-lists engagement-party-lists-upload party-list-marks party-list-attach "
        "party-list-misstatements party-list-samples",
        post=AUDITOR,
        team=True,
    ),
]
