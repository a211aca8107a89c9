from typing import Any

from finaudit.books.sampling.plans import Plan
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.parties import exports, importing  # noqa: F401  (they declare a job and a kind of file)
from finaudit.parties.services import LOCK


@job_kind("parties.draw", label="Drawing a sample", lock=LOCK)
def draw(attempt: Attempt, *, list_id: int, name: str, plan: dict[str, Any]) -> None:
    from finaudit.parties.drawing import draw_balances

    draw_balances(attempt, list_id, name, Plan.from_json(plan))
