from uuid import uuid4

from django.db.models.functions import Now

from finaudit.jobs.models import Job, JobState
from finaudit.jobs.runner import run
from finaudit.jobs.services import pause


def run_instead_of_waiting(job):
    waiting = Job.objects.filter(pk=job.pk, state=JobState.QUEUED)
    if waiting.update(
        state=JobState.RUNNING, token=uuid4(), attempts=1, started_at=Now(), heartbeat_at=Now()
    ):
        run(Job.objects.get(pk=job.pk), in_worker=False)
    else:
        pause(job)
