from django.apps import AppConfig


class PortfoliosConfig(AppConfig):
    name = "finaudit.portfolios"

    def ready(self) -> None:
        from finaudit.accounts.signals import user_deactivated
        from finaudit.portfolios.hand_over import require_hand_over

        user_deactivated.connect(require_hand_over)
