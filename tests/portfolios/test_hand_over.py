from contextlib import suppress

import pytest

from finaudit.accounts.models import User
from finaudit.accounts.services import HandOverNeeded, set_active
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.portfolios.access import require_role
from finaudit.portfolios.hand_over import hand_over, without_a_manager
from finaudit.portfolios.models import Role
from finaudit.portfolios.services import create_portfolio, set_member
from finaudit.trail.models import Event
from tests.support.threads import at_once

pytestmark = pytest.mark.django_db


def role_of(user, portfolio):
    with suppress(NotPermitted):
        return require_role(user, portfolio, Role.VIEWER)


def test_the_only_manager_is_deactivated_only_with_a_hand_over(
    portfolio, manager, auditor, outsider, administrator, client_for
):
    client = client_for(administrator)
    page = client.post(f"/users/{manager.pk}/deactivate/", follow=True)
    assert "is the only manager" in page.text and portfolio.name not in page.text
    url = page.redirect_chain[-1][0]
    for refused in (outsider, administrator, manager):
        client.post(url, {portfolio.pk: refused.pk})
        assert role_of(manager, portfolio) == Role.MANAGER
    client.post(url, {portfolio.pk: auditor.pk})
    assert [role_of(each, portfolio) for each in (manager, auditor, administrator)] == [
        None,
        Role.MANAGER,
        None,
    ]
    assert Event.objects.filter(action="member.handed_over", portfolio_id=portfolio.pk).exists()


def test_a_stranded_portfolio_without_members_goes_to_anyone_but_the_administrator(
    outsider, make_user, administrator, client_for
):
    stranded = create_portfolio(user=outsider, name="Secret client")
    User.objects.filter(pk=outsider.pk).update(is_active=False)
    heir, client = make_user("heir"), client_for(administrator)
    page = client.get("/hand-over/").text
    assert f"Portfolio {stranded.pk}," in page and "Secret client" not in page
    with pytest.raises(UserError, match="cannot take over"):
        hand_over(user=administrator, managers={stranded.pk: administrator})
    client.post("/hand-over/", {stranded.pk: heir.pk})
    assert role_of(heir, stranded) == Role.MANAGER


def test_a_managed_portfolio_cannot_be_handed_over(portfolio, auditor, administrator):
    with pytest.raises(Conflict, match="has a manager"):
        hand_over(user=administrator, managers={portfolio.pk: auditor})


def test_two_managers_deactivated_at_once_leave_one(transactional_db, portfolio, manager, auditor):
    set_member(user=manager, portfolio=portfolio, member=auditor, role=Role.MANAGER)
    acting = [User.objects.create_superuser(f"administrator{index}@example.com") for index in range(2)]

    def deactivate(index):
        with suppress(HandOverNeeded):
            set_active(user=acting[index], member=(manager, auditor)[index], active=False)

    at_once(2, deactivate)
    assert not without_a_manager().exists()
    assert User.objects.filter(is_active=False).count() == 1
