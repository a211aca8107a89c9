"""Asking for an erasure. Its job is in `erasing.py`."""

from finaudit.accounts.models import User
from finaudit.erasure.plans import ErasurePlan
from finaudit.erasure.scopes import Target, portfolio_of
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.corrections import checked_reason
from finaudit.portfolios.models import Portfolio, Role

ERASE = "erasure.erase"


def plan_erasure(*, user: User, target: Target) -> ErasurePlan:
    """An archived portfolio can be erased only whole."""
    require_role(user, portfolio_of(target), Role.MANAGER, archived_too=isinstance(target, Portfolio))
    return ErasurePlan(user, target)


def permitted_plan(*, user: User, target: Target) -> ErasurePlan:
    plan = plan_erasure(user=user, target=target)
    if user.is_service_account:
        raise NotPermitted("A service account cannot erase anything. A person must.")
    if plan.obstacles:
        raise Conflict(" ".join(["Nothing was erased.", *map(str, plan.obstacles)]))
    return plan


def request_erasure(*, user: User, target: Target, reason: str, confirmation: str) -> Job:
    """`confirmation` is the target's name, as the user typed it."""
    plan, reason, kind = permitted_plan(user=user, target=target), checked_reason(reason), kind_of(target)
    if confirmation.casefold().split() != str(target).casefold().split():
        raise UserError(f"To confirm, type the {kind}'s name: {target}")
    if plan.scope.is_named_in(reason):
        raise UserError("The reason stays in the trail, so leave out the names that are being erased.")
    return enqueue(
        ERASE,
        user=user,
        portfolio=plan.scope.portfolio,
        arguments={"kind": kind, "target_id": target.pk, "reason": reason},
        label=f"Erasing {kind} {target.pk}",
        private=True,
    )


def kind_of(target: Target) -> str:
    return str(target._meta.model_name)
