"""Rights do not bind root, so as root the commands run with the real user id of `nobody`."""

import sqlite3
import tempfile
from pathlib import Path

import pytest

from finaudit.outages import outage
from tests.support.installation import Installation

COMMANDS = """
import os, sys
from finaudit.cli import main
from finaudit.serving.startup import start_up

start_up()
home = os.environ["FINAUDIT_HOME"]
if os.geteuid() == 0:
    for path in ["", *os.listdir(home)]:
        os.chown(os.path.join(home, path), 65534, -1)
    os.setreuid(65534, 0)

def run(path, mode, *commands):
    os.chmod(home + path, mode)
    for command in commands:
        print(main(command.split()))
    os.chmod(home + path, 0o700)

servers = ["up --port 0", "demo --port 0", "web --port 0", "worker", "scheduler", "restore a.zip"]
run("", 0o500, *servers, "verify", "backup a.zip", "recover ann@example.com")
run("/finaudit.sqlite3", 0o400, "verify")
run("/files", 0o500, *servers)
"""


def test_each_command_names_what_it_cannot_write_to():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        installation = Installation(Path(folder))
        done, home = installation.python("-c", COMMANDS), installation.home
    assert done.stdout.split() == ["2"] * 16, done.stderr
    named = [home] * 9 + [home / "finaudit.sqlite3"] + [home / "files"] * 6
    assert [line.partition(". Give")[0] for line in done.stderr.splitlines()] == [
        f"The data folder is read-only: FinAudit cannot write to {path}" for path in named
    ]


def test_a_database_that_turns_read_only_is_named(tmp_path):
    (path := tmp_path / "database").touch()
    with pytest.raises(sqlite3.OperationalError) as refusal:
        sqlite3.connect(f"file:{path}?mode=ro", uri=True).execute("CREATE TABLE a (b)")
    assert outage(refusal.value) == "The data folder is read-only."
