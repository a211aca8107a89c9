"""The part of allauth that is open, under the names that it expects. Sign-up and email changes are not."""

from allauth.account import views as account
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as codes
from allauth.socialaccount import views as social
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.urls import path
from django.views.generic import RedirectView

from finaudit.accounts import credentials, views

to_profile = RedirectView.as_view(pattern_name="accounts:profile")

urlpatterns = [
    path("login/", account.login, name="account_login"),
    path("logout/", account.logout, name="account_logout"),
    path("inactive/", account.account_inactive, name="account_inactive"),
    path("reauthenticate/", account.reauthenticate, name="account_reauthenticate"),
    path("password/change/", credentials.ChangePassword.as_view(), name="account_change_password"),
    path("password/set/", to_profile, name="account_set_password"),
    path("password/reset/", views.forgotten_password, name="account_reset_password"),
    path("2fa/", to_profile, name="mfa_index"),
    path("2fa/authenticate/", mfa.authenticate, name="mfa_authenticate"),
    path("2fa/reauthenticate/", mfa.reauthenticate, name="mfa_reauthenticate"),
    path("2fa/totp/activate/", credentials.ActivateTotp.as_view(), name="mfa_activate_totp"),
    path("2fa/totp/deactivate/", credentials.DeactivateTotp.as_view(), name="mfa_deactivate_totp"),
    path("2fa/recovery-codes/", codes.view_recovery_codes, name="mfa_view_recovery_codes"),
    path(
        "2fa/recovery-codes/generate/", credentials.ReplaceCodes.as_view(), name="mfa_generate_recovery_codes"
    ),
    path("2fa/recovery-codes/download/", codes.download_recovery_codes, name="mfa_download_recovery_codes"),
    path("oidc/cancelled/", social.login_cancelled, name="socialaccount_login_cancelled"),
    path("oidc/<slug:provider_id>/login/", views.via_provider(oidc.login), name="openid_connect_login"),
    path(
        "oidc/<slug:provider_id>/login/callback/",
        views.via_provider(oidc.callback),
        name="openid_connect_callback",
    ),
]
