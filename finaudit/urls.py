from django.urls import include, path

from finaudit.risk.views.home import home

APPS = [
    "accounts",
    "trail",
    "jobs",
    "portfolios",
    "risk",
    "peers",
    "people",
    "cases",
    "ledger",
    "parties",
    "trial_balances",
    "audits",
    "reports",
    "erasure",
    "api",
]

urlpatterns = [
    path("", home, name="home"),
    *(path("", include(f"finaudit.{app}.urls")) for app in APPS),
    path("", include("finaudit.operations.urls")),
    path("accounts/", include("finaudit.accounts.sign_in_urls")),
]

handler500 = "finaudit.operations.views.server_error"
