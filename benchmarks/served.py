"""A real `finaudit up`, used through its API, with meters on its CPU and its disk."""

import argparse
import os
import secrets
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
import psycopg
import pyarrow as pa
import requests
from pyarrow.csv import write_csv

from benchmarks.scale.databases import databases
from tests.support.installation import Installation
from tests.support.servers import redis_server

_TOKEN = (
    "from finaudit.api.tokens.services import issue_token\n"
    "print(issue_token(user=User.objects.create_user('a@example.com'), name='Benchmark', can_write=True))"
)


@dataclass(frozen=True)
class Meters:
    seconds: float
    cpu_seconds: float
    bytes: int

    def __sub__(self, then: "Meters") -> "Meters":
        return Meters(
            self.seconds - then.seconds, self.cpu_seconds - then.cpu_seconds, self.bytes - then.bytes
        )


class Server:
    def __init__(self, installation: Installation) -> None:
        self.installation, self._token = installation, installation.shell(_TOKEN)

    def call(self, method: str, path: str, **options: Any) -> Any:
        with requests.Session() as session:
            session.trust_env = False
            session.headers["Authorization"] = f"Bearer {self._token}"
            answer = session.request(method, f"{self.installation.url}/api/v1/{path}", timeout=300, **options)
        if not answer.ok:
            sys.exit(f"{method} {path} answered {answer.status_code}: {answer.text[:500]}")
        return answer.json()

    def portfolio(self) -> str:
        """The path of a new one."""
        return f"portfolios/{self.call('POST', 'portfolios/', json={'name': secrets.token_hex(4)})['id']}/"

    def post(self, portfolio: str, rows: pd.DataFrame, **roles: str) -> int:
        """Send rows as accounting software would, and return the job."""
        body = {"rows": rows.astype(object).where(rows.notna(), None).to_dict("records"), **roles}
        once = {"Idempotency-Key": secrets.token_hex(16)}
        return self.call("POST", f"{portfolio}observations/", json=body, headers=once)["id"]

    def upload(self, portfolio: str, table: pd.DataFrame, **roles: str) -> int:
        with tempfile.TemporaryFile() as file:
            write_csv(pa.Table.from_pandas(table, preserve_index=False), file)
            file.seek(0)
            draft = self.call("POST", f"{portfolio}imports/", files={"file": ("figures.csv", file)})
        return self.call("POST", f"imports/{draft['id']}/confirm/", json=roles)["id"]

    def wait_until_ranked(self, portfolio: str, job: int, pause: float = 0.1) -> None:
        while (found := self.call("GET", f"{portfolio}ranking/", params={"job": job}))["state"] == "pending":
            time.sleep(pause)
        if found["state"] != "ranked":
            sys.exit(found["detail"])

    def wait_until_idle(self, portfolio: str) -> None:
        """Until no job of the portfolio is under way, and the processes that prepare for one have loaded."""
        while self.call("GET", f"{portfolio}jobs/?active=true")["results"]:
            time.sleep(0.5)
        if failed := self.call("GET", f"{portfolio}jobs/?state=failed")["results"]:
            sys.exit(f"{failed[0]['label']} failed: {failed[0]['error']}")
        for _ in range(10):
            before = _cpu_seconds()
            time.sleep(2.5)
            if _cpu_seconds() - before < 0.4:
                return

    def sql(self, statement: str) -> list[Any]:
        url, file = self.installation.env["DATABASE_URL"], self.installation.home / "finaudit.sqlite3"
        database: Any = psycopg.connect(url) if url else sqlite3.connect(file, timeout=60)
        with closing(database), database:
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def meters(self) -> Meters:
        """Bytes are the database's pages in use, and the disk's blocks that the stored files take."""
        [(database,)] = self.sql(
            "SELECT pg_database_size(current_database())"
            if self.installation.env["DATABASE_URL"]
            else "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        files = 0
        for folder, _, names in os.walk(self.installation.home):
            for name in names:
                with suppress(FileNotFoundError):
                    files += 0 if ".sqlite3" in name else 512 * Path(folder, name).stat().st_blocks
        return Meters(time.monotonic(), _cpu_seconds(), database + files)


def _cpu_seconds() -> float:
    """Of all that the benchmark has started, PostgreSQL and Redis included, and of their ended children."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


@contextmanager
def served(args: argparse.Namespace) -> Iterator[Server]:
    """On SQLite with the embedded broker, or on PostgreSQL with Redis."""
    with ExitStack() as stack:
        installation = Installation(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        url = stack.enter_context(databases(args.database))(f"served_{secrets.token_hex(4)}")
        installation.env["DATABASE_URL"] = url
        if url:
            installation.env["REDIS_URL"] = stack.enter_context(redis_server())
        installation.migrates_itself = True
        stack.callback(installation.stop)
        installation.up()
        try:
            yield Server(installation)
        except BaseException:
            print(
                *[line for line in installation.output.splitlines() if '"errors"' in line][-3:],
                file=sys.stderr,
            )
            raise
