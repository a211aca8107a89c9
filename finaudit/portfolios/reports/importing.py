"""Annual reports, and lists of words for their tone, in the lifecycle of imports."""

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from django import forms
from django.db import transaction
from django.urls import reverse

from finaudit.accounts.models import User
from finaudit.errors import Conflict
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.versions import writing
from finaudit.portfolios.figures.importing import FiguresImport
from finaudit.portfolios.imports.files import table_of
from finaudit.portfolios.imports.forms import EntityUploadForm, PreviewForm, UploadForm
from finaudit.portfolios.imports.kinds import Choices, Confirmation, ImportKind, import_kind
from finaudit.portfolios.models import EntityKind, Import, Portfolio, Role
from finaudit.readers.report import Fact, ReadingReport
from finaudit.trail.services import record
from scoring.running.progress import Progress
from scoring.text.tone import Tone

if TYPE_CHECKING:
    from finaudit.readers.observations.reading import Observations


class ReportUploadForm(EntityUploadForm):
    entity_key = forms.CharField(
        label="Company, for a PDF, HTML or text",
        max_length=200,
        required=False,
        help_text="Its key or its name. Anything else adds a company.",
        widget=forms.TextInput({"list": "entities", "autocomplete": "off"}),
    )
    period = forms.CharField(
        label="Its period",
        max_length=40,
        required=False,
        help_text="The year in which it ends, or its last day.",
    )

    def clean_entity_key(self) -> str:
        return self.cleaned_data["entity_key"] and super().clean_entity_key()


@import_kind
class AnnualReports(FiguresImport):
    """Inline XBRL and tables say whose they are, so they go on as figures, with their text."""

    name, label = "report", "Annual report"
    invitation = "Inline XBRL (US, UK or IFRS), singly or in a ZIP. Or a PDF with text, HTML or a text file."
    upload_form, preview_form = ReportUploadForm, PreviewForm  # type: ignore[assignment]

    def is_offered(self, portfolio: Portfolio) -> bool:
        return portfolio.entity_kind != EntityKind.PERSON

    def read(self, upload: Import, choices: Choices, progress: Progress) -> "Observations":
        from finaudit.portfolios.reports.untagged import is_untagged, read_untagged

        if not is_untagged(upload):
            upload.kind = FiguresImport.name
            return super().read(upload, choices, progress)
        upload.options = {"answers": {**upload.options.get("answers", {}), **choices.get("answers", {})}}
        return read_untagged(upload, progress)

    def destination(self, upload: Import) -> tuple[str, str]:
        return "See the reports", reverse("reports:list", args=[upload.portfolio_id])


@dataclass(frozen=True)
class WordLists:
    tone: Tone
    report: ReadingReport


@import_kind
class ToneWords(ImportKind[WordLists]):
    name, label = "tone", "Tone words"
    invitation = "Your own negative, positive and uncertain words, with the columns Word and Tone."
    upload_form, preview_form = UploadForm, PreviewForm

    def is_offered(self, portfolio: Portfolio) -> bool:
        return bool(portfolio.schema.reports)

    def read(self, upload: Import, choices: Choices, progress: Progress) -> WordLists:
        from finaudit.readers.reports.tone_lists import read_tone

        upload.options["answers"] = {**upload.options.get("answers", {}), **choices.get("answers", {})}
        tone = read_tone(table_of(upload, upload.options.get("sheet"), upload.options["answers"]))
        facts = [Fact(f"{name.capitalize()} words", f"{len(words):,}") for name, words in vars(tone).items()]
        return WordLists(tone, ReadingReport(facts=facts))

    def apply(self, upload: Import, content: WordLists, confirmation: Confirmation) -> None:
        with writing(upload.portfolio, owner=upload.writer) as draft, confirmation.finishing():
            upload.options["words"], upload.state = asdict(content.tone), Import.State.APPLIED
            upload.summary = ", ".join(f"{fact.label}: {fact.value}" for fact in content.report.facts)
            schema, summary = replace(upload.portfolio.schema, tone=upload.pk), f"Imported {upload.name}"
            upload.version = draft.publish(user=upload.author, schema=schema, summary=summary)
            _record(upload.author, upload, f"{summary}. {upload.summary}")

    def destination(self, upload: Import) -> tuple[str, str]:
        return "See the reports", reverse("reports:list", args=[upload.portfolio_id])

    def can_undo(self, upload: Import) -> bool:
        return upload.portfolio.schema.tone == upload.pk

    @transaction.atomic
    def undo(self, user: User, upload: Import) -> None:
        portfolio, summary = upload.portfolio, f"Undid the import of {upload.name}"
        require_role(user, portfolio, Role.AUDITOR)
        with writing(portfolio) as draft:
            if not (self.can_undo(upload) and upload.version):
                raise Conflict("Only the lists that are in use can be undone.")
            schema = replace(portfolio.schema, tone=portfolio.schema_at(upload.version - 1).tone)
            draft.publish(user=user, schema=schema, summary=summary)
            upload.state = Import.State.UNDONE
            _record(user, upload, summary)


def _record(user: User, upload: Import, summary: str) -> None:
    upload.save()
    after = {"sha256": upload.sha256, "version": upload.portfolio.version}
    action = f"import.{upload.state}"
    record(user=user, action=action, summary=summary, portfolio=upload.portfolio, subject=upload, after=after)
