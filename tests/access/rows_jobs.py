from io import BytesIO

from finaudit.jobs.attempt import Attempt
from finaudit.jobs.models import Job, JobState
from tests.access.table import AUDITOR, VIEWER, Row


def build(world):
    fields = {
        "kind": "trail.export",
        "label": "Exporting",
        "portfolio": world.portfolio,
        "user": world.manager,
    }
    # Not yet due, so that it stays waiting while other apps run their jobs.
    world.ids["job_id"] = Job.objects.create(**fields, run_after="2999-01-01T00:00Z").pk
    finished = Job.objects.create(**fields, state=JobState.SUCCEEDED)
    Attempt(finished).attach("export.csv", BytesIO(b"a,b\n"))
    finished.save()
    world.ids["finished_job_id"] = finished.pk


ROWS = [
    Row("jobs:job", get=VIEWER),
    Row("jobs:progress", get=VIEWER),
    Row("jobs:cancel", post=AUDITOR),
    Row("jobs:start", post=AUDITOR),
    Row("jobs:download", get=VIEWER, args={"job_id": "finished_job_id"}),
]
