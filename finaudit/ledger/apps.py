from django.apps import AppConfig


class LedgerConfig(AppConfig):
    name = "finaudit.ledger"

    def ready(self) -> None:
        from finaudit.cases import archive, fingerprints, misstatements
        from finaudit.ledger import receivers  # noqa: F401
        from finaudit.ledger.exports import archive_files
        from finaudit.ledger.fingerprints import OF_A_SEAL
        from finaudit.ledger.misstatements import loose_ends
        from finaudit.ledger.verification import discarded_files, file_faults, work_faults
        from finaudit.trail.stored_files import register_removed
        from finaudit.trail.verification import register_check

        archive.register(archive_files)
        fingerprints.OF_A_SEAL.update(OF_A_SEAL)
        misstatements.register_loose_ends(loose_ends)
        register_removed(discarded_files)
        register_check(file_faults)
        register_check(work_faults)
