from django.apps import AppConfig


class PeopleConfig(AppConfig):
    name = "finaudit.people"

    def ready(self) -> None:
        from finaudit.people import receivers  # noqa: F401
        from finaudit.people.verification import unkept_files
        from finaudit.trail.stored_files import register_removed

        register_removed(unkept_files)
