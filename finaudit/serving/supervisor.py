"""Keeps one worker process alive for each queue."""

import logging
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from finaudit.jobs.isolation import worker_command
from finaudit.jobs.kinds import Queue

logger = logging.getLogger(__name__)

STOP_SECONDS = 6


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
    command = worker_command("--queue", queue, "--supervised")
    while not stop.is_set():
        process = subprocess.Popen(command, stdin=subprocess.PIPE)
        while process.poll() is None and not stop.wait(0.2):
            pass
        try:
            process.communicate(timeout=STOP_SECONDS)  # closing its input asks it to stop
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        if not stop.wait(0.5):
            logger.warning("The %s worker ended with code %s, and starts again.", queue, process.returncode)
