from typing import Any

from finaudit.books.sampling.plans import Plan
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.ledger import importing  # noqa: F401  (declares its kind of file)
from finaudit.ledger.models import Ledger, Sample
from finaudit.ledger.services import exports  # noqa: F401  (declares its jobs)
from finaudit.ledger.services.ledgers import LOCK
from finaudit.ledger.services.recording import record_work


@job_kind("ledger.prune", label="Removing a ledger's earlier results", lock=LOCK, coalesce=True)
def prune(attempt: Attempt, *, ledger_id: int) -> None:
    from finaudit.ledger.storing import prune_runs

    prune_runs(Ledger.objects.get(pk=ledger_id))


@job_kind("ledger.draw", label="Drawing a sample", lock=LOCK)
def draw(attempt: Attempt, *, name: str, plan: dict[str, Any], **source: Any) -> None:
    from finaudit.ledger.drawing import draw_sample

    draw_sample(attempt, name, Plan.from_json(plan), source)


@job_kind("ledger.redraw", label="Drawing a sample again")
def redraw(attempt: Attempt, *, sample_id: int) -> None:
    from finaudit.ledger.drawing import check_redraw

    sample = Sample.objects.get(pk=sample_id)
    check_redraw(sample)
    with attempt.publish(url=sample.get_absolute_url()):
        record_work(attempt.job.user, sample, "sample.redrawn", f"Drew {sample} again, with the same items")
