"""A call about a file waits for the worker that reads it, so that it can answer with the reading."""

from typing import Any

from finaudit.accounts.models import User
from finaudit.errors import UserError
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.models import Import
from finaudit.readers.questions import Question, Unsettled
from finaudit.readers.report import Finding, RowErrors

WAIT_SECONDS = 50  # Proxies commonly give up after a minute.


def previewed(user: User, upload: Import, *, settled: bool = False) -> Import:
    """A new import once it is read, or still being read when the wait is over.

    A file that is of no use is refused and not kept. With `settled`, so is one with a question or a fault.
    """
    if uploads.wait_for_import(upload, WAIT_SECONDS) and (settled or upload.state == Import.State.FAILED):
        try:
            refuse_unless_proven(upload)
        except Exception:
            uploads.discard_import(user=user, upload=upload)
            raise
    return upload


def settle(user: User, upload: Import, **corrections: Any) -> None:
    """Read an open import as corrected, and refuse what then stands in its way.

    If the wait runs out, the caller may confirm all the same: the job then fails with that refusal.
    """
    unread = not (upload.is_proven or upload.questions or upload.state == Import.State.READING)
    if unread or any(corrections.values()):
        uploads.correct_import(user=user, upload=upload, **corrections)
    if uploads.wait_for_import(upload, WAIT_SECONDS):
        refuse_unless_proven(upload)


def refuse_unless_proven(upload: Import) -> None:
    if upload.questions:
        raise Unsettled(Question.from_json(upload.questions[0]))
    if errors := upload.report.get("errors"):
        refusal = RowErrors([Finding(**each) for each in errors])
        refusal.args = (upload.error,)
        raise refusal
    if upload.error:
        raise UserError(upload.error)
