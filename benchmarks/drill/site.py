"""A running installation whose parts can be killed and started again."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import psycopg

from tests.support.installation import Installation
from tests.support.servers import accepting, free_port, postgresql_cluster, redis_server, wait_until

DISK_MEGABYTES = 1024
STUCK_SECONDS = 240


class Stuck(Exception):
    """Something that should have happened did not."""


class Site:
    """Production is PostgreSQL, Redis and separate processes. Embedded is `finaudit up`."""

    def __init__(self, folder: Path, *, production: bool, own_disk: bool) -> None:
        self.production, self.own_disk, self.disk = production, own_disk, folder / "disk"
        self.installation = Installation(folder)
        self.url, self.home = self.installation.url, self.disk / "home"
        (self.disk / "tmp").mkdir()
        self.env = self.installation.env
        self.env |= {
            "DJANGO_SETTINGS_MODULE": "benchmarks.drill.settings",
            "FINAUDIT_HOME": str(self.home),
            "FINAUDIT_LOG_LEVEL": "warning",
            "TMPDIR": str(self.disk / "tmp"),
        }
        self.processes: dict[str, psutil.Popen] = {}
        self.postgresql, self.redis = ExitStack(), ExitStack()
        if production:
            self._watcher: Any = None
            self._port, self._redis_port = free_port(), free_port()
            (self.disk / "postgresql").mkdir()
            self._cluster = postgresql_cluster(self.disk / "postgresql", self._port)
            self.env["DATABASE_URL"] = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
            self.env["REDIS_URL"] = f"redis://127.0.0.1:{self._redis_port}/0"

    def start(self) -> None:
        """Start each of FinAudit's commands that is not running."""
        for command in ("web", "worker", "scheduler") if self.production else ("up",):
            if command not in self.processes:
                port = ("--port", str(self.installation.port)) if command in ("web", "up") else ()
                self.processes[command] = self.installation.start(command, *port)

    def start_postgresql(self) -> None:
        # SIGQUIT stops it without a checkpoint, so each start is a recovery from a crash.
        self.postmaster = self.postgresql.enter_context(self._cluster(stop_with=signal.SIGQUIT))

    def start_redis(self) -> None:
        self.redis.enter_context(redis_server(self._redis_port))

    def family(self, *commands: str) -> list[psutil.Process]:
        """The commands' processes and their children, by default of all."""
        parents = [self.processes[command] for command in commands or self.processes]
        return [member for parent in parents for member in (parent, *parent.children(recursive=True))]

    def workers(self) -> list[psutil.Process]:
        return self.processes["worker" if self.production else "up"].children()

    def kill(self, *commands: str, children: bool = True) -> None:
        for process in self.family(*commands) if children else [self.processes[c] for c in commands]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for command in commands or list(self.processes):
            self.processes.pop(command).wait()

    def query(self, sql: str) -> list[Any]:
        """Look at the database without FinAudit's code."""
        if self.production:
            if self._watcher is None:
                self._watcher = psycopg.connect(self.env["DATABASE_URL"], autocommit=True)
            try:
                return self._watcher.execute(sql).fetchall()
            except psycopg.OperationalError:  # it has been restarted
                self._watcher = None
                wait_until(lambda: accepting(self._port), "PostgreSQL")
                return self.query(sql)
        # Closed at once, or SQLite would never have to recover its log after a kill.
        with closing(sqlite3.connect(self.home / "finaudit.sqlite3", timeout=60)) as connection:
            return connection.execute(sql).fetchall()

    def unfinished(self) -> list[tuple[str, str]]:
        return self.query("SELECT kind, state FROM jobs_job WHERE state IN ('queued', 'running')")

    def idle(self) -> bool:
        return not self.unfinished()

    def wait(self, condition: Callable[[], object], what: str, pause: float = 0.1) -> None:
        deadline = time.monotonic() + STUCK_SECONDS
        while not condition():
            if dead := [name for name, process in self.processes.items() if process.poll() is not None]:
                raise Stuck(f"`finaudit {dead[0]}` ended by itself.")
            if time.monotonic() > deadline:
                raise Stuck(f"Gave up waiting for {what}. Unfinished jobs: {self.unfinished()}.")
            time.sleep(pause)

    @contextmanager
    def full_disk(self, room: int) -> Iterator[None]:
        """Leave `room` bytes on the drill's own disk. Without one, let no file grow beyond that."""
        if self.own_disk:
            assert self.disk.is_mount()
            with (self.disk / "ballast").open("wb", buffering=0) as ballast:
                with suppress(OSError):
                    for _ in range(DISK_MEGABYTES):
                        ballast.write(bytes(2**20))
                ballast.truncate(max(0, ballast.tell() - room))
            yield
            (self.disk / "ballast").unlink()
        else:
            self._limit_files(room)
            yield
            self._limit_files(psutil.RLIM_INFINITY)

    def _limit_files(self, size: int) -> None:
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))


@contextmanager
def paused(processes: list[psutil.Process]) -> Iterator[None]:
    """Hold the processes still, so that a fault meets them in the state in which they were seen."""

    def send(number: int) -> None:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    send(signal.SIGSTOP)
    try:
        time.sleep(0.05)  # for what they have sent already to arrive
        yield
    finally:
        send(signal.SIGCONT)


@contextmanager
def running_site(*, production: bool, mount: bool) -> Iterator[Site]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="finaudit-drill-")))
        folder.chmod(0o711)  # PostgreSQL may run as another user
        (disk := folder / "disk").mkdir()
        tmpfs = ["mount", "-t", "tmpfs", "-o", f"size={DISK_MEGABYTES}m,mode=711", "finaudit-drill", disk]
        if mount and os.geteuid() == 0 and subprocess.run(tmpfs, capture_output=True).returncode == 0:
            stack.callback(subprocess.run, ["umount", "--lazy", disk])
        site = Site(folder, production=production, own_disk=disk.is_mount())
        stack.push(site.postgresql)
        stack.push(site.redis)
        stack.callback(site.installation.stop)
        if production:
            site.start_postgresql()
            site.start_redis()
        (folder / "output.log").touch()
        site.start()
        try:
            yield site
        except BaseException:
            print(site.installation.output[-6000:], file=sys.stderr)
            raise
