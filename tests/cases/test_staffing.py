"""Teams and plans, as people come and go."""

import pytest

from finaudit.accounts.services import set_active
from finaudit.cases.models import Engagement, Notification
from finaudit.cases.services import engagements, work
from finaudit.errors import UserError
from finaudit.portfolios.models import Role
from finaudit.portfolios.services import set_member
from finaudit.trail.verification import faults
from tests.cases import steps


@pytest.mark.parametrize("seal", [False, True])
def test_who_leaves_the_portfolio_leaves_its_closed_teams(
    closed, engagement, portfolio, auditor, manager, partner, seal
):
    steps.configure(engagement, manager, team_only=True, team=[auditor])
    if seal:
        engagements.seal_engagement(user=manager, engagement=engagement)
    for role in (None, Role.AUDITOR):
        set_member(user=partner, portfolio=portfolio, member=auditor, role=role)
    assert not Engagement.objects.visible_to(auditor).exists()
    assert ("Auditor, Manager" in steps.papers_of(engagement)[0]) == seal
    assert list(faults()) == []


@pytest.mark.parametrize("how", ["removed", "demoted", "deactivated", "left off the team"])
def test_a_case_is_not_left_with_someone_who_cannot_work_on_it(
    new_case, engagement, portfolio, auditor, manager, partner, administrator, how
):
    case = new_case(assignee=auditor)
    if how == "deactivated":
        set_active(user=administrator, member=auditor, active=False)
    elif how == "left off the team":
        steps.configure(engagement, manager, team_only=True, team=[partner])
    else:
        set_member(
            user=manager, portfolio=portfolio, member=auditor, role=None if how == "removed" else Role.VIEWER
        )
    case.refresh_from_db()
    assert case.assignee is None
    assert "Auditor can no longer work on it" in case.activities.last().text
    assert "1 case without an assignee" in Notification.objects.get(recipient=partner).text


def test_a_case_waits_only_for_those_who_can_approve_it(
    new_case, portfolio, auditor, manager, partner, client_for
):
    case = new_case(reviewer=manager)
    steps.submit(steps.prepare(case, manager), auditor)
    client = client_for(auditor)
    assert "It waits for Partner." in client.get(case.get_absolute_url()).text
    case.refresh_from_db()
    with pytest.raises(UserError, match="cannot be its reviewer"):
        work.plan_case(user=auditor, case=case, version=case.plan_version, reviewer=manager)

    set_member(user=manager, portfolio=portfolio, member=partner, role=Role.AUDITOR)
    page = client.get(case.get_absolute_url()).text
    assert "Nobody can approve this case." in page and "must bring another one" in page
    assert "It waits for" not in page
