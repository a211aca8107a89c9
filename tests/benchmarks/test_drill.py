"""Each breach is planted in a sound installation, and the drill must report it."""

import hashlib
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pandas as pd
import pytest

from benchmarks.drill import promises
from benchmarks.drill.site import Site, Stuck
from tests.support.installation import Installation

WORK = """
from finaudit.serving.startup import start_up; start_up()
from django.core.files.base import ContentFile
from finaudit.cases.services import evidence, opening, work
from finaudit.jobs.runner import run_pending
from finaudit.portfolios import services
from finaudit.portfolios.imports import uploads

user = User.objects.create_user("ann@example.com")
portfolio = services.create_portfolio(user=user, name="Generated")
for number in (1, 2):
    text = "Company,Cash,Debt\\n" + "".join(f"C{row},{row + number},{row % 7}\\n" for row in range(50))
    upload = uploads.upload_file(user=user, portfolio=portfolio, file=ContentFile(text.encode(), "a.csv"))
    uploads.confirm_import(user=user, upload=upload, reviewed=None)
    run_pending("short")
run_pending()
case = opening.open_case(user=user, engagement=portfolio.engagements.get(), entity=portfolio.entities.first())
work.add_note(user=user, case=case, text="A note")
work.add_procedure(user=user, case=case, text="A procedure")
evidence.attach_evidence(user=user, case=case, name="a.bin", content=b"Evidence")
"""
EVIDENCE = hashlib.sha256(b"Evidence").hexdigest()
AUDITOR = SimpleNamespace(
    rows=50, accepted={1, 2}, notes=["A note"], procedures=["A procedure"], evidence=[EVIDENCE]
)


def twice(table, where, key="id"):
    return (
        f"CREATE TEMP TABLE again AS SELECT * FROM {table} WHERE {where} LIMIT 1;"
        f"UPDATE again SET {key} = 1000; INSERT INTO {table} SELECT * FROM again"
    )


@pytest.fixture(scope="module")
def sound_home(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("sound"))
    installation.shell(WORK)
    return installation.home


@pytest.fixture
def planted(sound_home, tmp_path):
    def plant(sql):
        (tmp_path / "disk").mkdir()
        site = Site(tmp_path, production=False, own_disk=False)
        shutil.copytree(sound_home, site.home)
        with closing(sqlite3.connect(site.home / "finaudit.sqlite3")) as database:
            for (name,) in database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'trigger'"
            ).fetchall():
                if sql:
                    database.execute(f'DROP TRIGGER "{name}"')
            database.executescript(sql)
        return site

    return plant


def test_a_sound_installation_has_no_breach(planted):
    site = planted("")
    assert [*promises.after_a_round(site, AUDITOR, 0, ()), *promises.broken_chain(site)] == []
    assert site.idle()


@pytest.mark.parametrize(
    ("sql", "sentence"),
    [
        ("DELETE FROM cases_activity WHERE kind = 'noted'", "Note A note is stored 0 times."),
        (twice("cases_activity", "kind = 'noted'"), "Note A note is stored 2 times."),
        ("DELETE FROM cases_procedure", "Procedure A procedure is stored 0 times."),
        ("DELETE FROM cases_evidence", f"Evidence {EVIDENCE} is stored 0 times."),
        ("UPDATE portfolios_import SET state = 'review' WHERE id = 2", "Import 2 is stored 0 times."),
        # The last batch of the second import is missing: alone, and with the earlier rows in its place.
        ("DELETE FROM portfolios_observation WHERE added_in = 2 AND entity_id > 40", "are [(2, 2, 40)]."),
        (
            "DELETE FROM portfolios_observation WHERE added_in = 2 AND entity_id > 40;"
            "UPDATE portfolios_observation SET replaced_in = NULL WHERE entity_id > 40",
            "are [(2, 1, 10), (2, 2, 40)].",
        ),
        (twice("trail_event", "action = 'import.applied'", "number"), "Imports, their results"),
        (twice("trail_event", "action = 'run.finished'", "number"), "Trainings, their results"),
        (twice("trail_event", "action = 'segmentation.published'", "number"), "Segmentations, their results"),
        ("UPDATE jobs_job SET state = 'failed', error = 'No.' WHERE id = 2", "portfolios.import failed: No."),
        ("UPDATE risk_ranking SET version = version - 1", "the ranking is older than the data."),
    ],
)
def test_a_planted_breach_is_reported(planted, sql, sentence):
    assert sentence in " ".join(promises.after_a_round(planted(sql), AUDITOR, 0, ("The disk is full.",)))


def test_the_figures_of_an_earlier_import_are_reported(planted):
    site, cash = planted(""), {1: 50, 2: 100}

    def breaches(each):
        exported = pd.DataFrame({"Cash": [each] * 50})
        auditor = SimpleNamespace(rows=50, cash=cash, exported_figures=lambda: exported)
        return list(promises.wrong_figures(site, auditor))

    assert [breaches(1), breaches(2)] == [["The exported figures are not those of import 2."], []]


def test_a_stuck_job_is_reported(planted, monkeypatch):
    monkeypatch.setattr("benchmarks.drill.site.STUCK_SECONDS", 0)
    site = planted("UPDATE jobs_job SET state = 'running' WHERE id = 2")
    with pytest.raises(Stuck, match=r"'portfolios\.import', 'running'"):
        site.wait(site.idle, "the jobs to end")


def test_a_broken_chain_is_reported(planted):
    [verdict] = promises.broken_chain(planted("UPDATE trail_event SET summary = '' WHERE number = 2"))
    assert verdict.startswith("Event 2 was altered")
