from datetime import timedelta

from finaudit.erasure import services, sweeping
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import Queue, job_kind


@job_kind(services.ERASE, label="Erasing", queue=Queue.LONG, lock="erasure", changes_data=True)
def erase(attempt: Attempt, *, kind: str, target_id: int, reason: str) -> None:
    from finaudit.erasure import erasing

    erasing.erase(attempt, kind, target_id, reason)


@job_kind("erasure.sweep", label="Deleting files that nothing refers to", every=timedelta(days=1))
def sweep(attempt: Attempt) -> None:
    sweeping.sweep()
