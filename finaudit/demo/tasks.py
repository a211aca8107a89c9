from django.db.models import Q

from finaudit.demo.runner import STEP_JOB, Demo, queue_step, step
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.jobs.models import Job, JobState, is_due
from finaudit.jobs.services import wait_for


def _go_on(job: Job) -> None:
    """Also after a failure: a visitor may have changed what one step needs, and the others still work."""
    queue_step(after=job.arguments["name"])


@job_kind(STEP_JOB, label="Adding to the demo", on_stop=_go_on)
def add_step(attempt: Attempt, *, name: str) -> None:
    take = step(name)
    earlier = Job.objects.filter(is_due() | Q(state=JobState.RUNNING), portfolio__generated=True)
    while job := earlier.order_by("pk").first():
        attempt.progress(0)
        wait_for(job, seconds=1)
    with attempt.publish():
        take(Demo.stored())
        _go_on(attempt.job)
