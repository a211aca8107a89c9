import pandas as pd
import pytest
from django.core.files.base import ContentFile

from finaudit.demo.journal import generate_journal
from finaudit.jobs.runner import run_pending
from finaudit.ledger.services.ledgers import keep_ledger, run_tests, upload_ledger
from tests.portfolios.loading import load_frame


def untested(user, engagement, entity, file):
    upload = upload_ledger(user=user, engagement=engagement, entity_key=entity.key, file=file, preview=False)
    return keep_ledger(user=user, upload=upload)


def import_ledger(user, entity, file):
    ledger = untested(user, entity.portfolio.engagements.earliest("pk"), entity, file)
    run_tests(user=user, ledger=ledger, upload=ledger.draft)
    assert {job.error for job in run_pending()} == {""}
    ledger.refresh_from_db()
    return ledger


def journal_file(entries=300, name="journal.csv"):
    return ContentFile(generate_journal(entries).to_csv(index=False).encode(), name)


@pytest.fixture
def entity(portfolio, auditor):
    figures = pd.DataFrame(
        {"company": [f"C{n:02}" for n in range(40)], "year": 2025, "loans": range(10, 410, 10)}
    )
    load_frame(portfolio, auditor, figures)
    portfolio.refresh_from_db()
    return portfolio.entities.get(key="C00")


@pytest.fixture
def ledger(entity, auditor, no_training):
    return import_ledger(auditor, entity, journal_file())


@pytest.fixture
def no_training(entity):
    """The import of entities queues a training, which these tests do not need."""
    entity.portfolio.jobs.active().update(state="cancelled")
