"""Fills an empty installation with the demo, one feature after another."""

from dataclasses import dataclass, field
from importlib import import_module

from django.conf import settings
from django.db import transaction
from django.utils.crypto import get_random_string

from finaudit.accounts.models import User
from finaudit.api.tokens.services import issue_token
from finaudit.errors import UserError
from finaudit.jobs.models import JobState
from finaudit.jobs.runner import run_pending
from finaudit.portfolios.models import Portfolio

# Modules of this package, each with `seed(demo)`. A later one builds on the earlier ones.
# The jobs of the last are left to the worker, so that nobody waits for them before signing in.
FEATURES = ["portfolios", "peers", "people", "cases", "ledger", "parties", "client", "risk"]
AUDITOR, MANAGER = "auditor@example.com", "manager@example.com"


@dataclass
class Demo:
    """What the seeding modules share. The first sets `portfolio`, with both users as members."""

    auditor: User
    manager: User
    portfolio: Portfolio = field(init=False)

    def run_jobs(self) -> None:
        """Finish the queued work here and now. This also happens before each module."""
        for job in run_pending():
            if job.state == JobState.FAILED:
                raise RuntimeError(f"The demo's job “{job}” failed: {job.error}")


def is_seeded() -> bool:
    return User.objects.filter(email=AUDITOR).exists()


@transaction.atomic
def seed() -> None:
    """One transaction, so that an interrupted start leaves no half of a demo."""
    if User.objects.exists():
        raise UserError(
            f"{settings.HOME} holds a real installation. Give the demo another FINAUDIT_HOME, or none."
        )
    demo = Demo(
        auditor=User.objects.create_user(AUDITOR, name="Demo auditor"),
        manager=User.objects.create_user(MANAGER, name="Demo manager", is_administrator=True),
    )
    for feature in FEATURES:
        demo.run_jobs()
        import_module(f"finaudit.demo.{feature}").seed(demo)


def sign_in_details() -> list[str]:
    """Give both users a new password, since the old ones are not kept, and return the lines to print."""
    lines = []
    for role, email in [("Auditor", AUDITOR), ("Manager", MANAGER)]:
        user, password = User.objects.get(email=email), get_random_string(16)
        user.set_password(password)
        user.save(update_fields=["password"])
        lines.append(f"  {role}: {email}  password: {password}")
    auditor = User.objects.get(email=AUDITOR)
    return [*lines, f"API token: {issue_token(user=auditor, name='Demo', can_write=True)}"]
