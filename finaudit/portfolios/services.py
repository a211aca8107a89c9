"""Portfolios, their members, and notes on entities."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import call_off
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.versions import writing
from finaudit.portfolios.models import Concern, Entity, EntityKind, EntityNote, Membership, Portfolio, Role
from finaudit.portfolios.signals import member_changed, portfolio_created
from finaudit.trail.services import record

DETAILS = ("name", "description", "entity_kind", "concern")


@transaction.atomic
def create_portfolio(
    *,
    user: User,
    name: str,
    description: str = "",
    entity_kind: str = EntityKind.COMPANY,
    concern: str = Concern.AUTOMATIC,
    generated: bool = False,
) -> Portfolio:
    """Its creator becomes its manager."""
    if user.is_service_account:
        raise NotPermitted("A service account cannot create a portfolio, because a person must manage it.")
    portfolio = Portfolio(
        name=name.strip(),
        description=description,
        entity_kind=entity_kind,
        concern=concern,
        generated=generated,
    )
    _validate(portfolio, DETAILS)
    portfolio.save()
    portfolio.memberships.create(user=user, role=Role.MANAGER)
    record(
        user=user,
        action="portfolio.created",
        portfolio=portfolio,
        subject=portfolio,
        after=_details(portfolio),
    )
    portfolio_created.send(Portfolio, portfolio=portfolio, user=user)
    return portfolio


@transaction.atomic
def update_portfolio(*, user: User, portfolio: Portfolio, **details: str) -> Portfolio:
    """Change any of `DETAILS`. A new concern is a new version, since the ranking depends on it."""
    portfolio = Portfolio.objects.lock(portfolio.pk)
    require_role(user, portfolio, Role.MANAGER)
    before = _details(portfolio)
    after = {
        name: details[name].strip() for name in DETAILS if details.get(name, before[name]) != before[name]
    }
    if not after:
        return portfolio
    vars(portfolio).update(after)
    _validate(portfolio, DETAILS)
    portfolio.save(update_fields=list(after))
    if "concern" in after and portfolio.observation_count:
        with writing(portfolio) as draft:
            summary = f"Changed the concern to: {portfolio.get_concern_display()}"
            draft.publish(user=user, schema=portfolio.schema, summary=summary, retrain=True)
    before = {name: before[name] for name in after}
    record(
        user=user,
        action="portfolio.changed",
        portfolio=portfolio,
        subject=portfolio,
        before=before,
        after=after,
    )
    return portfolio


@transaction.atomic
def set_archived(*, user: User, portfolio: Portfolio, archived: bool) -> Portfolio:
    """An archived portfolio can be read and exported, and only its members can change."""
    portfolio = Portfolio.objects.lock(portfolio.pk)
    require_role(user, portfolio, Role.MANAGER, archived_too=True)
    if archived == bool(portfolio.archived_at):
        return portfolio
    if archived and Job.objects.under_way().filter(portfolio=portfolio, private=False).exists():
        raise Conflict("Some work on this portfolio is still running or waiting. Let it end, or cancel it.")
    for job in portfolio.jobs.deferred() if archived else ():
        call_off(job.pk)
    portfolio.archived_at = timezone.now() if archived else None
    portfolio.save(update_fields=["archived_at"])
    action = "portfolio.archived" if archived else "portfolio.restored"
    record(user=user, action=action, portfolio=portfolio, subject=portfolio)
    return portfolio


@transaction.atomic
def set_member(*, user: User, portfolio: Portfolio, member: User, role: Role | None) -> None:
    """Add a member or change their role; None removes them. A portfolio always keeps a manager."""
    Portfolio.objects.lock(portfolio.pk)
    require_role(user, portfolio, Role.MANAGER, archived_too=True)
    members = Membership.objects.filter(portfolio=portfolio)
    current = members.filter(user=member).first()
    if role == (current and current.role):
        return
    if role and not member.is_active:
        raise UserError(f"{member} has been deactivated.")
    if role == Role.MANAGER and member.is_service_account:
        raise UserError("A service account cannot be a manager.")
    if role != Role.MANAGER and not members.filter(role=Role.MANAGER, user__is_active=True).exclude(
        user=member
    ):
        raise Conflict("A portfolio needs a manager. Make someone else a manager first.")
    if role is None:
        members.filter(user=member).delete()
        action, summary = "member.removed", f"Removed {member} from the portfolio"
    else:
        Membership.objects.update_or_create(portfolio=portfolio, user=member, defaults={"role": role})
        action = "member.changed" if current else "member.added"
        summary = f"Gave {member} the {Role(role).label.lower()} role"
    record(
        user=user,
        action=action,
        summary=summary,
        portfolio=portfolio,
        subject=member,
        before={"role": current and current.get_role_display()},
        after={"role": role and Role(role).label},
    )
    member_changed.send(Portfolio, portfolio=portfolio, member=member, user=user)


@transaction.atomic
def add_note(*, user: User, entity: Entity, text: str) -> EntityNote:
    require_role(user, entity.portfolio, Role.AUDITOR)
    note = EntityNote(entity=entity, author=user, text=text.strip())
    _validate(note, ("text",))
    note.save()
    record(
        user=user,
        action="entity.noted",
        summary=f"Wrote a note on {entity}",
        portfolio=entity.portfolio,
        subject=entity,
        after={"note": note.text},
    )
    return note


def _details(portfolio: Portfolio) -> dict[str, Any]:
    return {name: getattr(portfolio, name) for name in DETAILS}


def _validate(row: models.Model, names: tuple[str, ...]) -> None:
    for field in row._meta.fields:
        if field.name in names and (form_field := field.formfield()):
            try:
                form_field.clean(getattr(row, field.name))
            except ValidationError as error:
                raise UserError(f"{form_field.label}: {' '.join(error.messages)}") from error
