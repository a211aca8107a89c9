"""Build and measure an installation of one size."""

import gc
import json
import logging
import os
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from importlib import import_module
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import django

from benchmarks.harness import FINAUDIT, measure
from benchmarks.scale.metering import Reading, apart, run_jobs

_COLUMNS = ("--id", "Company", "--period", "Year")


@dataclass(frozen=True)
class Installation:
    """`only` is a pattern for the names of addresses and commands. `slow` adds what takes minutes.

    Django can be set up for only one in a process, so its methods are called through `process()`.
    """

    home: Path
    database_url: str
    size: int
    only: str
    slow: bool

    def process(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, get_context("spawn"), self._enter)

    def _enter(self) -> None:
        os.environ["DJANGO_SETTINGS_MODULE"] = "finaudit.settings"
        os.environ.update(FINAUDIT_HOME=str(self.home), DATABASE_URL=self.database_url)
        django.setup()
        logging.disable(logging.WARNING)  # Production logs each request.
        for name in chain(*import_module("finaudit.serving.worker").PRELOADED_APART.values()):
            import_module(name)
        gc.freeze()  # as a worker does

    def build(self) -> list[Reading]:
        """A kept installation remembers the steps that it has been through, and what their jobs took."""
        from django.core.management import call_command

        from benchmarks.scale import building, clients

        call_command("migrate", verbosity=0)
        notes = self.home / "built.json"
        done = json.loads(notes.read_text()) if notes.exists() else {}
        for cause, step in (building.STEPS | clients.STEPS).items():
            if cause not in done:
                apart(step, self.size)
                done[cause] = [asdict(reading) for reading in run_jobs(cause)]
                notes.write_text(json.dumps(done))
        return [Reading(**reading) for readings in done.values() for reading in readings]

    def page_names(self) -> list[str]:
        from benchmarks.scale.visiting import pages

        return list(pages(self.only))

    def time_page(self, name: str) -> list[Reading]:
        from benchmarks.scale.visiting import pages, time_page

        return list(time_page(pages(self.only)[name]))

    def time_the_rest(self) -> list[Reading]:
        from benchmarks.scale.visiting import time_changes, time_exports

        return [
            *run_jobs("opening the pages"),
            *time_exports(self.only, self.slow),
            *_commands(self.home, self.only, self.slow),
            *time_changes(self.only, self.slow),
        ]


def _commands(home: Path, only: str, slow: bool) -> Iterator[Reading]:
    with tempfile.TemporaryDirectory() as folder:
        companies, out = home / "companies.csv", ("--out", Path(folder, "out.csv"))
        commands: dict[str, tuple[str | Path, ...]] = {
            "verify": (),
            "accounts": (home / "chart.csv", "--ledger", home / "books.csv", *out),
            "parties": (home / "vendors.csv", "--ledger", home / "journal.csv", *out),
            "reports": (home / "reports.csv", *_COLUMNS, "--text", "Report", *out),
        }
        if slow:
            commands |= {
                "rank": (companies, *_COLUMNS, "--outcome", "Failed", *out),
                "ratios": (companies, *_COLUMNS, *out),
                "segment": (companies, *_COLUMNS, "--ignore", "Failed", *out),
                "ledger": (home / "journal.csv", *out),
                "backup": (Path(folder, "backup.zip"),),
                "restore": (Path(folder, "backup.zip"),),
            }
        empty = {"FINAUDIT_HOME": f"{folder}/restored", "DATABASE_URL": ""}
        for command, arguments in commands.items():
            if re.search(only, name := f"finaudit {command}"):
                with patch.dict(os.environ, empty if command == "restore" else {}):
                    cost = measure(*FINAUDIT, command, *arguments)
                yield Reading("command", name, cost.seconds, cost.cpu_seconds, cost.megabytes)
