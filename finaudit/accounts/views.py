"""The pages of one user's own account. The administrator's are in `administration.py`."""

from collections.abc import Callable
from functools import wraps

from allauth.account.adapter import get_adapter
from allauth.account.utils import perform_login
from allauth.core import ratelimit
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from finaudit.accounts import links, services
from finaudit.accounts.access import acting_user
from finaudit.accounts.forms import EmailForm, NameForm, SignInLinkForm
from finaudit.accounts.models import Policy
from finaudit.jobs.services import enqueue


@require_http_methods(["GET", "POST"])
def profile(request: HttpRequest) -> HttpResponse:
    user = acting_user(request)
    form = NameForm(request.POST or None, initial={"name": user.name})
    if form.is_valid():
        services.rename(user=user, name=form.cleaned_data["name"])
        messages.success(request, "Your name is saved.")
        return redirect("accounts:profile")
    authenticators = {each.type: each.wrap() for each in Authenticator.objects.filter(user=user)}
    context = {"form": form, "authenticators": authenticators, "totp_required": Policy.requires_totp()}
    return render(request, "accounts/profile.html", context)


@login_not_required
@require_http_methods(["GET", "POST"])
def use_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = links.find(secret)
    if link is None:
        return render(request, "accounts/link.html", {"spent": links.SPENT}, status=404)
    form = SignInLinkForm(link, request.POST or None)
    if form.is_valid():
        given = form.cleaned_data
        user = links.redeem(link=link, password=given["password"], name=given["name"], email=given["email"])
        get_adapter(request).lift_lock_out(user)
        logout(request)
        return perform_login(request, user)  # which still asks for the second step, if they have one
    return render(request, "accounts/link.html", {"form": form, "link": link})


@login_not_required
@require_http_methods(["GET", "POST"])
def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = EmailForm(request.POST or None) if settings.EMAIL_HOST else None
    if form and form.is_valid():
        email = form.cleaned_data["email"].lower()
        if refusal := ratelimit.consume_or_429(request, action="reset_password", key=email):
            return refusal
        enqueue("accounts.mail_link", arguments={"email": email})
        messages.success(request, "If that address has a password here, a link is on its way to it.")
        return redirect("account_login")
    return render(request, "accounts/forgotten_password.html", {"form": form})


def via_provider(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """allauth lets a provider that is down, or wrongly configured, become a server error."""

    @wraps(view)
    def guarded(request: HttpRequest, provider_id: str) -> HttpResponse:
        try:
            return view(request, provider_id)
        except OSError:  # as every error of the requests library is
            reason = "Your firm’s sign-in service cannot be reached."
            return render(request, "socialaccount/authentication_error.html", {"reason": reason}, status=502)

    return guarded
