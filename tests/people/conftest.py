import pytest
from django.core.files.base import ContentFile

from finaudit.demo.people import generate_staff
from finaudit.people.services import import_messages
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from finaudit.portfolios.models import EntityKind
from finaudit.portfolios.services import update_portfolio


@pytest.fixture
def people(portfolio, manager):
    return update_portfolio(user=manager, portfolio=portfolio, entity_kind=EntityKind.PERSON)


@pytest.fixture(scope="session")
def staff():
    return generate_staff(people=66, messages=1500)


@pytest.fixture
def settle(people, run_jobs):
    """Run all jobs, none of which may fail."""

    def run():
        assert [job.error for job in run_jobs() if job.error] == []
        people.refresh_from_db()

    return run


@pytest.fixture
def send(people, auditor, run_jobs):
    """`send(text)` imports messages, runs the jobs and returns the import."""

    def run(text, name="mail.csv"):
        batch = import_messages(user=auditor, portfolio=people, file=ContentFile(text.encode(), name))
        run_jobs()
        batch.refresh_from_db()
        people.refresh_from_db()
        return batch

    return run


@pytest.fixture
def inquiry(people, auditor, staff, send):
    """The portfolio with generated pay and mail, ranked."""
    file = ContentFile(staff.pay.to_csv(index=False).encode(), "pay.csv")
    confirm_import(user=auditor, upload=upload_file(user=auditor, portfolio=people, file=file))
    assert send(staff.messages.to_csv(index=False)).state == "applied"
    return people
