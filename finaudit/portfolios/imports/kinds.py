"""What a kind of file gives the lifecycle of imports. See "Adding a kind of file" in docs/contributing.md."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from finaudit.accounts.models import User
from finaudit.errors import Conflict
from finaudit.portfolios.models import Import, Portfolio
from finaudit.readers.report import ReadingReport
from scoring.running.progress import Progress

if TYPE_CHECKING:
    from finaudit.portfolios.imports.forms import PreviewForm, UploadForm

Choices = Mapping[str, Any]
"""Corrections that only the file can turn into a mapping, as JSON. `answers` holds those to questions."""


class Proven(Protocol):
    @property
    def report(self) -> ReadingReport: ...


Content = TypeVar("Content", bound=Proven)


@dataclass(frozen=True)
class Confirmation:
    """What `apply` works with.

    Attributes:
        finishing: The one short transaction in which the result appears. In it, set the import's `state`
            and `summary`, and record the event. Its keywords join the job's result.
        reviewed: The version of the portfolio's data with which the user saw the file compared, if any.
    """

    progress: Progress
    finishing: Callable[..., AbstractContextManager[object]]
    reviewed: int | None = None
    clear_blanks: bool = False


class ImportKind(ABC, Generic[Content]):
    """`read`, `compare` and `apply` run in a worker, and import the heavy libraries themselves.

    Attributes:
        invitation: What the upload page says that such a file is.
        second_label: Names a further file that may come with it.
        template: The kind's own part of the preview, below the form's fields.
        proof_template: Its own part of what will be stored.
        lock: That of the job which applies it.
        keeps_file: If not, the upload is the import's `scratch`. `read` must replace that with what may wait
            for the user, and whatever is left goes when the import is applied or fails.
    """

    name: str
    label: str
    invitation: str
    second_label = ""
    template = proof_template = ""
    lock = "import"
    keeps_file = True
    upload_form: "type[UploadForm]"
    preview_form: "type[PreviewForm]"

    @abstractmethod
    def read(self, upload: Import, choices: Choices, progress: Progress) -> Content:
        """Read the whole file as `upload.options` and the choices say, and store nothing.

        Note the mapping on the import as soon as it is known, so that the user can correct it if the rest
        fails. Raise `Unsettled` with a question, and `DataError` or `UserError` with a refusal.
        """

    @abstractmethod
    def apply(self, upload: Import, content: Content, confirmation: Confirmation) -> None:
        """Store the content unseen, and publish it inside `confirmation.finishing()`. It may run twice."""

    @abstractmethod
    def destination(self, upload: Import) -> tuple[str, str]:
        """The words and the address of the link to what an applied import made."""

    def compare(self, upload: Import, content: Content, progress: Progress) -> None:
        """For the preview: add to `upload.report` how the content meets what is stored. Raises as `read`."""

    def is_offered(self, portfolio: Portfolio) -> bool:
        return True

    def admit(self, user: User, upload: Import) -> None:
        """Refuse what the auditor's role is not enough for. Called as a file is stored and confirmed."""

    def confirmed(self, user: User, upload: Import) -> None:
        """Called in the transaction that queues the import, which has its `job_id` by then."""

    def stopped(self, upload: Import) -> None:
        """Remove what a failed or cancelled `apply` left."""

    def holds_file(self, key: str) -> bool:
        """Whether the kind's own rows name this file, so that it must outlive its imports."""
        return False

    def can_undo(self, upload: Import) -> bool:
        return False

    def lost_by_undo(self, upload: Import) -> list[str]:
        """What the confirmation of an undo lists."""
        return []

    def undo(self, user: User, upload: Import) -> None:
        raise Conflict("This kind of import cannot be undone.")


KINDS: dict[str, ImportKind[Any]] = {}
K = TypeVar("K", bound=type[ImportKind[Any]])


def import_kind(kind: K) -> K:
    """Declare it in a module that the app's `tasks.py` imports."""
    KINDS[kind.name] = kind()
    return kind


def kind_of(upload: Import) -> ImportKind[Any]:
    return KINDS[upload.kind]
