"""One try at a job: what a handler is given to report progress and to publish its result."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from finaudit.jobs.models import Job, JobState

PROGRESS_SECONDS = 0.5

shutting_down = threading.Event()


class Stopped(BaseException):
    """The job was cancelled or given to another worker, or this worker is shutting down.

    Like KeyboardInterrupt, it passes through a library's `except Exception`.
    """


class Attempt:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._wanted = True
        self._thread = threading.current_thread()
        self._next_write = 0.0

    def row(self) -> QuerySet[Job]:
        """The job's row for as long as this attempt holds it, and nothing after that."""
        return Job.objects.filter(pk=self.job.pk, state=JobState.RUNNING, token=self.job.token)

    def progress(self, fraction: float, step: str = "") -> None:
        """Report progress, from any thread and as often as suits. Raises `Stopped` when it is time to."""
        self.job.progress = min(1.0, max(0.0, float(fraction)))
        self.job.step = step or self.job.step
        if threading.current_thread() is self._thread and time.monotonic() >= self._next_write:
            try:
                self.beat()
            except OperationalError as error:
                # Amid a long read, SQLite refuses a write once another has written. The heartbeat goes on.
                if not getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                    raise
        if not self._wanted or shutting_down.is_set():
            raise Stopped

    def beat(self) -> None:
        """Show that the attempt is alive, store its progress, and learn whether it is still wanted."""
        wanted = self.row().filter(cancel_requested=False)
        if not wanted.update(heartbeat_at=Now(), progress=self.job.progress, step=self.job.step):
            self._wanted = False
            self.row().update(heartbeat_at=Now())
        self._next_write = time.monotonic() + PROGRESS_SECONDS

    @contextmanager
    def publish(self, *, url: str = "", result: Mapping[str, Any] | None = None) -> Iterator[None]:
        """The one transaction in which the result appears and the job finishes: both or neither, and once.

        Keep it short. `url` is where the job's page leads. The block may also set `attempt.job.result_url`
        and `attempt.job.result`. A handler that returns without publishing is finished for it.
        """
        job = self.job
        job.result_url, job.result = url, dict(result or {})
        with transaction.atomic():
            if not self.row().filter(cancel_requested=False).update(state=JobState.SUCCEEDED):
                raise Stopped
            yield
            Job.objects.filter(pk=job.pk).update(
                progress=1,
                step="",
                token=None,
                finished_at=timezone.now(),
                result=job.result,
                result_url=job.result_url,
                result_file=job.result_file.name or "",
            )
        job.state = JobState.SUCCEEDED

    def attach(self, name: str, content: IO[bytes]) -> None:
        """Store a file, before publishing, that those who see the job can download for a week."""
        safe_name = default_storage.get_valid_name(name)
        self.job.result_file.name = default_storage.save(
            f"jobs/{self.job.pk}/{uuid4().hex}/{safe_name}", File(content), max_length=400
        )
