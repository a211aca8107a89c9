from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "finaudit.reports"

    def ready(self) -> None:
        from finaudit.reports import receivers  # noqa: F401
