"""The administrator's pages: users, invitations and the sign-in policy."""

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from finaudit.accounts import services
from finaudit.accounts.access import acting_user
from finaudit.accounts.forms import EmailForm, InvitationForm
from finaudit.accounts.models import Policy, User
from finaudit.errors import UserError


def _administrator(request: HttpRequest) -> User:
    user = acting_user(request)
    services.require_administrator(user)
    return user


@require_http_methods(["GET", "POST"])
def users(request: HttpRequest) -> HttpResponse:
    user = _administrator(request)
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        member, link = services.invite(user=user, **form.cleaned_data)
        return render(request, "accounts/link_issued.html", {"member": member, "link": link})
    has_totp = Exists(Authenticator.objects.filter(user=OuterRef("pk"), type=Authenticator.Type.TOTP))
    has_identity = Exists(SocialAccount.objects.filter(user=OuterRef("pk")))
    members = User.objects.annotate(has_totp=has_totp, has_identity=has_identity)
    context = {
        "form": form,
        "members": members.order_by("-is_active", "name", "email"),
        "totp_required": Policy.requires_totp(),
        "single_sign_on": settings.OIDC_URL,
        "idle_minutes": settings.SESSION_COOKIE_AGE // 60,
    }
    return render(request, "accounts/users.html", context)


@require_POST
def issue_link(request: HttpRequest, user_id: int) -> HttpResponse:
    user, member = _administrator(request), get_object_or_404(User, pk=user_id)
    link = services.issue_password_link(user=user, member=member)
    return render(request, "accounts/link_issued.html", {"member": member, "link": link})


@require_POST
def set_active(request: HttpRequest, user_id: int, active: bool) -> HttpResponse:
    user, member = _administrator(request), get_object_or_404(User, pk=user_id)
    try:
        services.set_active(user=user, member=member, active=active)
    except services.HandOverNeeded:
        return redirect("portfolios:hand-over-from", member.pk)
    return _done(request, f"{member} can sign in again." if active else f"{member} is deactivated.")


@require_POST
def set_administrator(request: HttpRequest, user_id: int, administrator: bool) -> HttpResponse:
    user, member = _administrator(request), get_object_or_404(User, pk=user_id)
    services.set_administrator(user=user, member=member, administrator=administrator)
    return _done(request, f"{member} is {'now' if administrator else 'no longer'} an administrator.")


@require_POST
def remove_totp(request: HttpRequest, user_id: int) -> HttpResponse:
    user, member = _administrator(request), get_object_or_404(User, pk=user_id)
    services.remove_totp(user=user, member=member)
    return _done(request, f"{member} can now sign in without a code, and set up a new authenticator.")


@require_POST
def unlink_identity(request: HttpRequest, user_id: int) -> HttpResponse:
    user, member = _administrator(request), get_object_or_404(User, pk=user_id)
    services.unlink_identity(user=user, member=member)
    return _done(request, f"The next single sign-on with the address {member.email} is tied to {member}.")


@require_POST
def correct_email(request: HttpRequest, user_id: int) -> HttpResponse:
    user, member = _administrator(request), get_object_or_404(User, pk=user_id)
    if not (form := EmailForm(request.POST)).is_valid():
        raise UserError("Give one email address, such as ann.lee@example.com.")
    services.correct_email(user=user, member=member, **form.cleaned_data)
    return _done(request, f"{member} now signs in as {member.email}. Earlier password links no longer work.")


@require_POST
def policy(request: HttpRequest) -> HttpResponse:
    required = "totp_required" in request.POST
    services.require_totp(user=_administrator(request), required=required)
    return _done(request, f"Two-step sign-in is now {'required' if required else 'optional'}.")


def _done(request: HttpRequest, sentence: str) -> HttpResponse:
    messages.success(request, sentence)
    return redirect("accounts:users")
