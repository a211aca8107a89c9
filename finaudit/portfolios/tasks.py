from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.portfolios import exports  # noqa: F401  (declares its job)
from finaudit.portfolios.figures import importing  # noqa: F401  (declares its kind of file)
from finaudit.portfolios.imports import running, uploads
from finaudit.portfolios.imports.files import SCRATCH
from finaudit.portfolios.imports.kinds import Choices
from finaudit.portfolios.imports.running import stopped
from finaudit.portfolios.imports.undoing import undo_import
from finaudit.portfolios.models import Import
from finaudit.portfolios.reports import importing as reports  # noqa: F401  (likewise)

DRAFT_LIFE, HOUR = timedelta(days=7), timedelta(hours=1)


@job_kind(uploads.PREVIEW, label="Reading a file", on_stop=stopped, isolated=True)
def run_preview(attempt: Attempt, import_id: int, choices: Choices) -> None:
    running.preview(attempt, import_id, choices)


@job_kind(uploads.APPLY, label="Import", on_stop=stopped, isolated=True, changes_data=True)
def run_import(attempt: Attempt, import_id: int, choices: Choices | None = None, **confirmed: Any) -> None:
    running.apply(attempt, import_id, choices or {}, **confirmed)


@job_kind("portfolios.undo", label="Undoing an import", lock="import", on_stop=stopped, changes_data=True)
def run_undo(attempt: Attempt, import_id: int) -> None:
    upload = Import.objects.get(pk=import_id)
    assert attempt.job.user
    publishing = partial(attempt.publish, url=upload.get_absolute_url())
    undo_import(user=attempt.job.user, upload=upload, progress=attempt.progress, publishing=publishing)


@job_kind("portfolios.forget_drafts", label="Removing files that were never imported", every=HOUR)
def forget_drafts(attempt: Attempt) -> None:
    stale = Import.objects.filter(state__in=Import.OPEN, updated_at__lt=timezone.now() - DRAFT_LIFE)
    with transaction.atomic():
        for upload in stale.select_for_update(no_key=True):
            uploads.forget(upload)
    # A process may die between storing a file and naming it on its import.
    try:
        names = {f"{SCRATCH}/{name}" for name in default_storage.listdir(SCRATCH)[1]}
    except FileNotFoundError:
        return
    for name in names - set(Import.objects.exclude(scratch="").values_list("scratch", flat=True)):
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(name) < timezone.now() - HOUR:
                default_storage.delete(name)
