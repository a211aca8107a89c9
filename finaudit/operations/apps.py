from django.apps import AppConfig
from django.db.backends.signals import connection_created

from finaudit.query_hints import tune


class OperationsConfig(AppConfig):
    name = "finaudit.operations"

    def ready(self) -> None:
        connection_created.connect(tune)
