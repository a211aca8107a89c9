"""A call about a file waits for the worker that reads it, so that it can answer with the reading."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rest_framework.exceptions import APIException

from finaudit.accounts.models import User
from finaudit.errors import UserError
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.models import Import
from finaudit.readers.questions import Question, Unsettled
from finaudit.readers.report import Remark, RowErrors
from scoring.errors import DataError

WAIT_SECONDS = 50  # Proxies commonly give up after a minute.


class Busy(APIException):
    status_code, wait = 503, 30
    default_detail = (
        "The workers are busy, and have not read the file yet. Nothing was stored. Try again soon."
    )


@contextmanager
def discarded_if_refused(user: User, upload: Import) -> Iterator[None]:
    try:
        yield
    except (UserError, DataError, Busy):
        uploads.discard_import(user=user, upload=upload)
        raise


def previewed(user: User, upload: Import) -> Import:
    """A new import once it is read, or when the wait is over. A file that is of no use is refused."""
    if uploads.wait_for_import(upload, WAIT_SECONDS) and upload.state == Import.State.FAILED:
        with discarded_if_refused(user, upload):
            refuse_unless_proven(upload)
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
        refusal = RowErrors([Remark(**each) for each in errors])
        refusal.args = (upload.error,)
        raise refusal
    if upload.error:
        raise UserError(upload.error)
