"""Build and measure an installation of one size. The environment says where it lives."""

import json
import logging
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import django

from benchmarks.harness import FINAUDIT, measure
from benchmarks.scale.metering import Reading, apart, run_jobs

LOADED_IN_A_WORKER = ["finaudit.risk.training", "scoring.training", "finaudit.peers.building"]
_COLUMNS = ("--id", "Company", "--period", "Year")


def measure_installation(home: Path, url: str, size: int, only: str, slow: bool) -> list[Reading]:
    """`only` is a pattern for the names of addresses and commands. `slow` adds what takes minutes."""
    os.environ.update(FINAUDIT_HOME=str(home), DATABASE_URL=url, DJANGO_SETTINGS_MODULE="finaudit.settings")
    django.setup()
    logging.disable(logging.WARNING)  # Production logs each request.
    for name in LOADED_IN_A_WORKER:
        import_module(name)
    from benchmarks.scale.visiting import visit_all

    return [*_build(home, size), *visit_all(only, slow), *_commands(home, only, slow)]


def _build(home: Path, size: int) -> list[Reading]:
    """A kept installation remembers the steps that it has been through, and what their jobs took."""
    from django.core.management import call_command

    from benchmarks.scale.building import STEPS

    call_command("migrate", verbosity=0)
    notes = home / "built.json"
    done = json.loads(notes.read_text()) if notes.exists() else {}
    for cause, step in STEPS.items():
        if cause not in done:
            apart(step, size)
            done[cause] = [asdict(reading) for reading in run_jobs(cause)]
            notes.write_text(json.dumps(done))
    return [Reading(**reading) for readings in done.values() for reading in readings]


def _commands(home: Path, only: str, slow: bool) -> Iterator[Reading]:
    with tempfile.TemporaryDirectory() as folder:
        companies, out = home / "companies.csv", ("--out", Path(folder, "out.csv"))
        commands: dict[str, tuple[str | Path, ...]] = {"verify": ()}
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
