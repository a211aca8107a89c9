from typing import Any

from django.core.management.commands import migrate

from finaudit.operations import baseline, schema


class Command(migrate.Command):
    """Django's own, except that a whole run on an empty database starts from the baseline."""

    def handle(self, *args: Any, **options: Any) -> None:
        special = ("app_label", "fake", "fake_initial", "plan", "check_unapplied", "prune")
        if not any(options[name] for name in special) and not schema.applied():
            baseline.build()
        super().handle(*args, **options)
