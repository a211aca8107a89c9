"""What users do with an import of any kind. Nothing here opens a file: `running.py` does, in a worker.

    upload_file -> READING -> DRAFT -> confirm_import -> RUNNING -> APPLIED, UNCHANGED, REVIEW or FAILED

`correct_import` leads from any open state back to READING. Whoever needs no preview confirms at once.
"""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import transaction

from finaudit.accounts.models import User
from finaudit.errors import Conflict, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import call_off, enqueue, wait_for
from finaudit.portfolios.access import require_role
from finaudit.portfolios.imports.files import GONE, SCRATCH, forget_files, forget_unless_needed
from finaudit.portfolios.imports.kinds import KINDS, Choices, kind_of
from finaudit.portfolios.models import Import, Portfolio, Role
from finaudit.readers import limits
from finaudit.readers.questions import concerning
from finaudit.storage import name_of, stored

State = Import.State
PREVIEW, APPLY = "portfolios.preview", "portfolios.import"
_ONE_MESSAGE = (".eml", ".emlx", ".msg")
_SAME_FILE = ("kind", "portfolio", "engagement_id", "name", "size", "sha256", "second_name")


def upload_file(
    *,
    user: User,
    portfolio: Portfolio,
    file: File,
    kind: str = "figures",
    second_file: File | None = None,
    choices: Choices | None = None,
    preview: bool = True,
    confirm: bool = False,
    **fields: Any,
) -> Import:
    """Store a file and, with `preview`, have a worker read it. JSON rows come as a `storage.RecordsFile`.

    With `confirm`, it is queued at once and applied unseen. `fields` are the import's `about`, `options` and
    `engagement_id`.
    """
    require_role(user, portfolio, Role.AUDITOR)
    upload, declared = Import(kind=kind, portfolio=portfolio, author=user, **fields), KINDS[kind]
    with ExitStack() as stack:
        kept = stack.enter_context(stored(file, _folder(upload) if declared.keeps_file else SCRATCH))
        upload.name, upload.size, upload.sha256 = _without_subject(kept.name), file.size, kept.sha256
        setattr(upload, "file" if declared.keeps_file else "scratch", kept.key)
        _add_second_file(stack, upload, second_file)
        with transaction.atomic():
            start_import(user, upload, choices, preview and not confirm)
            if confirm:
                confirm_import(user=user, upload=upload, reviewed=None, choices=choices)
    return upload


def read_again(*, user: User, earlier: Import, preview: bool = True, **fields: Any) -> Import:
    """A new import of an earlier one's files, as for another mapping. `fields` replace what it had."""
    same = {name: getattr(earlier, name) for name in (*_SAME_FILE, "about", "options")}
    files = {"file": earlier.file.name, "second_file": earlier.second_file.name}
    upload = Import(author=user, **same | files | fields)
    start_import(user, upload, None, preview)
    return upload


@transaction.atomic
def start_import(user: User, upload: Import, choices: Choices | None, preview: bool) -> None:
    """For a new import whose files are stored already, or which is made from its kind's own rows."""
    require_role(user, upload.portfolio, Role.AUDITOR)
    kind_of(upload).admit(user, upload)
    upload.save()
    if preview:
        _queue_preview(user, upload, choices)


def correct_import(
    *,
    user: User,
    upload: Import,
    choices: Choices | None = None,
    second_file: File | None = None,
    without_second: bool = False,
    **fields: Any,
) -> Job:
    """Have the file read afresh. `fields` are its corrected `options` and `about`."""
    with ExitStack() as stack:
        added = Import(kind=upload.kind, portfolio=upload.portfolio)
        _add_second_file(stack, added, second_file)
        with transaction.atomic():
            choices = _take_over(user, upload, choices)
            if added.second_file or without_second:
                forget_unless_needed(upload, upload.second_file.name)
                upload.second_file, upload.second_name = added.second_file.name or "", added.second_name
            vars(upload).update(fields)
            return _queue_preview(user, upload, choices)


