"""Which workers are alive."""

import hashlib
import os
import socket
from datetime import timedelta
from pathlib import Path

from django.db.models import QuerySet
from django.db.models.functions import Now

from finaudit.jobs.models import Worker

# Silence for this long means death. The database's clock decides, since those of hosts may differ.
SILENCE = timedelta(seconds=20)
SCHEDULER = ""  # it reports like a worker, and serves no queue


def worker_name() -> str:
    return f"{_host()}:{os.getpid()}"


def _host() -> str:
    """Where a process id means something. Cloned machines, and the containers of a pod, share a host name."""
    try:
        place = (
            f"{Path('/proc/sys/kernel/random/boot_id').read_text()} {Path('/proc/self/ns/pid').readlink()}"
        )
    except OSError:  # not Linux
        return socket.gethostname()
    return f"{socket.gethostname()}-{hashlib.sha256(place.encode()).hexdigest()[:6]}"


def report_alive(queue: str) -> None:
    Worker.objects.update_or_create(name=worker_name(), defaults={"queue": queue, "seen_at": Now()})


def report_stopped() -> None:
    Worker.objects.filter(name=worker_name()).delete()


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=Now() - SILENCE)


def live_queues() -> set[str]:
    return set(live_workers().values_list("queue", flat=True))


def known_dead(name: str) -> bool:
    """Whether the worker ran on this host and its process is gone, which spares the wait for silence."""
    host, _, pid = name.rpartition(":")
    if host != _host() or os.name != "posix":
        return False
    try:
        os.kill(int(pid), 0)  # signal 0 only asks
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
