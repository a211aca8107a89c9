"""Managing users. `user` is who acts, and `member` the user concerned."""

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.core.cache import cache
from django.db import IntegrityError, transaction
from django.db.models import F

from finaudit.accounts import links
from finaudit.accounts.models import Policy, User
from finaudit.accounts.signals import user_deactivated
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.trail.services import record


class HandOverNeeded(Conflict):
    """The member cannot be deactivated until their portfolios have another manager."""


def require_administrator(user: User) -> None:
    if not (user.is_active and user.is_administrator):
        raise NotPermitted("Only an administrator can do that.")


@transaction.atomic
def invite(*, user: User, email: str, name: str = "", administrator: bool = False) -> tuple[User, str]:
    """Create a user, who can join portfolios at once, and return them with the link to their password."""
    require_administrator(user)
    try:
        member = User.objects.create_user(email, name=name, is_administrator=administrator)
    except IntegrityError as error:
        raise Conflict(f"{email} already has an account.") from error
    link = links.issue(member, links.INVITATION_LASTS)
    after = {"email": member.email, "administrator": administrator}
    record(user=user, action="user.invited", summary=f"Invited {member}", subject=member, after=after)
    return member, link


@transaction.atomic
def issue_password_link(*, user: User | None, member: User) -> str:
    """Replace the member's links with a new one. `user` is None on the command line."""
    if user:
        require_administrator(user)
    if member.is_service_account or not member.is_active:
        raise Conflict("Service accounts and deactivated users cannot sign in with a password.")
    member.links.all().delete()
    link = links.issue(member, links.RESET_LASTS if member.last_login else links.INVITATION_LASTS)
    record(
        user=user, action="user.link_issued", summary=f"Issued a password link for {member}", subject=member
    )
    return link


@transaction.atomic
def set_active(*, user: User, member: User, active: bool) -> None:
    """Deactivating ends the member's sessions, links and tokens, and reactivating does not revive them."""
    _change_access(user, member, is_active=active)
    if not active:
        _end_sessions(member)
        member.links.all().delete()
        user_deactivated.send(User, member=member, user=user)
    verb = "reactivated" if active else "deactivated"
    record(
        user=user,
        action=f"user.{verb}",
        summary=f"{verb.capitalize()} {member}",
        subject=member,
        before={"active": not active},
        after={"active": active},
    )


@transaction.atomic
def set_administrator(*, user: User, member: User, administrator: bool) -> None:
    if administrator and member.is_service_account:
        raise UserError("A service account cannot be an administrator.")
    _change_access(user, member, is_administrator=administrator)
    record(
        user=user,
        action="user.rights_changed",
        summary=f"{member} is {'now' if administrator else 'no longer'} an administrator",
        subject=member,
        before={"administrator": not administrator},
        after={"administrator": administrator},
    )


@transaction.atomic
def remove_totp(*, user: User | None, member: User) -> None:
    """For a member who has lost both their authenticator and their recovery codes."""
    if user:
        require_administrator(user)
    if Authenticator.objects.filter(user=member).delete()[0]:
        _end_sessions(member)
        summary = f"Removed the two-step sign-in of {member}"
        record(user=user, action="user.totp_removed", summary=summary, subject=member)


@transaction.atomic
def unlink_identity(*, user: User, member: User) -> None:
    """Their next single sign-on is tied to them afresh, by their address."""
    require_administrator(user)
    if SocialAccount.objects.filter(user=member).delete()[0]:
        _end_sessions(member)
        summary = f"Unlinked the single sign-on of {member}"
        record(user=user, action="user.identity_unlinked", summary=summary, subject=member)


@transaction.atomic
def correct_email(*, user: User, member: User, email: str) -> None:
    """The old address signs in no more, and the links that were sent to it are spent."""
    require_administrator(user)
    if member.is_service_account:
        raise UserError("A service account has no address to correct.")
    before, member.email = member.email, email.strip().lower()
    if member.email == before:
        return
    try:
        member.save(update_fields=["email"])
    except IntegrityError as error:
        raise Conflict(f"{email} already has an account.") from error
    EmailAddress.objects.filter(user=member).delete()
    member.links.all().delete()
    record(
        user=user,
        action="user.email_corrected",
        summary=f"Corrected the email address of {member}",
        subject=member,
        before={"email": before},
        after={"email": member.email},
    )


@transaction.atomic
def require_totp(*, user: User, required: bool) -> None:
    require_administrator(user)
    before = Policy.requires_totp()
    Policy(totp_required=required).save()
    record(
        user=user,
        action="policy.changed",
        summary=f"Two-step sign-in is now {'required' if required else 'optional'}",
        before={"required": before},
        after={"required": required},
    )


@transaction.atomic
def rename(*, user: User, name: str) -> None:
    before = User.objects.get(pk=user.pk).name
    if name != before:
        user.name = name
        user.save(update_fields=["name"])
        summary = "Changed their name"
        record(
            user=user,
            action="user.renamed",
            summary=summary,
            subject=user,
            before={"name": before},
            after={"name": name},
        )


@transaction.atomic
def recover(*, email: str, administrator: bool = False) -> str:
    """Lift everything that keeps a user out, for someone who has the server's command line."""
    member = User.objects.filter(email=email.strip().lower(), is_service_account=False).first()
    if member is None:
        known = ", ".join(User.objects.filter(is_administrator=True).values_list("email", flat=True))
        raise UserError(f"No user has the address {email}. Administrators: {known or 'none yet'}.")
    before = {"active": member.is_active, "administrator": member.is_administrator}
    member.is_active, member.is_administrator = True, member.is_administrator or administrator
    member.save(update_fields=["is_active", "is_administrator"])
    cache.clear()  # the count of failed attempts
    remove_totp(user=None, member=member)
    record(
        user=None,
        action="user.recovered",
        summary=f"Recovered {member} on the command line",
        subject=member,
        before=before,
        after={"active": True, "administrator": member.is_administrator},
    )
    return issue_password_link(user=None, member=member)


def _change_access(user: User, member: User, **flags: bool) -> None:
    # With both rows locked, two administrators cannot shut each other out at the same moment.
    rows = User.objects.select_for_update(no_key=True).filter(pk__in=[user.pk, member.pk]).order_by("pk")
    require_administrator({row.pk: row for row in rows}[user.pk])
    if member == user:
        raise UserError("Ask another administrator to change your own access, so that one always remains.")
    if not User.objects.filter(pk=member.pk).exclude(**flags).update(**flags):
        raise Conflict("Someone has already made that change.")
    member.refresh_from_db()


def _end_sessions(member: User) -> None:
    User.objects.filter(pk=member.pk).update(session_series=F("session_series") + 1)
