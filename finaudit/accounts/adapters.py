"""How allauth behaves here: who may sign in through the firm's provider, and how TOTP secrets are kept."""

import time
from typing import Any, NoReturn

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import render
from django.urls import reverse

from finaudit.accounts.encryption import cipher
from finaudit.accounts.identities import identity_key, issuer_in
from finaudit.accounts.models import Policy, User
from finaudit.trail.services import record

FRESH_SECONDS = 300


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The email address or the password is wrong.",
        "too_many_login_attempts": "Too many failed attempts. Try again in five minutes.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(
        self, request: HttpRequest, level: int, message_template: Any = None, *args: Any, **kwargs: Any
    ) -> None:
        if message_template != "account/messages/logged_in.txt":  # the next page shows it well enough
            super().add_message(request, level, message_template, *args, **kwargs)

    def is_reauthentication_required(self, *, app: str) -> bool:
        """Signing in a moment ago is proof enough, and a user of single sign-on has no password to give."""
        steps = get_authentication_records(self.request, self.request.user)
        if steps and time.time() - steps[-1]["at"] < FRESH_SECONDS:
            return False
        can = bool(self.get_reauthentication_methods(self.request.user))
        return can and super().is_reauthentication_required(app=app)

    def lift_lock_out(self, user: User) -> None:
        self._delete_login_attempts_cached_email(self.request, email=user.email)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("accounts:profile")


class TotpAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return cipher("totp").encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        return cipher("totp").decrypt(encrypted_text).decode()

    def can_delete_authenticator(self, authenticator: Any) -> bool:
        return not Policy.requires_totp()


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        """Tie an identity seen for the first time to the user with its address, or to a new one.

        Managers grant access by address, so an address that the provider does not vouch for is refused.
        """
        if sociallogin.is_existing:
            return
        vouched = [a.email for a in sociallogin.email_addresses if a.verified or settings.OIDC_TRUST_EMAIL]
        if not vouched:
            _refuse(request, "Your firm's sign-in service did not confirm your email address.")
        user = User.objects.filter(email=vouched[0].lower()).first()
        if user and (user.is_service_account or not user.is_active):
            _refuse(request, "This account cannot sign in.")
        if user and user.socialaccount_set.filter(provider=sociallogin.account.provider).exists():  # type: ignore[attr-defined]
            advice = "If it was yours, ask an administrator to unlink it."
            _refuse(request, f"Your email address belongs to the account of another identity. {advice}")
        with transaction.atomic():
            user = user or User.objects.create_user(vouched[0], name=sociallogin.user.name)
            sociallogin.connect(request, user)
            summary = "Used single sign-on for the first time"
            issuer = issuer_in(sociallogin.account.extra_data)
            claims = sociallogin.account.get_provider_account().get_user_data()
            after = {"email": user.email, "issuer": issuer, "subject": claims["sub"]}
            record(user=user, action="user.identity_linked", summary=summary, subject=user, after=after)

    def populate_user(self, request: HttpRequest, sociallogin: Any, data: dict[str, Any]) -> User:
        """allauth calls this before it looks the identity up, so the key is set here."""
        account = sociallogin.account
        account.uid = identity_key(issuer_in(account.extra_data), account.uid)
        sociallogin.user.name = str(data.get("name") or "")[:150]
        return sociallogin.user


def _refuse(request: HttpRequest, reason: str) -> NoReturn:
    page = render(request, "socialaccount/authentication_error.html", {"reason": reason}, status=403)
    raise ImmediateHttpResponse(page)
