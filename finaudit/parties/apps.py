from django.apps import AppConfig


class PartiesConfig(AppConfig):
    name = "finaudit.parties"

    def ready(self) -> None:
        from finaudit.cases import archive, fingerprints, misstatements
        from finaudit.parties.exports import archive_files
        from finaudit.parties.hooks import OF_A_SEAL, follow_merger, loose_ends
        from finaudit.portfolios.signals import entities_merged

        archive.register(archive_files)
        fingerprints.OF_A_SEAL.update(OF_A_SEAL)
        misstatements.register_loose_ends(loose_ends)
        entities_merged.connect(follow_merger)
