"""Fifty users browse and write notes in a real `finaudit up`, while a large import and trainings run.

It fails on any error, on a note that was acknowledged and not stored, and on a lock-out.
"""

import argparse
import logging
import os
import random
import secrets
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import django
import numpy as np
import requests

from benchmarks.harness import print_table
from benchmarks.scale.databases import add_database_argument, databases
from tests.support.installation import Installation

BROWSED_ROWS, QUIET_SECONDS, PAUSE_SECONDS, NOTE_SHARE, LOCK_OUT_SECONDS = 10_000, 10, 4, 0.2, 10
NOTE = "A note from the crowd"
READ = {
    "portfolio": "risk:ranking portfolios:entities peers:overview cases:list cases:dashboard trail:events",
    "entity": "risk:entity portfolios:entity-figures portfolios:entity-ratios peers:entity",
    "case": "cases:case",
}
WRITTEN = {"entity": "portfolios:entity-note", "case": "cases:note"}


@dataclass(frozen=True)
class Answer:
    began: float
    seconds: float
    is_note: bool
    error: str


def prepare(users: int) -> list[str]:
    """Fill the portfolio that is browsed, and return a session for each user."""
    from django.core.management import call_command
    from django.test import Client

    from benchmarks.scale import building
    from finaudit.accounts.models import User
    from finaudit.demo import cases
    from finaudit.jobs.runner import run_pending
    from finaudit.portfolios.models import Role

    call_command("migrate", verbosity=0)
    building.import_companies(BROWSED_ROWS)
    run_pending()
    cases.seed(demo := building.team())
    sessions = []
    for number in range(users):
        user, client = User.objects.create_user(f"auditor{number}@example.com"), Client()
        demo.portfolio.memberships.create(user=user, role=Role.AUDITOR)
        client.force_login(user)
        sessions.append(client.session.session_key or "")
    return sessions


def browse(
    site: str, session: str, seed: int, ids: dict[str, list[int]], stop: threading.Event
) -> list[Answer]:
    from django.urls import reverse

    chance, browser, answers = random.Random(seed), requests.Session(), []
    token, browser.trust_env = secrets.token_hex(16), False
    headers = {"Cookie": f"sessionid={session}; csrftoken={token}", "X-CSRFToken": token}
    while not stop.wait(chance.uniform(0, 2 * PAUSE_SECONDS)):
        is_note = chance.random() < NOTE_SHARE
        choices = [
            (kind, name) for kind, names in (WRITTEN if is_note else READ).items() for name in names.split()
        ]
        kind, name = chance.choice(choices)
        url, began = site + reverse(name, args=[chance.choice(ids[kind])]), time.time()
        method, form, expected = ("POST", {"text": NOTE}, 302) if is_note else ("GET", None, 200)
        try:
            got = browser.request(method, url, data=form, headers=headers, allow_redirects=False, timeout=90)
            error = "" if got.status_code == expected else f"{name}: {got.status_code}"
        except requests.RequestException as failure:
            error = f"{name}: {type(failure).__name__}"
        answers.append(Answer(began, time.time() - began, is_note, error))
    return answers


def keep_busy(file: Path, seconds: int) -> list[tuple[str, float]]:
    """Import into a second portfolio and train the first again and again. Returns when each phase began."""
    from benchmarks.scale.building import import_file, team
    from finaudit.portfolios.services import create_portfolio
    from finaudit.risk.services import retrain

    demo, phases = team(), [("No job", time.time())]
    time.sleep(QUIET_SECONDS)
    job = import_file(demo.manager, create_portfolio(user=demo.manager, name="Large"), file)
    phases.append(("Large import, and training", time.time()))
    end = time.time() + seconds
    while job.is_active and time.time() < end:
        retrain(user=demo.manager, portfolio=demo.portfolio)
        time.sleep(1)
        job.refresh_from_db()
    phases.append(("Training on that import", time.time()))
    time.sleep(max(0, end - time.time()))
    return phases


def lines(answers: list[Answer], phases: list[tuple[str, float]]) -> Iterator[list[object]]:
    for (phase, start), end in zip(phases, [*(start for _, start in phases[1:]), np.inf], strict=True):
        for is_note in (False, True):
            if part := [a for a in answers if start <= a.began < end and a.is_note == is_note]:
                times = np.percentile([1000 * a.seconds for a in part], [50, 95, 100])
                counts = [len(part), sum(bool(a.error) for a in part)]
                yield [phase, "Notes" if is_note else "Pages", *counts, *(f"{t:,.0f}" for t in times)]


def run(installation: Installation, args: argparse.Namespace) -> list[str]:
    """Print the table, and return the faults."""
    from benchmarks.scale.building import team, write_companies
    from finaudit.cases.models import Activity, Case
    from finaudit.jobs.models import Job, JobState
    from finaudit.portfolios.models import EntityNote

    sessions, file, stop = prepare(args.users), write_companies(args.rows, "large.csv"), threading.Event()
    portfolio = team().portfolio
    rows = {"entity": portfolio.entities.all(), "case": Case.objects.unfinished()}
    ids = {"portfolio": [portfolio.pk], **{kind: [row.pk for row in found] for kind, found in rows.items()}}
    installation.up()
    time.sleep(QUIET_SECONDS / 2)  # until the libraries are loaded
    with ThreadPoolExecutor(args.users) as pool:
        users = [pool.submit(browse, installation.url, s, n, ids, stop) for n, s in enumerate(sessions)]
        try:
            phases = keep_busy(file, args.seconds)
        finally:
            stop.set()
    answers = [answer for user in users for answer in user.result()]
    header = ["While", "Requests", "Count", "Errors", "Median ms", "95% within", "Slowest"]
    print_table(header, lines(answers, phases))

    faults = sorted({answer.error for answer in answers if answer.error})
    faults += [f"{job}: {job.error}" for job in Job.objects.filter(state=JobState.FAILED)]
    stored = sum(model.objects.filter(text=NOTE).count() for model in (EntityNote, Activity))
    if stored != (written := sum(answer.is_note and not answer.error for answer in answers)):
        faults.append(f"{written} notes were acknowledged, and {stored} stored.")
    if max(answer.seconds for answer in answers) > LOCK_OUT_SECONDS:
        faults.append(f"Someone waited for more than {LOCK_OUT_SECONDS} seconds.")
    if Job.objects.active().filter(kind="portfolios.import").exists():
        faults.append("The import had not finished. Allow more --seconds.")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=50)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the large import")
    parser.add_argument("--seconds", type=int, default=80)
    add_database_argument(parser)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, databases(args.database) as database:
        installation = Installation(Path(folder))
        installation.env["DATABASE_URL"] = database(f"crowd_{secrets.token_hex(4)}")
        os.environ.clear()
        os.environ.update(installation.env)
        django.setup()
        logging.disable(logging.WARNING)
        try:
            faults = run(installation, args)
        finally:
            installation.stop()
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
