"""Runs the jobs that parse users' files in processes of their own, so that a crash takes only its job.

A worker hands such a process one job at a time, as a line on its standard input, and reads a line back
when the job has ended. The process ends with that input, and so with its worker.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from finaudit.jobs.models import Job

IDLE_SECONDS = 60
# A process that has grown past this is replaced, which gives its memory back.
LARGEST_KEPT_BYTES = 600 * 1024**2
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
    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(worker_command("--isolated"), stdin=pipe, stdout=pipe, bufsize=0)
        self.ready, self.idle_since = False, time.monotonic()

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
_lock = threading.Lock()


def run_isolated(job: Job, each_second: Callable[[], None]) -> None:
    """Return when the job has ended. If `each_second` raises, the process is killed."""
    with _lock:
        _end_idle(lambda one: one.process.poll() is not None)
        helper = _idle.pop() if _idle else _Process()
    answer = b""
    try:
        if not helper.ready and not helper.answer(each_second):
            raise NotStarted
        helper.ready = True
        assert helper.process.stdin
        with suppress(OSError):
            helper.process.stdin.write(f"{job.pk} {job.token}\n".encode())
        if not (answer := helper.answer(each_second)):
            raise Died
    finally:
        if answer == _READY:
            helper.idle_since = time.monotonic()
            with _lock:
                _idle.append(helper)
        else:
            helper.end()


def keep_one_ready() -> None:
    """So that a small file need not wait for the libraries to load. Further idle ones are ended."""
    with _lock:
        unneeded = [one for one in _idle[:-1] if one.idle_since < time.monotonic() - IDLE_SECONDS]
        _end_idle(lambda one: one in unneeded or one.process.poll() is not None)
        if not _idle:
            _idle.append(_Process())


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
