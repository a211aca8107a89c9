"""Runs database tests on SQLite or, with TEST_DATABASE=postgresql, on a PostgreSQL of their own."""

from contextlib import contextmanager
from uuid import uuid4

import pytest
from django.db import connection

from tests.support.servers import postgresql_server, redis_server


def pytest_configure(config):
    config.addinivalue_line("markers", "database: uses Django's test database (set automatically)")
    config.addinivalue_line("markers", "browser: drives Chromium (set automatically)")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        fixtures = {"db", "transactional_db", "live_server", "django_db_setup"} & set(item.fixturenames)
        if fixtures or item.get_closest_marker("django_db"):
            item.add_marker("database")
        if "new_page" in item.fixturenames:
            item.add_marker("browser")


@pytest.fixture(scope="session")
def postgresql_port():
    """Most tests never commit, so autovacuum would have their queries planned for empty tables."""
    with postgresql_server("-c", "autovacuum=off") as port:
        yield port


@pytest.fixture
def new_postgresql_url(postgresql_port):
    """Each call gives the URL of a new, empty database."""
    import psycopg

    def create():
        server, name = f"postgresql://postgres@127.0.0.1:{postgresql_port}", f"finaudit_{uuid4().hex}"
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    return create


@pytest.fixture
def postgresql_url(new_postgresql_url):
    return new_postgresql_url()


@pytest.fixture
def redis_url():
    with redis_server() as url:
        yield url


@contextmanager
def without_triggers():
    """Act as someone with full rights on the database, who can switch its triggers off."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            lift, restore = ["SET session_replication_role = replica"], ["RESET session_replication_role"]
        else:
            triggers = cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
            lift, restore = [f'DROP TRIGGER "{name}"' for name, _ in triggers], [sql for _, sql in triggers]
        for statement in lift:
            cursor.execute(statement)
        try:
            yield
        finally:
            for statement in restore:
                cursor.execute(statement)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if connection.vendor == "postgresql":
        connection.settings_dict["PORT"] = request.getfixturevalue("postgresql_port")
    operations = type(connection.ops)
    flush = operations.execute_sql_flush

    def flush_everything(self, statements):
        """The append-only triggers would refuse it, and without triggers the search indexes stay full."""
        if connection.vendor == "sqlite":
            indexes = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%'"
            for (name,) in connection.cursor().execute(indexes).fetchall():
                statements = [*statements, f"INSERT INTO {name} ({name}) VALUES ('delete-all')"]
        with without_triggers():
            flush(self, statements)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(operations, "execute_sql_flush", flush_everything)
        yield
