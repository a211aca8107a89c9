"""allauth's pages that change how a user signs in, each with its event in the same transaction.

Its signals would not do: it sends them after the change has been committed.
"""

from typing import Any

from allauth.account.views import PasswordChangeView
from allauth.mfa.recovery_codes.views import GenerateRecoveryCodesView
from allauth.mfa.totp.views import ActivateTOTPView, DeactivateTOTPView
from django.db import transaction
from django.http import HttpResponse
from django.views.generic import FormView

from finaudit.accounts.access import acting_user, origin
from finaudit.trail.services import record


class _Recorded(FormView):
    action: str
    summary: str

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        response, user = super().form_valid(form), acting_user(self.request)
        record(user=user, action=self.action, summary=self.summary, subject=user, after=origin(self.request))
        return response


class ChangePassword(_Recorded, PasswordChangeView):
    action, summary = "user.password_set", "Changed their password"


class ActivateTotp(_Recorded, ActivateTOTPView):
    action, summary = "user.totp_added", "Turned on two-step sign-in"


class DeactivateTotp(_Recorded, DeactivateTOTPView):
    action, summary = "user.totp_removed", "Turned off two-step sign-in"


class ReplaceCodes(_Recorded, GenerateRecoveryCodesView):
    action, summary = "user.codes_replaced", "Replaced their recovery codes"
