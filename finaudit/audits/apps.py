from django.apps import AppConfig


class AuditsConfig(AppConfig):
    name = "finaudit.audits"

    def ready(self) -> None:
        from finaudit.audits.books import books_of
        from finaudit.cases import books

        books.register(books_of)
