"""Ledgers in the lifecycle of imports. Each reading and testing of one is an import.

Its `about` has the `entity_key`, the tests' `settings` and, once that is stored, the id of the `ledger`.
"""

from typing import TYPE_CHECKING

from django.db.models import Q

from finaudit.accounts.models import User
from finaudit.ledger.forms import LedgerPreview, LedgerUpload
from finaudit.ledger.models import Ledger
from finaudit.ledger.services import ledgers
from finaudit.portfolios.imports.kinds import Choices, Confirmation, ImportKind, import_kind
from finaudit.portfolios.models import Import
from scoring.running.progress import Progress

if TYPE_CHECKING:
    from finaudit.ledger.reading import LedgerFiles


@import_kind
class Ledgers(ImportKind["LedgerFiles"]):
    name, label, second_label = ledgers.KIND, "Ledger", "Trial balance to agree with"
    invitation = "A journal or payments, with debit and credit or a signed amount, or a QuickBooks ledger."
    template = "ledger/_import_settings.html"
    lock = ledgers.LOCK
    upload_form, preview_form = LedgerUpload, LedgerPreview

    def admit(self, user: User, upload: Import) -> None:
        ledgers.admit(user, upload)

    def confirmed(self, user: User, upload: Import) -> None:
        ledgers.start_tests(user, upload)

    def read(self, upload: Import, choices: Choices, progress: Progress) -> "LedgerFiles":
        from finaudit.ledger.reading import read_books

        return read_books(upload, choices)

    def compare(self, upload: Import, content: "LedgerFiles", progress: Progress) -> None:
        if ledger := ledgers.ledger_of(upload):
            ledgers.keep_entries(ledger, upload.options, content.journal.columns)

    def apply(self, upload: Import, content: "LedgerFiles", confirmation: Confirmation) -> None:
        from finaudit.ledger.storing import make_run

        ledger = Ledger.objects.get(pk=upload.about["ledger"])
        ledger.mapping, ledger.settings = upload.options, upload.about.get("settings", {})
        run = make_run(ledger, content.journal, content.trial, confirmation.progress)
        with confirmation.finishing(ledger=ledger.pk):
            ledgers.publish_run(user=upload.author, run=run, upload=upload)

    def stopped(self, upload: Import) -> None:
        ledgers.tidy(Ledger.objects.get(pk=upload.about["ledger"]))

    def destination(self, upload: Import) -> tuple[str, str]:
        return "See the results", Ledger(pk=upload.about["ledger"]).get_absolute_url()

    def holds_file(self, key: str) -> bool:
        return Ledger.objects.filter(Q(file=key) | Q(trial_file=key), discarded=False).exists()
