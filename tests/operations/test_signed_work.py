"""Work that was sealed under a release keeps its names and its fingerprints through the upgrade."""

from tests.operations.make_backup import FOLDER
from tests.operations.test_restoring import START, restore_unmigrated

RENAME_AS_THAT_RELEASE_DID = """
from django.core.management import call_command
from django.db import connection
from finaudit.portfolios.models import Portfolio
from finaudit.trail.services import record

call_command("migrate", "trail", verbosity=0)  # so that this release can add the events
cursor = connection.cursor()
for model, action in [(User, "user.renamed"), (Portfolio, "portfolio.changed")]:
    for pk, name in model.objects.values_list("pk", "name"):
        record(user=None, action=action, summary="Renamed", subject=model(pk=pk), before={"name": name})
    cursor.execute(f"UPDATE {model._meta.db_table} SET name = 'Impostor ' || id")
"""
READ_THE_PAPERS = """
from finaudit.cases.models import Engagement, Seal
from finaudit.trail.verification import faults
from tests.cases.steps import papers_of

sealed = Engagement.objects.exclude(sealed_at=None)
papers = [paper for engagement in sealed for paper in papers_of(engagement)]
assert len(papers) > len(sealed) > 0
assert all("manager@example.com" in paper and "Impostor" not in paper for paper in papers)
assert list(faults()) == [], list(faults())
Seal.objects.update(portfolio_name="Other")
assert sum("altered after its seal" in fault for fault in faults()) == len(sealed)
"""


def test_names_come_back_from_the_trail_and_are_covered_from_then_on(installation):
    restore_unmigrated(installation, FOLDER / "0.2.0.dev0.zip")
    installation.shell(RENAME_AS_THAT_RELEASE_DID)
    installation.shell(START + READ_THE_PAPERS)
