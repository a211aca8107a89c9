"""Every URL, tried as every kind of user."""

import pytest
from django.urls import reverse

from finaudit.accounts.models import User
from finaudit.cases.models import Engagement
from finaudit.portfolios.models import Role
from finaudit.portfolios.services import create_portfolio, set_member
from tests.access.rows_api import READING_POSTS
from tests.access.table import ADMINISTRATOR, CONFIDENTIAL, MANAGER, PUBLIC, SIGNED_IN, VIEWER, Level
from tests.access.visits import ACTORS, API, MEMBERS, ROWS, URLS, client, send

pytestmark = pytest.mark.django_db

REFUSED_FORM = (400, 409, 422)


IN_ENGAGEMENT = [row for row in ROWS if row.team or {"engagement_id", "case_id"} & {*URLS.get(row.name, ())}]


def verdict(row, response):
    status = response.status_code
    if status == 401 or response.get("Location", "").startswith(reverse("account_login") + "?next="):
        return "sign in"
    return "allowed" if status < 400 or status in (*REFUSED_FORM, row.status) else status


def expected(level, actor):
    if level == PUBLIC:
        return "allowed"
    if actor == "anonymous":
        return "sign in"
    if level == ADMINISTRATOR:
        return "allowed" if actor == "administrator" else 403
    if level == SIGNED_IN:
        return "allowed"
    if actor not in MEMBERS:
        return 404
    return "allowed" if Level[actor.upper()] >= level else 403


def test_the_table_lists_every_url_and_no_other():
    listed = {row.name for row in ROWS if row.methods}
    assert {"missing": sorted(URLS.keys() - listed), "unknown": sorted(listed - URLS.keys())} == {
        "missing": [],
        "unknown": [],
    }


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_each_role_gets_what_the_table_says(world, row):
    got, wanted = {}, {}
    for method, level in row.methods.items():
        for actor in ("anonymous", *ACTORS):
            response, _ = send(world, row, method, getattr(world, actor, None))
            got[method, actor] = verdict(row, response)
            refusal = expected(level, actor)
            wanted[method, actor] = 404 if row.hidden and refusal == 403 else refusal
    assert got == wanted


@pytest.mark.parametrize("row", [r for r in ROWS if r.name.startswith(API)], ids=lambda row: row.name)
def test_a_token_only_narrows_what_its_user_may_do(world, row):
    elsewhere = create_portfolio(user=world.manager, name="Elsewhere")
    for method, level in row.methods.items():

        def status(method=method, **scope):
            return send(world, row, method, world.manager, **scope)[0].status_code

        free = status()
        creates = row.name in (f"{API}portfolios", f"{API}client-audits") and method == "post"
        reads = method == "get" or row.name in READING_POSTS
        assert status(can_write=False) == (free if reads else 403)
        assert status(portfolios=[world.portfolio]) == (403 if creates else free)
        assert status(portfolios=[elsewhere]) == (
            404 if VIEWER <= level <= MANAGER else 403 if creates else free
        )
        client.force_login(world.manager)
        assert getattr(client, method)(row.url(world, URLS[row.name])).status_code == 401


@pytest.mark.parametrize("row", [r for r in ROWS if min(r.methods.values()) >= VIEWER], ids=lambda r: r.name)
def test_an_unlisted_method_is_no_way_in(world, row):
    for method in {"get", "post"} - row.methods.keys():
        response, _ = send(world, row, method, world.outsider)
        assert response.status_code in (403, 404, 405)


@pytest.fixture
def excluded_manager(world):
    """A manager of the portfolio who is on the team of none of its engagements."""
    user = User.objects.create_user("access-excluded@example.com")
    set_member(user=world.manager, portfolio=world.portfolio, member=user, role=Role.MANAGER)
    for engagement in Engagement.objects.filter(portfolio=world.portfolio):
        engagement.team.set([world.viewer, world.auditor, world.manager])
    Engagement.objects.filter(portfolio=world.portfolio).update(team_only=True)
    return user


@pytest.mark.parametrize("row", IN_ENGAGEMENT, ids=lambda row: row.name)
def test_a_closed_engagement_does_not_exist_for_a_manager_outside_its_team(world, excluded_manager, row):
    for method in row.methods:
        assert send(world, row, method, excluded_manager)[0].status_code == 404
        assert verdict(row, send(world, row, method, world.manager)[0]) == "allowed"


def test_no_page_shows_anything_of_a_closed_engagement_outside_its_team(world, excluded_manager):
    def pages_that_show_it(user):
        pages = [row for row in ROWS if row.get is not None and row not in IN_ENGAGEMENT]
        return [row.name for row in pages if CONFIDENTIAL.encode() in send(world, row, "get", user)[1]]

    assert pages_that_show_it(excluded_manager) == []
    assert "cases:list" in pages_that_show_it(world.manager)
