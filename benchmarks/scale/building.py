"""What users do to fill an installation, in order. The jobs that each step sets off run after it."""

from collections.abc import Callable
from copy import copy
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.utils import timezone
from pyarrow.csv import write_csv

from finaudit.accounts.models import User
from finaudit.api.models import Delivery, Topic
from finaudit.api.tokens.services import create_service_account, issue_token
from finaudit.bulk import analyse
from finaudit.cases.models import Basis, Case, Engagement, Priority, Procedure, State
from finaudit.cases.services.engagements import create_engagement
from finaudit.demo import cases
from finaudit.demo.companies import generate_companies
from finaudit.demo.journal import generate_journal
from finaudit.demo.people import generate_staff
from finaudit.demo.runner import AUDITOR, MANAGER, Demo
from finaudit.jobs.models import Job
from finaudit.ledger.services import ledgers
from finaudit.people.services import import_messages
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from finaudit.portfolios.models import EntityKind, Portfolio, Role
from finaudit.portfolios.services import create_portfolio, set_member
from finaudit.risk.models import Score
from finaudit.risk.services import describe_data

CASES, CASES_PER_ENGAGEMENT, YEARS = 10_000, 1_000, 6


def write_table(table: pd.DataFrame, name: str) -> Path:
    path = settings.HOME / name
    write_csv(pa.Table.from_pandas(table, preserve_index=False), path)
    return path


def write_companies(size: int, name: str = "companies.csv") -> Path:
    """Some companies fail early, so more are generated than the rows need."""
    return write_table(generate_companies(size // (YEARS - 1), YEARS).table[:size], name)


def team() -> Demo:
    return Demo.stored()


def import_companies(size: int) -> None:
    auditor = User.objects.create_user(AUDITOR, name="Demo auditor")
    manager = User.objects.create_user(MANAGER, name="Demo manager", is_administrator=True)
    portfolio = create_portfolio(user=manager, name="Generated companies", generated=True)
    set_member(user=manager, portfolio=portfolio, member=auditor, role=Role.AUDITOR)
    import_file(auditor, portfolio, write_companies(size))


def import_file(user: User, portfolio: Portfolio, path: Path) -> Job:
    with path.open("rb") as file:
        return confirm_import(user=user, upload=upload_file(user=user, portfolio=portfolio, file=File(file)))


def open_cases(size: int) -> None:
    """The demo's cases are worked through the services. The rest are copies of its unfinished ones."""
    demo = team()
    cases.seed(demo)
    originals = cycle(Case.objects.unfinished().select_related("basis").prefetch_related("procedures"))
    listed = Score.objects.listed_in(demo.portfolio).select_related("entity")
    scores = cycle(listed[: min(CASES, listed.count() * 9 // 10)])  # Some entities are left without a case.
    while missing := CASES - Case.objects.count():
        name = f"Division {Engagement.objects.count() - 1}"
        engagement = create_engagement(user=demo.manager, portfolio=demo.portfolio, name=name)
        chosen = {score.entity_id: score for score in islice(scores, min(missing, CASES_PER_ENGAGEMENT))}
        _copy_cases(engagement, list(zip(chosen.values(), originals, strict=False)))
    create_engagement(user=demo.manager, portfolio=demo.portfolio, name="Not begun")
    analyse(Case, Basis, Procedure, Engagement)


@transaction.atomic
def _copy_cases(engagement: Engagement, pairs: list[tuple[Score, Case]]) -> None:
    copies, bases, procedures = [], [], []
    for number, (score, original) in enumerate(pairs, 1):
        case = copy(original)
        case.pk, case.engagement, case.number, case.entity = None, engagement, number, score.entity
        case.entity_name, case.score, case.band = str(score.entity), score.score, score.band
        case.priority = Priority.values[number % len(Priority)]
        case.due_date = timezone.localdate() + timedelta(number % 60 - 10)
        copies.append(case)
    for case, (_, original) in zip(Case.objects.bulk_create(copies), pairs, strict=True):
        bases.append(Basis(case_id=case.pk, risk=original.basis.risk, peers=original.basis.peers))
        procedures.append(Procedure(case_id=case.pk, text=original.procedures.all()[0].text))
    Basis.objects.bulk_create(bases)
    Procedure.objects.bulk_create(procedures)


def test_ledger(size: int) -> None:
    """The demo's small ledger with its samples, and then one with as many lines as there are observations."""
    demo = team()
    demo.add("ledger")
    case = Case.objects.filter(state=State.IN_PROGRESS).earliest("pk")
    with write_table(generate_journal(size // 2), "journal.csv").open("rb") as file:
        upload = ledgers.upload_ledger(
            user=demo.auditor,
            engagement=case.engagement,
            entity_key=case.entity.key,
            file=File(file),
            preview=False,
        )
    large = ledgers.keep_ledger(user=demo.auditor, upload=upload)
    ledgers.run_tests(
        user=demo.auditor, ledger=large, upload=upload, settings={"approval_limits": "5,000", "country": "US"}
    )


def describe(size: int) -> None:
    demo = team()
    describe_data(user=demo.auditor, portfolio=demo.portfolio)


def generate_mail(people: int, messages: int) -> pd.DataFrame:
    """Among the demo's staff. One in ten goes to an outside address, of which there are ever more."""
    random = np.random.default_rng(0)
    staff = np.array([f"employee.{n:03}@example.com" for n in range(1, people + 1)])
    outside = np.array([f"orders@supplier{n}.example" for n in range(messages // 50 + 1)])
    senders = random.choice(people, messages, p=random.dirichlet(np.ones(people)))
    colleagues = staff[(senders + random.geometric(0.05, messages)) % people]
    seconds = random.integers(0, 2 * 365 * 86_400, messages).astype("timedelta64[s]")
    return pd.DataFrame(
        {
            "time": np.datetime64("2024-01-01") + seconds,
            "from": staff[senders],
            "to": np.where(random.random(messages) < 0.1, random.choice(outside, messages), colleagues),
        }
    )


def import_mail(size: int) -> None:
    """A second portfolio, of people, with as many messages as the first has observations."""
    demo, people = team(), max(200, size // 500)
    staff = create_portfolio(user=demo.manager, name="Generated staff", entity_kind=EntityKind.PERSON)
    import_file(demo.manager, staff, write_table(generate_staff(people, messages=1).pay, "pay.csv"))
    with write_table(generate_mail(people, size), "mail.csv").open("rb") as file:
        import_messages(user=demo.manager, portfolio=staff, file=File(file), zone="UTC")


def connect_software(size: int) -> None:
    """A service account, and a webhook's past deliveries. It is off, so nothing is sent."""
    demo = team()
    account = create_service_account(user=demo.manager, name="Generated feed")
    issue_token(user=demo.manager, holder=account, name="Nightly")
    webhook = demo.portfolio.webhooks.create(
        owner=demo.manager, url="http://127.0.0.1/", events=[Topic.BAND_CHANGED], active=False
    )
    sent = {"event": Topic.BAND_CHANGED, "state": Delivery.State.DELIVERED, "next_attempt_at": None}
    Delivery.objects.bulk_create(
        Delivery(webhook=webhook, portfolio=demo.portfolio, payload={"data": {"entity": n}}, **sent)
        for n in range(size // 20)
    )
    analyse(Delivery)


STEPS: dict[str, Callable[[int], None]] = {
    "an import": import_companies,
    "opening cases": open_cases,
    "a ledger": test_ledger,
    "opening the Data tab": describe,
    "mail": import_mail,
    "connecting software": connect_software,
}
