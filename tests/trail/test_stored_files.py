"""Stored files that are lost or altered: what `verify` says, and what users see."""

from pathlib import Path

import pytest
from django.urls import reverse

from finaudit.risk import services
from finaudit.trail.verification import faults
from tests.risk.companies import companies, ranked, run_ranking


@pytest.fixture
def ranking(portfolio, auditor):
    return ranked(portfolio, auditor, companies(40, 1).drop(columns="Failed"))


def test_verify_names_each_file_that_is_lost_or_altered(ranking):
    assert list(faults()) == []
    for file in (ranking.snapshot.file, ranking.run.model_file, ranking.run.report_file):
        path = Path(file.path)
        content = path.read_bytes()
        path.write_bytes(content + b" ")
        assert [fault.partition("” ")[2] for fault in faults()] == [f"no longer matches its SHA-256: {file}"]
        path.unlink()
        assert [fault.partition("” ")[2] for fault in faults()] == [f"is missing: {file}"]
        path.write_bytes(content)


def test_lost_files_give_a_sentence_and_do_not_stop_the_next_training(
    ranking, portfolio, manager, client_for
):
    for file in (ranking.snapshot.file, ranking.run.report_file):
        Path(file.path).unlink()
    client = client_for(manager)
    for view in ("run", "drivers", "card"):
        page = client.get(reverse(f"risk:{view}", args=[portfolio.pk, ranking.run.number]))
        assert (page.status_code, "missing from the stored files" in page.text) == (409, True)
    tab = client.get(reverse("risk:model", args=[portfolio.pk]), follow=True)
    assert "The report of model run 1 is missing" in tab.text
    assert reverse("risk:train", args=[portfolio.pk]) in tab.text

    services.retrain(user=manager, portfolio=portfolio)
    again = run_ranking(portfolio)
    assert (again.run.number, again.snapshot.sha256) == (2, ranking.snapshot.sha256)
    assert [fault.partition(" of ")[0] for fault in faults()] == ["The report file"]