@transaction.atomic
def confirm_import(
    *,
    user: User,
    upload: Import,
    reviewed: int | None = 0,
    clear_blanks: bool = False,
    choices: Choices | None = None,
    **fields: Any,
) -> Job:
    """Queue the import. It fails at any question that is still open. `fields` are as in `correct_import`.

    Figures wait in the state REVIEW unless the portfolio has none, or is still at the version `reviewed`.
    With None, they are applied unseen.
    """
    choices, kind = _take_over(user, upload, choices), kind_of(upload)
    vars(upload).update(fields)
    kind.admit(user, upload)
    upload.author = user
    arguments = {"reviewed": reviewed, "clear_blanks": clear_blanks, "choices": choices}
    job = _queue(APPLY, user, upload, State.RUNNING, f"Import of {upload}", arguments, kind.lock)
    kind.confirmed(user, upload)
    return job


@transaction.atomic
def accept_changes(*, user: User, upload: Import, clear_blanks: bool = False) -> Job:
    """Apply what the preview or review showed. If the data has moved on since, it is shown afresh."""
    _lock(user, upload)
    if not upload.is_proven:
        raise Conflict("This import has no changes that wait to be accepted.")
    reviewed = upload.report.get("compared_with", 0)
    return confirm_import(user=user, upload=upload, reviewed=reviewed, clear_blanks=clear_blanks)


@transaction.atomic
def discard_import(*, user: User, upload: Import) -> None:
    """Forget an import that changed nothing, and its files."""
    _lock(user, upload)
    forget(upload)


def forget(upload: Import) -> None:
    """Delete an open import, whose row the caller has locked."""
    _call_off_preview(upload)
    forget_files(upload)
    upload.delete()


def wait_for_import(upload: Import, seconds: float) -> bool:
    """Give its job that long to end, and load the import again. Returns whether it has ended."""
    job = Job.objects.filter(pk=upload.job_id or 0).first()
    ended = job is None or wait_for(job, seconds)
    if not Import.objects.filter(pk=upload.pk).exists():
        raise Conflict("This import was discarded meanwhile.")
    upload.refresh_from_db()
    return ended


def _lock(user: User, upload: Import) -> None:
    require_role(user, upload.portfolio, Role.AUDITOR)
    if not Import.objects.select_for_update(no_key=True).filter(pk=upload.pk, state__in=Import.OPEN).first():
        raise Conflict("This import has moved on meanwhile. Reload its page to see where it stands.")
    upload.refresh_from_db()


def _take_over(user: User, upload: Import, choices: Choices | None) -> dict[str, Any]:
    """Lock an open import for a new job, which inherits the choices of a preview that is still at work."""
    _lock(user, upload)
    if not upload.can_be_read:
        raise UserError(f"{upload.error} {GONE}")
    earlier, choices = {}, choices or {}
    if upload.state == State.READING:
        earlier = Job.objects.get(pk=upload.job_id or 0).arguments["choices"]
    _call_off_preview(upload)
    answers = {**earlier.get("answers", {}), **choices.get("answers", {})}
    return {**earlier, **choices, **({"answers": answers} if answers else {})}


def _call_off_preview(upload: Import) -> None:
    # After the commit, since the job locks its own row first and then the import's.
    if upload.state == State.READING:
        transaction.on_commit(partial(call_off, upload.job_id or 0), robust=True)


def _queue_preview(user: User, upload: Import, choices: Choices | None) -> Job:
    return _queue(PREVIEW, user, upload, State.READING, f"Reading {upload}", {"choices": choices or {}})


def _queue(
    kind: str, user: User, upload: Import, state: State, label: str, given: Mapping[str, Any], lock: str = ""
) -> Job:
    job = enqueue(
        kind,
        user=user,
        portfolio=upload.portfolio,
        engagement_id=upload.engagement_id,
        arguments={"import_id": upload.pk, **given},
        label=label,
        lock=lock,
    )
    upload.state, upload.job_id, upload.error = state, job.pk, ""
    upload.save()
    return job


def _folder(upload: Import) -> str:
    return f"imports/{upload.portfolio_id}"


def _add_second_file(stack: ExitStack, upload: Import, file: File | None) -> None:
    if file is None:
        return
    if not kind_of(upload).second_label:
        raise UserError("This kind of import takes only one file.")
    with concerning(name_of(file)):
        limits.check_size(file.size)
    kept = stack.enter_context(stored(file, _folder(upload)))
    upload.second_file, upload.second_name = kept.key, _without_subject(kept.name)


def _without_subject(name: str) -> str:
    """Mail programs name a saved message after its subject, and the name is kept and enters the trail."""
    suffix = next((each for each in Path(name).suffixes if each.lower() in _ONE_MESSAGE), None)
    return f"message{suffix}" if suffix else name
