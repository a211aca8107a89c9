from django.apps import AppConfig


class TrialBalancesConfig(AppConfig):
    name = "finaudit.trial_balances"

    def ready(self) -> None:
        from finaudit.trial_balances import receivers  # noqa: F401
