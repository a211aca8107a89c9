from datetime import timedelta

from django.db.models import Max, Q
from django.db.models.functions import Now
from django.utils import timezone

from finaudit.bulk import change_rows
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.jobs.models import Job, JobState, Worker

FILES_KEPT_FOR, JOBS_KEPT_FOR = timedelta(days=7), timedelta(days=90)


@job_kind("jobs.tidy", label="Removing old downloads and jobs", every=timedelta(hours=1))
def tidy(attempt: Attempt) -> None:
    """The last job of each kind stays, since pages and the scheduler go by it."""
    now = timezone.now()
    for job in Job.objects.filter(finished_at__lt=now - FILES_KEPT_FOR).exclude(result_file=""):
        job.result_file.delete()
    last = Job.objects.values("kind", "portfolio").annotate(last=Max("pk")).values_list("last", flat=True)
    unasked = Q(user=None, state=JobState.SUCCEEDED, finished_at__lt=now - FILES_KEPT_FOR)
    old = Job.objects.filter(unasked | Q(finished_at__lt=now - JOBS_KEPT_FOR))
    change_rows(old.exclude(pk__in=last), None)
    Worker.objects.filter(seen_at__lt=Now() - timedelta(hours=1)).delete()
