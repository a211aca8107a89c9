"""Kinds of job. Each app declares its own in `tasks.py`, which every process imports at start-up."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from django.db import models

Handler = TypeVar("Handler", bound=Callable[..., None])


class Queue(models.TextChoices):
    """Each has its own worker, so that an import or export never waits behind a training."""

    SHORT = "short"
    LONG = "long"


@dataclass(frozen=True)
class JobKind:
    label: str
    handler: Callable[..., None]
    queue: Queue
    coalesce: bool
    lock: str
    every: timedelta | None
    on_stop: Callable[[Any], None] | None
    isolated: bool
    changes_data: bool


KINDS: dict[str, JobKind] = {}


def job_kind(
    name: str,
    *,
    label: str,
    queue: Queue = Queue.SHORT,
    coalesce: bool = False,
    lock: str = "",
    every: timedelta | None = None,
    on_stop: Callable[[Any], None] | None = None,
    isolated: bool = False,
    changes_data: bool = False,
) -> Callable[[Handler], Handler]:
    """Declare `handler(attempt, **arguments)`. It runs again after a crash, so it must be safe to repeat.

    coalesce: while such a job waits with the same portfolio and arguments, `enqueue` returns that one.
    lock: jobs of a portfolio that name the same lock run one at a time, oldest first.
    every: the scheduler enqueues the job this often, with no portfolio or arguments.
    on_stop: called with the Job, in the transaction that marks it failed or cancelled.
    isolated: it parses a user's file, so a worker runs it in a process of its own.
    changes_data: it publishes a version of its portfolio, so whoever waits for the ranking waits for it.
    """

    def declare(handler: Handler) -> Handler:
        KINDS[name] = JobKind(label, handler, queue, coalesce, lock, every, on_stop, isolated, changes_data)
        return handler

    return declare
