"""Merging two entities, or changing a key, keeps what hangs on them and changes nothing that was signed."""

import pandas as pd
import pytest
from django.urls import reverse

from finaudit.cases.services.opening import open_case
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.portfolios.data.corrections import set_exclusion
from finaudit.portfolios.data.entity_merging import change_key, merge_entities
from finaudit.portfolios.data.tables import portfolio_table
from finaudit.portfolios.imports.undoing import request_undo
from finaudit.portfolios.services import add_note
from finaudit.trail.verification import faults
from tests.api.calling import Caller
from tests.portfolios.loading import load_frame, values_of

ROWS = [
    ("acme", 2023, 10, None),
    ("acme", 2024, 20, 5),
    ("Acme Ltd", 2024, 21, None),
    ("Acme Ltd", 2025, 30, 7),
]


def load(portfolio, user, rows):
    return load_frame(portfolio, user, pd.DataFrame(rows, columns=["company", "year", "sales", "cash"]))


@pytest.fixture
def upload(portfolio, auditor):
    return load(portfolio, auditor, ROWS)


@pytest.fixture
def pair(portfolio, upload):
    return portfolio.entities.get(key="acme"), portfolio.entities.get(key="Acme Ltd")


@pytest.fixture
def case(pair, engagement, auditor):
    return open_case(user=auditor, entity=pair[0], engagement=engagement)


def merge(user, pair):
    return merge_entities(user=user, entity=pair[0], into=pair[1], reason="Respelt")


def test_figures_notes_and_open_cases_follow(portfolio, pair, case, auditor, manager):
    add_note(user=auditor, entity=pair[0], text="Met the director")
    version = portfolio.version
    into = merge(manager, pair)
    stored = {(period, column): value for (_, period, column), value in values_of(portfolio).items()}
    assert stored == {
        ("2023", "sales"): 10,
        ("2024", "sales"): 21,
        ("2024", "cash"): 5,
        ("2025", "sales"): 30,
        ("2025", "cash"): 7,
    }
    assert (portfolio.entity_count, portfolio.observation_count) == (1, 3)
    assert (into.notes.get().text, into.cases.get().entity_name) == ("Met the director", "acme")
    assert set(portfolio_table(portfolio, version).dataset.keys) == {"acme", "Acme Ltd"}


def test_sealed_work_stays_as_signed_and_is_listed(pair, sealed, closed, manager, client_for):
    into = merge(manager, pair)
    closed.refresh_from_db()
    assert (closed.entity.key, list(faults())) == ("acme", [])
    client = client_for(manager)
    assert closed.get_absolute_url() in client.get(reverse("cases:entity", args=[into.pk])).text
    for url in (closed.get_absolute_url(), reverse("portfolios:entity-figures", args=[pair[0].pk])):
        assert client.get(url).status_code == 200


def test_two_open_cases_both_stay(pair, case, engagement, auditor, manager):
    open_case(user=auditor, entity=pair[1], engagement=engagement)
    assert engagement.cases.filter(entity__in=merge(manager, pair).with_merged()).count() == 2


def test_later_file_may_use_the_earlier_key_and_earlier_ones_cannot_be_undone(
    portfolio, pair, upload, auditor, manager
):
    merge(manager, pair)
    with pytest.raises(Conflict):
        request_undo(user=auditor, upload=upload)
    load(portfolio, auditor, [("acme", 2026, 40, 1)])
    assert (values_of(portfolio)["Acme Ltd", "2026", "sales"], portfolio.entity_count) == (40, 1)


def test_key_can_be_changed_and_changed_back(portfolio, pair, auditor, manager):
    set_exclusion(user=auditor, entity=pair[0], excluded=True, reason="Dormant")
    renamed = change_key(user=manager, entity=pair[0], key="A-1", reason="Client code")
    assert renamed.portfolio.schema.excluded == (renamed.pk,)
    back = change_key(user=manager, entity=renamed, key="acme", reason="Mistake")
    assert (back.pk, back.observations.published().count(), back.portfolio.entity_count) == (pair[0].pk, 2, 2)
    with pytest.raises(Conflict, match="in use"):
        change_key(user=manager, entity=back, key="Acme Ltd", reason="Clash")


def test_auditor_cannot_merge_and_overlapping_years_are_refused(portfolio, pair, auditor, manager):
    with pytest.raises(NotPermitted):
        merge(auditor, pair)
    load(portfolio, auditor, [("Other", "2024-06-30", 1, 1)])
    with pytest.raises(UserError, match="count those months twice"):
        merge(manager, (portfolio.entities.get(key="Other"), pair[1]))


def test_page_shows_a_merger_before_it_happens(portfolio, pair, manager, client_for):
    client, url = client_for(manager), reverse("portfolios:entity-key", args=[pair[0].pk])
    form = {"key": "Acme Ltd", "reason": "Respelt"}
    assert "the two become one entity" in client.post(url, form).text
    assert portfolio.entities.published().count() == 2
    client.post(url, form | {"into": pair[1].pk})
    assert portfolio.entities.published().get() == pair[1]


def test_program_can_merge_and_change_a_key(portfolio, pair, manager):
    api = Caller(manager)
    api.post(f"entities/{pair[0].pk}/merge/", {"into": pair[1].pk, "reason": "Respelt"})
    api.post(f"entities/{pair[1].pk}/key/", {"key": "A-1", "reason": "Client code"})
    assert {key for key, *_ in values_of(portfolio)} == {"A-1"}
