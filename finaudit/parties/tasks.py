from typing import Any

from finaudit.books.sampling.plans import Plan
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.parties import importing  # noqa: F401  (declares its kind of file)
from finaudit.parties.exports import parties_sheet
from finaudit.parties.models import PartyList
from finaudit.parties.services import LOCK


@job_kind("parties.draw", label="Drawing a sample", lock=LOCK)
def draw(attempt: Attempt, *, list_id: int, name: str, plan: dict[str, Any]) -> None:
    from finaudit.parties.drawing import draw_balances

    draw_balances(attempt, list_id, name, Plan.from_json(plan))


@job_kind("parties.export", label="Exporting a list of parties", lock=LOCK)
def export(attempt: Attempt, *, list_id: int, filters: dict[str, str]) -> None:
    listed = PartyList.objects.get(pk=list_id)
    attempt.attach_workbook(parties_sheet(listed, listed.parties.matching(**filters)), f"{listed} ranking")
