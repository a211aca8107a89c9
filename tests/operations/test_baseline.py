import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.servers import program

REPLAY = """
from django.core.management import call_command
from django.core.management.commands.migrate import Command
call_command(Command(), verbosity=0)
"""


def in_any_order(statement):
    """A migration adds its column or constraint at the end of the table."""
    if not statement.startswith("CREATE TABLE"):
        return statement
    name, body = statement.split("(", 1)
    return name + ", ".join(sorted(re.split(r",\s+", body.removesuffix(")").strip())))


def sqlite_schema(installation):
    with closing(sqlite3.connect(installation.home / "finaudit.sqlite3")) as database:
        made = database.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL").fetchall()
        return {
            *(in_any_order(sql) for (sql,) in made),
            *database.execute("SELECT * FROM sqlite_stat1"),
            *database.execute("SELECT app, name FROM django_migrations"),
        }


def postgresql_schema(installation):
    command = [program("pg_dump"), "--schema-only", installation.env["DATABASE_URL"]]
    dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    statements = re.sub(r"(?m)^(--|\\).*\n", "", dump).split(";\n\n")
    return {in_any_order(statement.strip()) for statement in statements}


@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def test_the_baseline_is_what_the_migrations_make(database, new_installation, request):
    built, replayed = new_installation("built"), new_installation("replayed")
    if database == "postgresql":
        built.env["DATABASE_URL"] = request.getfixturevalue("new_postgresql_url")()
        replayed.env["DATABASE_URL"] = request.getfixturevalue("new_postgresql_url")()
    schema = postgresql_schema if database == "postgresql" else sqlite_schema

    assert built.python("-m", "django", "migrate", "-v0", "--skip-checks").stderr == ""
    replayed.shell(REPLAY)

    assert schema(built) ^ schema(replayed) == set()
    assert any("trail_no_delete" in statement for statement in schema(built))
