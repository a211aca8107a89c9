"""Each kind of fault. It strikes on entering, while FinAudit is held still. On leaving, with FinAudit moving
again, it lasts a moment and ends as an operator would end it.
"""

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

import psutil
from celery import Celery

from benchmarks.drill.site import Site


@dataclass(frozen=True)
class Fault:
    label: str
    strike: Callable[[Site, random.Random], AbstractContextManager[None]]
    production_only: bool = False
    # What a job may give as its reason for failing. After any other fault, every job must succeed.
    excuses: tuple[str, ...] = ()


@contextmanager
def kill_workers(site: Site, rng: random.Random) -> Iterator[None]:
    for worker in site.workers():
        with suppress(psutil.NoSuchProcess):
            worker.kill()
    yield


@contextmanager
def kill_web(site: Site, rng: random.Random) -> Iterator[None]:
    site.kill("web" if site.production else "up", children=False)
    yield
    site.start()


@contextmanager
def kill_group(site: Site, rng: random.Random) -> Iterator[None]:
    site.kill()
    yield
    site.start()


@contextmanager
def restart_redis(site: Site, rng: random.Random) -> Iterator[None]:
    """It keeps nothing on disk, so every wake-up is lost."""
    site.redis.close()
    yield
    time.sleep(rng.uniform(0, 2))
    site.start_redis()


@contextmanager
def restart_postgresql(site: Site, rng: random.Random) -> Iterator[None]:
    site.postgresql.close()
    yield
    time.sleep(rng.uniform(0, 2))
    site.start_postgresql()


@contextmanager
def deliver_twice(site: Site, rng: random.Random) -> Iterator[None]:
    broker = site.env.get("REDIS_URL") or f"sqla+sqlite:///{site.home / 'broker.sqlite3'}"

    def send() -> None:
        with Celery(broker=broker, set_as_current=False) as app:
            for queue in 10 * ["short", "long"]:
                app.send_task("finaudit.work", [queue], queue=queue)

    with ThreadPoolExecutor() as pool:
        wait([sent := pool.submit(send)], timeout=2)  # a worker that is held may have SQLite's broker locked
        yield
        sent.result()


@contextmanager
def fill_disk(site: Site, rng: random.Random) -> Iterator[None]:
    with site.full_disk(room=rng.choice([0, rng.randrange(300_000)])):
        yield
        time.sleep(rng.uniform(2, 4))
    if site.production and site.postmaster.poll() is not None:  # it stops if it cannot write its log
        site.postgresql.close()
        site.start_postgresql()


FAULTS = {
    "worker": Fault("Kill the workers", kill_workers),
    "web": Fault("Kill the web process", kill_web),
    "group": Fault("Kill the whole group", kill_group),
    "redis": Fault("Restart Redis", restart_redis, production_only=True),
    "postgresql": Fault("Restart PostgreSQL", restart_postgresql, production_only=True),
    "twice": Fault("Deliver tasks twice", deliver_twice),
    "disk": Fault("Fill the disk", fill_disk, excuses=("The disk is full.", "The database is unavailable.")),
}
