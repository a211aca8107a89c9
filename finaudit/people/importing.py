"""Mail in the lifecycle of imports. Only who wrote to whom and when is kept."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.files.storage import default_storage
from django.urls import reverse

from finaudit.accounts.models import User
from finaudit.errors import Conflict, UserError
from finaudit.people import services
from finaudit.people.forms import MailPreview, MailUpload
from finaudit.people.models import MessageImport
from finaudit.portfolios.data.versions import writing
from finaudit.portfolios.imports.files import answered
from finaudit.portfolios.imports.kinds import Choices, Confirmation, ImportKind, import_kind
from finaudit.portfolios.models import EntityKind, Import, Portfolio
from finaudit.readers.messages.fields import MessageMapping
from finaudit.readers.report import Fact
from finaudit.trail.services import record
from scoring.errors import DataError
from scoring.results.words import counted
from scoring.running.progress import Progress

if TYPE_CHECKING:
    from finaudit.readers.messages.reading import MessageFile


@import_kind
class MailImport(ImportKind["MessageFile"]):
    name, label = services.MAIL, "Mail"
    invitation = (
        "A CSV of messages or deliveries, an mbox, or a ZIP of .eml files. "
        "Only who wrote to whom and when is kept, and the file is then deleted."
    )
    keeps_file = False
    upload_form, preview_form = MailUpload, MailPreview

    def is_offered(self, portfolio: Portfolio) -> bool:
        return portfolio.entity_kind == EntityKind.PERSON

    def admit(self, user: User, upload: Import) -> None:
        from finaudit.readers.messages.times import time_zone

        services.refuse_during_purge(upload.portfolio)
        if not self.is_offered(upload.portfolio):
            raise Conflict("Only a portfolio of people takes messages. A manager sets that under Settings.")
        upload.options |= {"zone": time_zone(upload.options.get("zone") or settings.TIME_ZONE).key}

    def confirmed(self, user: User, upload: Import) -> None:
        MessageImport.objects.get_or_create(source=upload, portfolio=upload.portfolio)

    def read(self, upload: Import, choices: Choices, progress: Progress) -> "MessageFile":
        from finaudit.people.waiting_mail import read_mail

        try:
            return read_mail(upload, answered(upload, choices, MessageMapping), progress)
        except (UserError, DataError, MemoryError):
            raise
        except Exception as fault:
            # The fault is logged, and a library's own words may quote what it was reading.
            raise RuntimeError(type(fault).__name__).with_traceback(fault.__traceback__) from None

    def compare(self, upload: Import, content: "MessageFile", progress: Progress) -> None:
        from finaudit.people.stored_messages import gain

        added, _ = gain(upload.portfolio, content.messages)
        upload.report["reading"]["facts"].append(asdict(Fact("New to this portfolio", f"{added:,}")))

    def apply(self, upload: Import, content: "MessageFile", confirmation: Confirmation) -> None:
        from finaudit.people.stored_messages import gain, store

        portfolio, batch = upload.portfolio, MessageImport.objects.get(source=upload)
        confirmation.progress(0.5, "Comparing with the stored messages")
        with writing(portfolio, owner=upload.writer) as draft:
            batch.added, changed = gain(portfolio, content.messages)
            batch.report = list(map(asdict, content.counts.lines()))
            store(batch, content.messages)  # even if none is new, since an earlier import may be undone
            with confirmation.finishing(message_import_id=batch.pk):
                summary = f"Imported {batch.added:,} new messages from {upload.name}"
                if changed:
                    services.publish_mail(draft, upload.author, summary, batch.file_sha256)
                upload.version = portfolio.version
                upload.state = Import.State.APPLIED if changed else Import.State.UNCHANGED
                upload.summary = counted(batch.added, "new message")
                batch.save()
                record(
                    user=upload.author,
                    action="messages.imported",
                    summary=summary,
                    portfolio=portfolio,
                    subject=batch,
                    after={"sha256": upload.sha256, "read": len(content.messages), "new": batch.added},
                )

    def stopped(self, upload: Import) -> None:
        for batch in MessageImport.objects.filter(source=upload):
            default_storage.delete(batch.file_name)

    def destination(self, upload: Import) -> tuple[str, str]:
        words = "See the network" if upload.portfolio.observation_count else "Make people from the addresses"
        return words, reverse("people:network", args=[upload.portfolio_id])

    def can_undo(self, upload: Import) -> bool:
        return upload.state in services.COUNTING and upload.version is not None

    def lost_by_undo(self, upload: Import) -> list[str]:
        from finaudit.people.stored_messages import held_alone

        lost = counted(held_alone(upload), "message")
        return [f"{lost} that no other import holds, and what was counted from them"]

    def undo(self, user: User, upload: Import) -> None:
        services.undo_message_import(user=user, upload=upload)
