from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from rest_framework import serializers as s
from rest_framework.exceptions import NotFound

from finaudit.api.operations import Call, listing, operation
from finaudit.api.shapes import OpenObject, choice, gives
from finaudit.jobs import services
from finaudit.jobs.models import Job, JobState
from finaudit.portfolios.models import Portfolio, Role

ANY_FILE = "application/octet-stream"

Started = gives(
    "Job",
    Job,
    "id portfolio kind label state progress step error created_at run_after started_at finished_at",
    is_active=s.BooleanField(help_text="Poll until this is false."),
    result=OpenObject(help_text="The ids of what it made, such as `import_id` or `model_run`."),
    file_name=s.CharField(help_text="Not blank once there is a file to download."),
)


@listing(
    "portfolios/{portfolio}/jobs/",
    Started,
    "created_at heartbeat_at finished_at",
    state=choice(JobState),
    kind=s.CharField(required=False),
    active=s.BooleanField(required=False, help_text="Only those that run or are due to."),
)
def list_jobs(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    """To learn whether your data is ranked, ask `portfolios/{id}/ranking/`."""
    jobs: Any = call.visible("job")
    return (jobs.under_way() if call.query.pop("active", False) else jobs).filter(**call.query)


@operation("GET jobs/{job}/", Started)
def get_job(call: Call, job: Job) -> Job:
    return job


@operation("POST jobs/{job}/cancel/", Started, role=Role.VIEWER)
def cancel_job(call: Call, job: Job) -> Job:
    """A viewer may cancel only their own."""
    return services.cancel(user=call.user, job=job)


@operation("GET jobs/{job}/download/", ANY_FILE)
def download_job_file(call: Call, job: Job) -> FileResponse:
    if not job.result_file:
        raise NotFound("This job has no file: it makes none, has not finished, or its file has expired.")
    return attachment(job.result_file.open("rb"), job.file_name)


def attachment(file: Any, name: str, content_type: str = ANY_FILE) -> FileResponse:
    return FileResponse(file, as_attachment=True, filename=name, content_type=content_type)
