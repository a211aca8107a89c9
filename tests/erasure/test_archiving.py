import re

import pytest
from django.urls import reverse

from finaudit.api.operations import ROUTES
from finaudit.cases.services import engagements, exports, opening
from finaudit.errors import Conflict
from finaudit.portfolios.models import Role
from finaudit.portfolios.services import add_note, set_archived, set_member
from tests.api.calling import Caller
from tests.erasure.steps import erase


@pytest.fixture
def idle(client_entity, portfolio):
    portfolio.jobs.all().delete()


def test_an_archived_portfolio_is_out_of_the_way_and_comes_back(idle, portfolio, manager, client_for):
    client, url = client_for(manager), reverse("erasure:archive", args=[portfolio.pk])
    entity, engagement = portfolio.entities.first(), portfolio.engagements.get()
    case = opening.open_case(user=manager, engagement=engagement, entity=entity, assignee=manager)
    portfolio.jobs.all().delete()
    assert case.get_absolute_url() in client.get("/").text
    assert "Archived, read-only" in client.post(url, follow=True).text
    home = client.get("/").context
    assert (home["cards"], list(home["archived"])) == ([], [portfolio])
    assert case.get_absolute_url() not in client.get("/").text
    imports = reverse("portfolios:imports", args=[portfolio.pk])
    assert 'type="file"' not in client.get(imports).text
    assert client.post(imports).status_code == 409
    client.post(url, {"restore": ""})
    assert len(client.get("/").context["cards"]) == 1 and 'type="file"' in client.get(imports).text
    assert [event.action for event in portfolio.events.all()][-2:] == [
        "portfolio.archived",
        "portfolio.restored",
    ]


def test_it_refuses_changes_but_not_exports_or_members(
    idle, client_entity, portfolio, auditor, manager, viewer
):
    sealed = engagements.seal_engagement(user=manager, engagement=portfolio.engagements.get())
    running = engagements.create_engagement(user=manager, portfolio=portfolio, name="Next")
    set_archived(user=manager, portfolio=portfolio, archived=True)
    for change in (
        lambda: add_note(user=auditor, entity=client_entity, text="Late"),
        lambda: opening.open_case(user=auditor, engagement=running, entity=client_entity),
        lambda: engagements.add_addendum(user=auditor, engagement=sealed, reason="Late", text="A letter"),
        lambda: erase(manager, client_entity),
    ):
        with pytest.raises(Conflict, match="archived"):
            change()
    assert exports.export_later(user=auditor, kind="cases.archive", about=sealed)
    set_member(user=manager, portfolio=portfolio, member=viewer, role=None)
    assert not viewer.memberships.exists()


def test_every_write_of_the_api_is_refused(idle, client_entity, portfolio, manager):
    api, tried = Caller(manager), 0
    ids = {"portfolio": portfolio.pk, "entity": client_entity.pk, "import": portfolio.imports.get().pk}
    ids["engagement"] = portfolio.engagements.get().pk
    assert api.post(f"portfolios/{portfolio.pk}/archive/")["archived_at"]
    for route, methods in ROUTES.items():
        for method, operation in methods.items():
            named = re.findall(r"\{(\w+)\}", route)
            spared = route.endswith(("archive/", "restore/", "members/", "erasure/"))
            if operation.writes and operation.role > Role.VIEWER and named and named[0] in ids and not spared:
                assert "archived" in api.call(method, route.format_map(ids), status=409)["detail"]
                tried += 1
    assert tried > 20
    assert api.post(f"portfolios/{portfolio.pk}/restore/")["archived_at"] is None


def test_a_portfolio_with_waiting_work_is_not_archived(client_entity, portfolio, manager):
    with pytest.raises(Conflict, match="still running or waiting"):
        set_archived(user=manager, portfolio=portfolio, archived=True)
