"""Keeps one worker process alive for each queue."""

import logging
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from finaudit.jobs.isolation import worker_command
from finaudit.jobs.kinds import Queue

logger = logging.getLogger(__name__)

STOP_SECONDS = 6
# The pause before a restart doubles, until a worker has lived for as long as the longest.
SHORTEST_PAUSE, LONGEST_PAUSE = 0.5, 60.0


@contextmanager
def workers(stop: threading.Event) -> Iterator[None]:
    """Run the workers while the block runs. None is left when it ends."""
    if not settings.REDIS_URL:
        from finaudit.jobs.sqlite_broker import prepare

        prepare()
    keepers = [threading.Thread(target=_keep_alive, args=[queue, stop]) for queue in Queue.values]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        stop.set()
        for keeper in keepers:
            keeper.join()


def _keep_alive(queue: str, stop: threading.Event) -> None:
    pause = 0.0
    while not stop.wait(pause):
        began = time.monotonic()
        try:
            ending = f"ended with code {_run(worker_command('--queue', queue, '--supervised'), stop)}"
        except OSError as error:
            ending = f"could not start ({error.strerror})"
        lived_long = time.monotonic() - began > LONGEST_PAUSE
        pause = SHORTEST_PAUSE if lived_long or not pause else min(2 * pause, LONGEST_PAUSE)
        if not stop.wait(SHORTEST_PAUSE / 2):  # Ctrl-C may reach a worker before it reaches this process
            logger.warning("The %s worker %s, and starts again in %g s.", queue, ending, pause)


def _run(command: list[str], stop: threading.Event) -> int:
    process = subprocess.Popen(command, stdin=subprocess.PIPE)
    while process.poll() is None and not stop.wait(0.2):
        pass
    try:
        process.communicate(timeout=STOP_SECONDS)  # closing its input asks it to stop
    except subprocess.TimeoutExpired:
        process.kill()
    return process.wait()
