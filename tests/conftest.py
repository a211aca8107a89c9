"""Fixtures for all tests. See docs/contributing.md."""

import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

import tests.support.site.sitecustomize  # noqa: F401

pytest_plugins = ["tests.support.databases", "tests.support.browser", "tests.support.installation"]

hypothesis_settings.register_profile("finaudit", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("finaudit")

ROOT = Path(__file__).parent.parent


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Files that start processes take longest. They go first, so that all workers end together."""
    long = {item.path for item in items if {"installation", "new_installation"} & {*item.fixturenames}}
    items.sort(key=lambda item: item.path not in long)
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skipped test is a failure, so that a missing tool cannot pass for success."""
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets, which is not part of the repository."""
    folder = Path(os.environ.get("FINAUDIT_TEST_DATA") or ROOT.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"The public data sets are not in {folder}. Set FINAUDIT_TEST_DATA.")
    return folder.resolve()


@pytest.fixture(autouse=True)
def _own_files(request, settings):
    """Ids repeat from test to test, so stored files must not outlive theirs."""
    if request.node.get_closest_marker("database"):
        settings.MEDIA_ROOT = request.getfixturevalue("tmp_path_factory").mktemp("files")


@pytest.fixture
def make_user(db):
    """`make_user("ann")` is ann@example.com, whose password is `tests.support.PASSWORD`."""
    from finaudit.accounts.models import User
    from tests.support import PASSWORD

    def make(name, **fields):
        return User.objects.create_user(f"{name}@example.com", PASSWORD, name=name.capitalize(), **fields)

    return make


@pytest.fixture
def viewer(make_user):
    return make_user("viewer")


@pytest.fixture
def auditor(make_user):
    return make_user("auditor")


@pytest.fixture
def manager(make_user):
    return make_user("manager")


@pytest.fixture
def outsider(make_user):
    return make_user("outsider")


@pytest.fixture
def administrator(make_user):
    return make_user("administrator", is_administrator=True)


@pytest.fixture
def portfolio(viewer, auditor, manager):
    """An empty portfolio with a member in each role."""
    from finaudit.portfolios.models import Portfolio, Role
    from finaudit.portfolios.signals import portfolio_created

    portfolio = Portfolio.objects.create(name="Manufacturing clients")
    for user, role in [(viewer, Role.VIEWER), (auditor, Role.AUDITOR), (manager, Role.MANAGER)]:
        portfolio.memberships.create(user=user, role=role)
    portfolio_created.send(Portfolio, portfolio=portfolio, user=manager)
    return portfolio


@pytest.fixture
def client_for(db):
    """`client_for(user)` is a test client signed in as that user."""
    from django.test import Client

    def sign_in(user):
        client = Client()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def run_jobs(db):
    """`run_jobs()` runs all queued jobs in the test's own thread and returns them as they ended."""
    from finaudit.jobs.runner import run_pending

    return run_pending


@pytest.fixture(autouse=True)
def _awaited_jobs_run(request, monkeypatch):
    """No worker runs beside most tests, so whoever waits for a job runs it."""
    if request.node.get_closest_marker("database"):
        from tests.support.jobs import run_instead_of_waiting

        monkeypatch.setattr("finaudit.jobs.services.pause", run_instead_of_waiting)
