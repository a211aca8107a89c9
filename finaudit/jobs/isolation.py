"""Runs long jobs, and those that parse users' files, in processes of their own.

So a crash takes only its job, no job waits for another's interpreter, and one can have less of the CPU.
A worker hands such a process one job at a time, as a line on its standard input, and reads a line back
when the job has ended. The process ends with that input, and so with its worker.
"""

import os
import subprocess
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from finaudit.jobs.kinds import Queue
from finaudit.jobs.models import Job

IDLE_SECONDS = 60
# After this long, a job yields most of a core that a newer one wants. Much nicer would stall it.
HEAD_START_SECONDS, NICENESS = 10, 7
# A process that has grown past this is replaced, which gives its memory back.
LARGEST_KEPT_BYTES = 600 * 1024**2
# A portfolio that has so many jobs in so many seconds is being fed, and may need a process at any moment.
FEED_JOBS, FEED_SECONDS = 3, 15
_READY, _LAST = b"ready\n", b"last\n"


def worker_command(*options: str) -> list[str]:
    # The current folder may hold a client's files: -P keeps it off the import path, unless we run from it.
    python = [sys.executable] if str(Path.cwd()) in sys.path else [sys.executable, "-P"]
    return [*python, "-m", "finaudit", "worker", *options]


class NotStarted(Exception):
    """The process ended before it was given the job."""


class Died(Exception):
    """The process ended in the middle of the job."""


class _Process:
    def __init__(self, queue: str) -> None:
        pipe, command = subprocess.PIPE, worker_command("--isolated", "--queue", queue)
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0)
        self.ready, self.stepped_back, self.since = False, False, time.monotonic()

    def step_back(self) -> None:
        """This cannot be undone, so from now on it serves upkeep. On Linux each thread has a priority."""
        if self.stepped_back or sys.platform == "win32":
            return
        self.stepped_back, pid = True, self.process.pid
        with suppress(OSError):
            tasks = Path(f"/proc/{pid}/task")
            for thread in [int(each.name) for each in tasks.iterdir()] if tasks.exists() else [pid]:
                with suppress(ProcessLookupError):
                    os.setpriority(os.PRIO_PROCESS, thread, NICENESS)

    def answer(self, each_second: Callable[[], None]) -> bytes:
        """The next line, or nothing if the process has ended."""
        assert self.process.stdout
        output, lines = self.process.stdout, list[bytes]()
        listener = threading.Thread(target=lambda: lines.append(output.readline()), daemon=True)
        listener.start()
        listener.join(1)
        while listener.is_alive():
            each_second()
            listener.join(1)
        return lines[0]

    def end(self) -> None:
        with self.process:
            self.process.kill()


_idle: list[_Process] = []
_busy: dict[_Process, Job] = {}  # the oldest first
_begun: deque[tuple[float, int | None]] = deque(maxlen=100)  # when, and for which portfolio
_lock = threading.Lock()


def run_isolated(job: Job, watch: Callable[[], None]) -> None:
    """Return when the job has ended. `watch` is called each second; if it raises, the process is killed."""
    with _lock:
        _end_idle(lambda one: one.process.poll() is not None)
        helper = _take(job)
        _busy[helper], helper.since = job, time.monotonic()
        _begun.append((helper.since, job.portfolio_id))

    def each_second() -> None:
        watch()
        _share_the_cores(job.queue)

    answer = b""
    try:
        _share_the_cores(job.queue)
        if not helper.ready and not helper.answer(each_second):
            raise NotStarted
        helper.ready, helper.since = True, time.monotonic()
        assert helper.process.stdin
        with suppress(OSError):
            helper.process.stdin.write(f"{job.pk} {job.token}\n".encode())
        if not (answer := helper.answer(each_second)):
            raise Died
    finally:
        with _lock:
            del _busy[helper]
            if answer == _READY:
                helper.since = time.monotonic()
                _idle.insert(0, helper)  # the warmest is used first
            else:
                helper.end()


def _take(job: Job) -> _Process:
    """Upkeep that is about to step back leaves the processes with full priority to others."""
    behind = [one for one in _idle if one.stepped_back]
    fresh = [one for one in _idle if not one.stepped_back]
    beside_others = job.queue == Queue.LONG and _busy
    suitable = fresh if not job.upkeep else behind if beside_others else fresh + behind
    if not suitable:
        return _Process(job.queue)
    _idle.remove(suitable[0])
    return suitable[0]


def _share_the_cores(queue: str) -> None:
    """The newest awaited job never steps back. Nor does an import, which would hold the database longer."""
    with _lock:
        awaited = [one for one, job in _busy.items() if not job.upkeep]
        if queue == Queue.LONG and awaited:
            for one, job in _busy.items():
                is_old = one.ready and one.since < time.monotonic() - HEAD_START_SECONDS
                if job.upkeep or (is_old and one is not awaited[-1]):
                    one.step_back()


def fed_portfolios() -> set[int | None]:
    with _lock:
        jobs = Counter(portfolio for began, portfolio in _begun if began > time.monotonic() - FEED_SECONDS)
    return {portfolio for portfolio, count in jobs.items() if count >= FEED_JOBS}


def keep_ready(queue: Queue, wanted: int) -> None:
    """Have so many processes, busy or idle, so that a small job need not wait for the libraries to load."""
    with _lock:
        _end_idle(lambda one: one.process.poll() is not None)
        fresh = [one for one in _idle if not one.stepped_back]
        kept = fresh[: max(1, wanted - len(_busy))]
        _end_idle(lambda one: one not in kept and one.since < time.monotonic() - IDLE_SECONDS)
        if len(fresh) + len(_busy) < wanted:
            _idle.append(_Process(queue))


def end_all_idle() -> None:
    with _lock:
        _end_idle(lambda _: True)


def _end_idle(wanted: Callable[[_Process], bool]) -> None:
    for one in list(filter(wanted, _idle)):
        _idle.remove(one)
        one.end()


def serve(prepare: Callable[[], None], run: Callable[[int, str], None]) -> None:
    """The other side: run each job that comes, by its id and token."""
    answers, jobs = os.dup(1), SimpleQueue[bytes]()
    os.dup2(2, 1)  # whatever a library prints is no answer

    def listen() -> None:
        while line := os.read(0, 100):
            jobs.put(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    prepare()
    while True:
        os.write(answers, _READY if _peak_bytes() < LARGEST_KEPT_BYTES else _LAST)
        pk, token = jobs.get().decode().split()
        run(int(pk), token)


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
