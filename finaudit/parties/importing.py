"""Lists of parties in the lifecycle of imports.

An import's `about` has the `entity_key`, the `settings` and, once it is applied, the id of the `list`.
"""

from typing import TYPE_CHECKING

from django.db.models import Q

from finaudit.accounts.models import User
from finaudit.bulk import in_batches
from finaudit.parties import services
from finaudit.parties.forms import ListPreview, ListUpload
from finaudit.parties.models import Party, PartyList
from finaudit.portfolios.imports.kinds import Choices, Confirmation, ImportKind, import_kind
from finaudit.portfolios.models import Import
from scoring.running.progress import Progress

if TYPE_CHECKING:
    from finaudit.parties.examining import Lists


@import_kind
class PartyLists(ImportKind["Lists"]):
    name, label, second_label = services.KIND, "Vendors or customers", "Staff list to compare with"
    invitation = "A company's list of vendors or customers, or its aged receivables or payables."
    template = "parties/_import_settings.html"
    lock = services.LOCK
    upload_form, preview_form = ListUpload, ListPreview

    def admit(self, user: User, upload: Import) -> None:
        services.admit(user, upload)

    def confirmed(self, user: User, upload: Import) -> None:
        services.entity_of(user, upload)

    def read(self, upload: Import, choices: Choices, progress: Progress) -> "Lists":
        from finaudit.parties.examining import read_lists

        return read_lists(upload, choices)

    def apply(self, upload: Import, content: "Lists", confirmation: Confirmation) -> None:
        from finaudit.parties.examining import examine

        self.stopped(upload)
        listed = PartyList(
            engagement_id=upload.engagement_id or 0,
            entity=services.entity_of(upload.author, upload),
            author=upload.author,
            import_id=upload.pk,
            name=upload.name,
            file=upload.file.name,
            sha256=upload.sha256,
            staff_name=upload.second_name,
            staff_file=upload.second_file.name or "",
            mapping=upload.options,
            settings=upload.about.get("settings", {}),
            decimals=content.listed.decimals,
            report_json=content.report.to_json(),
        )
        confirmation.progress(0, "Comparing the parties")
        parties = examine(upload, content, listed)
        listed.save()
        in_batches(
            parties,
            Party.objects.bulk_create,
            each_batch=lambda done: confirmation.progress(
                min(done / listed.summary["parties"], 1), "Storing"
            ),
            batch_rows=2000,
        )
        with confirmation.finishing(party_list=listed.pk):
            services.publish_list(user=upload.author, listed=listed, upload=upload)

    def stopped(self, upload: Import) -> None:
        for unseen in PartyList.objects.filter(import_id=upload.pk, published=False):
            services.remove(unseen)

    def destination(self, upload: Import) -> tuple[str, str]:
        return "See the results", PartyList(pk=upload.about["list"]).get_absolute_url()

    def holds_file(self, key: str) -> bool:
        return PartyList.objects.filter(Q(file=key) | Q(staff_file=key)).exists()
