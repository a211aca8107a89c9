import time

from finaudit.demo.runner import STEP_JOB, Demo, queue_step, step
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.jobs.models import Job, JobState, is_due


def _go_on(job: Job) -> None:
    """Also after a failure: a visitor may have changed what one step needs, and the others still work."""
    queue_step(after=job.arguments["name"])


@job_kind(STEP_JOB, label="Adding to the demo", on_stop=_go_on)
def add_step(attempt: Attempt, *, name: str) -> None:
    take = step(name)
    others = Job.objects.filter(portfolio__generated=True)
    while (others.filter(is_due()) | others.filter(state=JobState.RUNNING)).exists():
        attempt.progress(0)
        time.sleep(0.2)
    with attempt.publish():
        take(Demo.stored())
        _go_on(attempt.job)
