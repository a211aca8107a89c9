import pytest

from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.portfolios.models import Portfolio, Role
from finaudit.portfolios.services import create_portfolio, set_member, update_portfolio
from tests.portfolios.test_hand_over import role_of


def test_the_creator_manages_and_an_administrator_sees_nothing(auditor, administrator):
    portfolio = create_portfolio(user=auditor, name="Loans")
    assert role_of(auditor, portfolio) == Role.MANAGER
    assert not Portfolio.objects.visible_to(administrator).exists()


@pytest.mark.parametrize("details", [{"name": " "}, {"name": "a\0b"}, {"name": "A", "concern": "other"}])
def test_bad_details_are_refused(auditor, details):
    with pytest.raises(UserError):
        create_portfolio(user=auditor, **details)


@pytest.mark.parametrize("role", [Role.AUDITOR, None])
def test_a_portfolio_always_keeps_a_manager(portfolio, manager, auditor, role):
    with pytest.raises(Conflict):
        set_member(user=manager, portfolio=portfolio, member=manager, role=role)
    set_member(user=manager, portfolio=portfolio, member=auditor, role=Role.MANAGER)
    set_member(user=manager, portfolio=portfolio, member=manager, role=role)
    assert role_of(manager, portfolio) == role


def test_an_auditor_cannot_promote_themselves(portfolio, auditor):
    with pytest.raises(NotPermitted):
        set_member(user=auditor, portfolio=portfolio, member=auditor, role=Role.MANAGER)


def test_only_a_new_concern_makes_a_new_version(portfolio, loaded, manager):
    assert update_portfolio(user=manager, portfolio=portfolio, name="Mills").version == 1
    assert update_portfolio(user=manager, portfolio=portfolio, concern="unusual").version == 2
