from dataclasses import asdict
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import Queue, job_kind
from finaudit.jobs.models import Job
from finaudit.portfolios.data.versions import release
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.imports.undoing import undo_import
from finaudit.portfolios.models import Import
from finaudit.portfolios.signals import import_finished
from finaudit.readers.observations.mapping import ColumnMapping
from finaudit.readers.questions import Unsettled
from finaudit.readers.report import RowErrors
from finaudit.storage import PACKED

DRAFT_LIFE = timedelta(days=7)


def stopped(job: Job) -> None:
    """Free the portfolio, and mark an import that was on its way as not imported."""
    upload = Import.objects.get(pk=job.arguments["import_id"])
    release(upload.portfolio, owner=upload.writer)
    if upload.state == Import.State.RUNNING:
        upload.state, upload.error = Import.State.FAILED, job.error or "The import was cancelled."
        upload.save(update_fields=["state", "error", "updated_at"])
        import_finished.send(Import, upload=upload)
    elif upload.state == Import.State.APPLIED:
        Import.objects.filter(pk=upload.pk).update(error=job.error)


@job_kind("portfolios.import", label="Import", lock="import", on_stop=stopped)
def run_import(attempt: Attempt, import_id: int, reviewed: int | None, clear_blanks: bool = False) -> None:
    from finaudit.portfolios.imports.applying import READING_SHARE, apply_import
    from finaudit.readers.observations.reading import read

    upload = Import.objects.get(pk=import_id)
    mapping, row = ColumnMapping.from_json(upload.options), Import.objects.filter(pk=import_id)
    attempt.progress(0, "Reading the file")
    try:
        observations = read(
            uploads.table_of(upload, sheet=mapping.sheet),
            mapping,
            strict=str(upload.file.name).endswith(PACKED),
            progress=lambda fraction, words: attempt.progress(fraction * READING_SHARE, words),
        )
    except Unsettled as error:  # The preview of a large file saw only its first rows.
        row.update(options=upload.options | {"questions": [asdict(error.question)]})
        raise
    except RowErrors as error:
        row.update(report={"errors": [asdict(finding) for finding in error.errors]})
        raise
    apply_import(
        upload,
        observations,
        reviewed=reviewed,
        clear_blanks=clear_blanks,
        progress=attempt.progress,
        publishing=partial(attempt.publish, url=upload.get_absolute_url(), result={"import_id": import_id}),
    )


@job_kind("portfolios.undo", label="Undoing an import", lock="import", on_stop=stopped)
def run_undo(attempt: Attempt, import_id: int) -> None:
    upload = Import.objects.get(pk=import_id)
    assert attempt.job.user
    publishing = partial(attempt.publish, url=upload.get_absolute_url())
    undo_import(user=attempt.job.user, upload=upload, progress=attempt.progress, publishing=publishing)


@job_kind("portfolios.export", label="Export of the figures", queue=Queue.LONG)
def run_export(attempt: Attempt) -> None:
    from finaudit.portfolios.data.exporting import figures_sheet

    portfolio = attempt.job.portfolio
    assert portfolio
    attempt.attach_workbook(figures_sheet(portfolio, attempt.progress), f"{portfolio} figures")


@job_kind(
    "portfolios.forget_drafts", label="Removing files that were never imported", every=timedelta(days=1)
)
def forget_drafts(attempt: Attempt) -> None:
    stale = Import.objects.filter(state__in=uploads.OPEN, updated_at__lt=timezone.now() - DRAFT_LIFE)
    with transaction.atomic():
        for upload in stale.select_for_update(no_key=True):
            uploads.forget_file(upload)
            upload.delete()
