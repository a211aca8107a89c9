"""Fills an empty installation with the demo: one ranking at once, and the rest step by step, as jobs."""

from collections.abc import Callable
from dataclasses import dataclass, field

from django.conf import settings
from django.db import transaction
from django.utils.crypto import get_random_string
from django.utils.module_loading import import_string

from finaudit.accounts.models import User
from finaudit.errors import UserError
from finaudit.jobs.models import JobState
from finaudit.jobs.runner import claim, run, run_pending
from finaudit.jobs.services import enqueue
from finaudit.portfolios.models import Portfolio
from finaudit.risk.models import Ranking

# Functions of this package, with what the pages call them. Each is one short transaction, and builds on
# the earlier ones and on the jobs that they queued.
STEPS = {
    "peers.seed": "peer groups",
    "cases.seed": "cases",
    "portfolios.seed_misstatement": "a portfolio without outcomes",
    "people.seed": "an inquiry into staff",
    "client.seed": "a client audit",
    "client.seed_final_books": "a client audit",
    "client.seed_work": "a client audit",
    "ledger.seed": "a ledger",
    "ledger.seed_work": "a ledger",
    "ledger.seed_results": "a ledger",
    "parties.seed": "an aged list",
    "parties.seed_work": "an aged list",
    "risk.seed": "a comparison of models",
}
STEP_JOB = "demo.step"
AUDITOR, MANAGER = "auditor@example.com", "manager@example.com"


@dataclass
class Demo:
    """What the steps share. Both users are members of `portfolio`."""

    auditor: User
    manager: User
    portfolio: Portfolio = field(init=False)

    @classmethod
    def stored(cls) -> "Demo":
        demo = cls(User.objects.get(email=AUDITOR), User.objects.get(email=MANAGER))
        demo.portfolio = Portfolio.objects.earliest("pk")
        return demo

    def add(self, feature: str = "") -> None:
        """Take the steps of one module, or of all, here and now."""
        for name in STEPS:
            if name.startswith(feature):
                self.run_jobs()
                self.portfolio.refresh_from_db()
                step(name)(self)

    def run_jobs(self) -> None:
        for job in run_pending():
            if job.state == JobState.FAILED:
                raise RuntimeError(f"The demo's job “{job}” failed: {job.error}")


def step(name: str) -> Callable[[Demo], None]:
    return import_string(f"finaudit.demo.{name}")


def is_seeded() -> bool:
    return User.objects.filter(email=AUDITOR).exists()


def begin() -> Demo:
    """Make the users and the first portfolio, and rank it."""
    if User.objects.exists():
        raise UserError(
            f"{settings.HOME} holds a real installation. Give the demo another FINAUDIT_HOME, or none."
        )
    demo = Demo(
        auditor=User.objects.create_user(AUDITOR, name="Demo auditor"),
        manager=User.objects.create_user(MANAGER, name="Demo manager", is_administrator=True),
    )
    step("portfolios.seed")(demo)
    while not Ranking.objects.filter(is_current=True).exists() and (job := claim()):
        run(job, in_worker=False)
    return demo


@transaction.atomic
def seed() -> None:
    """One transaction, so that an interrupted start leaves either nothing or a demo that will finish."""
    begin()
    queue_step(after=None)


def queue_step(*, after: str | None) -> None:
    names = list(STEPS)
    for name in names[names.index(after) + 1 if after else 0 :][:1]:
        enqueue(STEP_JOB, arguments={"name": name})


def sign_in_details() -> list[str]:
    """Give both users a new password, since the old ones are not kept, and return the lines to print."""
    from finaudit.api.tokens.services import issue_token

    lines = []
    for role, email in [("Auditor", AUDITOR), ("Manager", MANAGER)]:
        user, password = User.objects.get(email=email), get_random_string(16)
        user.set_password(password)
        user.save(update_fields=["password"])
        lines.append(f"  {role}: {email}  password: {password}")
    auditor = User.objects.get(email=AUDITOR)
    return [*lines, f"API token: {issue_token(user=auditor, name='Demo', can_write=True)}"]
