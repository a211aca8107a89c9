from django.urls import path

from finaudit.trial_balances import views

_BELOW_IMPORTS = "portfolios/<int:portfolio_id>/imports/trial-balances/"

app_name = "trial_balances"
urlpatterns = [
    path(_BELOW_IMPORTS, views.trial_balances, name="list"),
    path(f"{_BELOW_IMPORTS}<int:trial_balance_id>/", views.trial_balance, name="trial-balance"),
    path(f"{_BELOW_IMPORTS}<int:trial_balance_id>/withdraw/", views.withdraw, name="withdraw"),
]
