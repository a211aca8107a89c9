"""Backups through the real commands. `make_backup.py` writes those that are kept beside this file."""

import json
import re
from collections import Counter
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from tests.operations.make_backup import FOLDER, KEY

KEPT = FOLDER / "0.1.0-every-table.zip"
LATER = {"DJANGO_SETTINGS_MODULE": "tests.operations.later.settings"}
START = "from finaudit.serving.startup import start_up; start_up()"
USE = f"{START}; from tests.operations.using import use; use()"


def succeeds(installation, *arguments):
    done = installation.run(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def restore_unmigrated(installation, path):
    """As the release that made the backup would restore it."""
    installation.shell(
        "from pathlib import Path; from finaudit.operations.backups.restoring import restore_backup;"
        f"restore_backup(Path({str(path)!r}))"
    )


def members(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def content(path):
    """All that a backup holds, in a form that depends on neither database's order and spelling."""

    def plain(value):
        try:  # JSON and decimals travel as text
            value = json.loads(value) if isinstance(value, str) else value
        except ValueError:
            return re.sub(r"(:\d\d\.\d{3})000$", r"\1", value).removesuffix(
                ".000"
            )  # SQLite's clock is coarser
        if isinstance(value, dict):
            return frozenset((key, plain(item)) for key, item in value.items())
        return tuple(map(plain, value)) if isinstance(value, list) else value

    found = members(path)
    manifest = json.loads(found.pop("manifest.json"))
    for table, columns in manifest["columns"].items():
        batches = map(json.loads, found[name := f"tables/{table}.jsonl"].splitlines())
        rows = (dict(zip(columns, row, strict=True)) for batch in batches for row in zip(*batch, strict=True))
        found[name] = Counter(map(plain, rows))
    return found | {"last_ids": manifest["last_ids"]}


@pytest.mark.parametrize("backup", sorted(FOLDER.glob("*.zip")), ids=lambda path: path.stem)
def test_the_backup_of_each_release_opens_whole(installation, backup):
    succeeds(installation, "restore", backup)
    assert (installation.home / "secret_key").read_text() == KEY
    assert "intact" in succeeds(installation, "verify")
    installation.shell(USE)

    refusal = installation.run("restore", backup)
    assert (refusal.returncode, "never replaces data" in refusal.stderr) == (2, True)


@pytest.mark.slow
def test_nothing_changes_on_the_way_to_postgresql_and_back(new_installation, postgresql_url, tmp_path):
    source = KEPT
    for name, settings in [("postgresql", {"DATABASE_URL": postgresql_url}), ("sqlite", {})]:
        installation = new_installation(name, **settings)
        installation.shell(START)  # started once and never used still counts as empty
        restore_unmigrated(installation, source)
        succeeds(installation, "backup", source := tmp_path / f"{name}.zip")
        assert content(source) == content(KEPT)
        installation.shell(USE if settings else START)
        assert "intact" in succeeds(installation, "verify")


@pytest.mark.slow
def test_a_later_release_backs_up_and_migrates_and_an_earlier_one_refuses_its_data(new_installation):
    names = "print(*set(User.objects.values_list('name', flat=True)))"
    upgraded = new_installation("upgraded")
    restore_unmigrated(upgraded, KEPT)
    later = new_installation("upgraded", **LATER)
    later.up()
    later.stop()
    assert later.shell(names) == "Migrated"
    [before] = (later.home / "backups").iterdir()
    assert content(before) == content(KEPT)

    restored = new_installation("restored", **LATER)
    succeeds(restored, "restore", before)
    assert restored.shell(names) == "Migrated"

    succeeds(later, "backup", newer := later.folder / "newer.zip")
    for refusal in (upgraded.run("up", "--port", "0"), new_installation("other").run("restore", newer)):
        assert (refusal.returncode, "newer release" in refusal.stderr) == (2, True)


def test_an_upgrade_that_keeps_failing_backs_up_once_for_each_state_of_the_data(new_installation):
    installation = new_installation("failing", **LATER)
    restore_unmigrated(installation, KEPT)
    (folder := installation.home / "backups").mkdir()
    (folder / ".before-upgrade-of-a-killed-process").mkdir()
    failing = """
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from finaudit.cli import main
from finaudit.trail.services import record

refusal = "CREATE TRIGGER no BEFORE UPDATE ON accounts_user BEGIN SELECT RAISE(ABORT, 'No'); END"
connection.cursor().execute(refusal)
for attempt in range(4):
    if attempt == 3:
        call_command("migrate", "trail", verbosity=0)  # so that this release can add the event
        record(user=None, action="earlier.release_used")
    print(main(["scheduler"]), len([*(settings.HOME / "backups").iterdir()]))
"""
    printed = installation.shell(failing).splitlines()
    assert [line for line in printed if "Backing up" not in line] == ["2 1", "2 1", "2 1", "2 2"]
    assert content(min(folder.iterdir(), key=lambda path: path.stat().st_mtime)) == content(KEPT)


def spoiled_backups(folder):
    sound = members(KEPT)
    manifest, last_file = json.loads(sound["manifest.json"]), max(n for n in sound if n.startswith("files/"))

    def with_manifest(**changes):
        return sound | {"manifest.json": json.dumps(manifest | changes)}

    archives = {
        "a path that leads out": with_manifest(files=["../outside"]) | {"files/../outside": b"x"},
        "an absolute path": with_manifest(files=[f"{folder}/outside"]) | {f"files/{folder}/outside": b"x"},
        "another manifest": sound | {"manifest.json": "[1]"},
        "a short key": sound | {"secret_key": "x"},
        "SQL for a table": with_manifest(columns=manifest["columns"] | {'x"; DROP TABLE y': []}),
        "rows missing": sound | {"tables/accounts_user.jsonl": b""},
        "a broken reference": with_manifest(rows=manifest["rows"] | {"accounts_user": 0})
        | {"tables/accounts_user.jsonl": b""},
        "the last file missing": {name: data for name, data in sound.items() if name != last_file},
        "a bomb": {"manifest.json": bytes(2**28 + 1)},
    }
    for name, parts in archives.items():
        with ZipFile(folder / name, "w", ZIP_DEFLATED) as archive:
            for member, data in parts.items():
                archive.writestr(member, data)
    with ZipFile(folder / "another packing", "w", ZIP_BZIP2) as archive:
        archive.writestr("manifest.json", sound["manifest.json"])
    whole = KEPT.read_bytes()
    (folder / "cut off").write_bytes(whole[:-500])
    at = whole.index(sound[last_file]) + 10
    (folder / "one bit").write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
    return sorted(map(str, folder.iterdir()))


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.slow
def test_a_spoiled_backup_is_refused_and_leaves_nothing(installation, tmp_path, request, database):
    if database == "postgresql":
        installation.env["DATABASE_URL"] = request.getfixturevalue("postgresql_url")
    (folder := tmp_path / "spoiled").mkdir()
    paths = spoiled_backups(folder)
    printed = installation.shell(
        "from django.db import connection; from finaudit.cli import main\n"
        f"print([main(['restore', path]) for path in {paths}], connection.introspection.table_names())"
    )
    assert printed == f"{[2] * len(paths)} []"
    left = {
        path.name for path in installation.home.rglob("*") if path.is_file() and "sqlite3" not in path.name
    }
    assert left == {"secret_key"}
    assert (installation.home / "secret_key").read_text() != KEY
    assert not list(tmp_path.rglob("outside"))
