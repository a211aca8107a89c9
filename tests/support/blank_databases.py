"""Migrating an empty database is slow, so each test process does it once and copies the result."""

import sqlite3
import subprocess
from contextlib import closing

from tests.support.servers import program

_DUMPS = {}


def fill_if_empty(installation):
    """Give the installation the tables that its first start would make."""
    url = installation.env.get("DATABASE_URL", "")
    if not url:
        _fill_sqlite(installation)
    elif url.startswith("postgresql://postgres@127.0.0.1"):
        _fill_postgresql(installation, url)


def _migrated(installation):
    return installation.python("-m", "django", "migrate", "-v0", "--skip-checks").returncode == 0


def _fill_sqlite(installation):
    path = installation.home / "finaudit.sqlite3"
    if path.exists():
        return
    if "sqlite" in _DUMPS:
        installation.home.mkdir(mode=0o700, exist_ok=True)
        path.write_bytes(_DUMPS["sqlite"])
    elif _migrated(installation):
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        _DUMPS["sqlite"] = path.read_bytes()


def _fill_postgresql(installation, url):
    def client(name, *arguments, **options):
        return subprocess.run([program(name), *arguments, url], capture_output=True, **options)

    if client("psql", "-Atc", "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").stdout != b"0\n":
        return
    if "postgresql" in _DUMPS:
        client("psql", "-1", "-v", "ON_ERROR_STOP=1", input=_DUMPS["postgresql"], check=True)
    elif _migrated(installation):
        _DUMPS["postgresql"] = client("pg_dump", check=True).stdout
