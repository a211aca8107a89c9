"""What a worker does with an import of any kind: read it for the preview, apply it, and clear up."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.core.files.storage import default_storage

from finaudit.errors import UserError
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.models import Job
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.versions import release
from finaudit.portfolios.imports.files import NotKept, forget_files, forget_scratch
from finaudit.portfolios.imports.kinds import Choices, Confirmation, kind_of
from finaudit.portfolios.models import Import, Role
from finaudit.portfolios.signals import import_finished
from finaudit.readers.memory import memory_cap
from finaudit.readers.questions import Question, Unsettled
from finaudit.readers.report import RowErrors
from scoring.errors import DataError
from scoring.running.progress import Progress, part_of

State = Import.State
_READ = ("options", "sheets", "questions", "preview", "report")


def preview(attempt: Attempt, import_id: int, choices: Choices) -> None:
    """Leave a draft with its proof, or with the question or refusal that stopped the reading."""
    own = Import.objects.filter(pk=import_id, state=State.READING, job_id=attempt.job.pk)
    if (upload := own.first()) is None:
        return
    kind, before, unwanted = kind_of(upload), upload.scratch, False
    try:
        try:
            with _noting_refusals(upload):
                content = _read(upload, choices, part_of(attempt.progress, 0, 0.7))
                kind.compare(upload, content, part_of(attempt.progress, 0.7, 1))
        except (UserError, DataError) as error:
            upload.error = "" if upload.questions else str(error)
            # With no columns to correct and nothing to answer, the file is of no use.
            unwanted = isinstance(error, NotKept) or not (upload.questions or "names" in upload.preview)
        with attempt.publish(url=upload.get_absolute_url(), result={"import_id": import_id}):
            if own.select_for_update(no_key=True).first():
                upload.state = State.FAILED if unwanted else State.DRAFT
                if unwanted:
                    upload.preview = {}
                    forget_files(upload, at_once=True)
                upload.save()
                if before not in ("", upload.scratch):
                    default_storage.delete(before)
                before = upload.scratch
    finally:
        if upload.scratch != before:
            forget_scratch(upload)


def apply(attempt: Attempt, import_id: int, choices: Choices, **confirmed: Any) -> None:
    upload = Import.objects.get(pk=import_id)
    require_role(upload.author, upload.portfolio, Role.AUDITOR)

    @contextmanager
    def finishing(**result: Any) -> Iterator[None]:
        with attempt.publish(url=upload.get_absolute_url(), result={"import_id": import_id, **result}):
            yield
            if upload.state != State.REVIEW:
                _finish(upload)

    try:
        with _noting_refusals(upload):
            content = _read(upload, choices, part_of(attempt.progress, 0, 0.3))
            confirmation = Confirmation(part_of(attempt.progress, 0.3, 1), finishing, **confirmed)
            kind_of(upload).apply(upload, content, confirmation)
    except (UserError, DataError) as error:
        if isinstance(error, NotKept):
            forget_files(upload, at_once=True)
            upload.save(update_fields=["file", "second_file"])
        upload.save(update_fields=_READ)
        if upload.questions:
            raise UserError(how_to_answer(Question.from_json(upload.questions[0]))) from None
        raise


def how_to_answer(question: Question) -> str:
    """For a program. A page shows the choices themselves."""
    value = "[VALUE, ...]" if question.multiple else "VALUE"
    answers = f'"answers": {{"{question.setting}": {value}}}'
    return f"{question.text} Send {answers}, where VALUE is {question.offer}."


def _read(upload: Import, choices: Choices, progress: Progress) -> Any:
    progress(0, "Reading the file")
    given = choices.get("answers", {})
    asked = [each | {"answer": given.get(each["setting"], each["answer"])} for each in _asked(upload)]
    upload.preview, upload.questions, upload.report = upload.preview | {"asked": asked}, [], {}
    second = upload.second_file.size if upload.second_file else 0
    with memory_cap(upload.size + second):
        content = kind_of(upload).read(upload, choices, progress)
    upload.report["reading"] = content.report.to_json()
    return content


def _asked(upload: Import) -> list[dict[str, Any]]:
    """Every question so far with its answer, so that the user can change that."""
    return upload.preview.get("asked", [])


@contextmanager
def _noting_refusals(upload: Import) -> Iterator[None]:
    try:
        yield
    except Unsettled as unsettled:
        upload.questions = upload.questions or [asdict(unsettled.question)]
        settings = {question["setting"] for question in upload.questions}
        answered = [each for each in _asked(upload) if each["answer"] and each["setting"] not in settings]
        upload.preview["asked"] = [*answered, *(each | {"answer": []} for each in upload.questions)]
        raise
    except RowErrors as error:
        upload.report["errors"] = [asdict(finding) for finding in error.errors]
        raise


def stopped(job: Job) -> None:
    """A preview, an import or its undoing has failed or was cancelled."""
    own = Import.objects.select_for_update(no_key=True).filter(pk=job.arguments["import_id"])
    if (upload := own.first()) is None or upload.job_id != job.pk:
        return
    release(upload.portfolio, owner=upload.writer)
    if upload.state == State.APPLIED:
        own.update(error=job.error)
    elif upload.state in (State.READING, State.RUNNING):
        confirmed = upload.state == State.RUNNING
        upload.state, upload.error = State.FAILED, job.error or "The import was cancelled."
        forget_scratch(upload)
        if not (confirmed or upload.preview or upload.options):  # Nobody knows what it holds.
            forget_files(upload, at_once=True)
        if not kind_of(upload).keeps_file:
            upload.preview, upload.questions = {}, []
        upload.save()
        if confirmed:
            kind_of(upload).stopped(upload)
            import_finished.send(Import, upload=upload)


def _finish(upload: Import) -> None:
    upload.preview = {}
    if upload.state == State.UNCHANGED:
        forget_files(upload)
    forget_scratch(upload)
    upload.save()
    import_finished.send(Import, upload=upload)
