from django.apps import AppConfig


class AuditsConfig(AppConfig):
    name = "finaudit.audits"

    def ready(self) -> None:
        from finaudit.audits import receivers  # noqa: F401
        from finaudit.audits.books import books_of
        from finaudit.audits.exports import archive_files
        from finaudit.audits.fingerprints import OF_A_SEAL
        from finaudit.audits.summary.exports import summary_files
        from finaudit.cases import archive, books, fingerprints

        books.register(books_of)
        archive.register(archive_files)
        archive.register(summary_files)
        fingerprints.OF_A_SEAL.update(OF_A_SEAL)
