from datetime import timedelta

from django.urls import reverse

from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.operations import usage


@job_kind(usage.MEASURE, label="Measuring the use of the disk", lock="disk", every=timedelta(days=1))
def measure(attempt: Attempt) -> None:
    with attempt.publish(url=reverse("operations:status"), result=usage.measure(attempt.progress)):
        pass
