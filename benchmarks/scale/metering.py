"""What one piece of work costs, measured in a process of its own."""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class Reading:
    """`cpu_seconds` and `megabytes` leave out a database server. Memory includes what was forked."""

    kind: str
    name: str
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    megabytes: float = 0.0
    queries: int = 0
    first_byte: float | None = None


@contextmanager
def metered(kind: str, name: str) -> Iterator[Reading]:
    from django.db import connection

    reading = Reading(kind, name)

    def count(execute: Callable[..., Any], *arguments: Any) -> Any:
        reading.queries += 1
        return execute(*arguments)

    start, cpu = time.perf_counter(), time.process_time()
    with connection.execute_wrapper(count):
        yield reading
    reading.seconds, reading.cpu_seconds = time.perf_counter() - start, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    reading.megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)


def apart(work: Callable[..., T], *arguments: Any) -> T:
    """Do it in a fork, which has the libraries loaded already and a peak of memory of its own."""
    from django.db import connections

    connections.close_all()
    with ProcessPoolExecutor(1, get_context("fork")) as process:
        return process.submit(work, *arguments).result()


def run_jobs(cause: str) -> list[Reading]:
    """Run the jobs that wait, and those that they set off, each in a process of its own."""
    return list(iter(lambda: apart(_run_next_job, cause), None))


def _run_next_job(cause: str) -> Reading | None:
    from finaudit.jobs.models import JobState
    from finaudit.jobs.runner import claim, run

    if not (job := claim()):
        return None
    with metered("job", f"{job.kind}, after {cause}") as reading:
        run(job, in_worker=False)
    job.refresh_from_db()
    return reading if job.state == JobState.SUCCEEDED else Reading("missed", f"{reading.name} ({job.error})")
