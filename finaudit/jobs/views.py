from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseStopPolling, trigger_client_event

from finaudit.jobs import services
from finaudit.jobs.models import Job, JobState
from finaudit.jobs.workers import live_queues


def _job(request: HttpRequest, job_id: int) -> Job:
    return get_object_or_404(Job.objects.visible_to(request.user), pk=job_id)


@require_safe
def job_page(request: HttpRequest, job_id: int) -> HttpResponse:
    job = _job(request, job_id)
    if job.state == JobState.SUCCEEDED and job.result_url and not job.result_file:
        return redirect(job.result_url)
    return render(request, "jobs/job.html", {"job": job})


@require_safe
def progress(request: HttpRequest, job_id: int) -> HttpResponse:
    """Polled by `jobs/_progress.html`. When the job ends, the page that holds it is loaded again."""
    job = _job(request, job_id)
    no_worker = job.state == JobState.QUEUED and job.queue not in live_queues()
    status = render(request, "jobs/_status.html", {"job": job, "no_worker": no_worker})
    if job.is_active:
        return status
    # After htmx's own refresh the polls would go on, and each would start a slow page's loading afresh.
    return trigger_client_event(HttpResponseStopPolling(status.content), "job:ended")


@require_POST
def cancel(request: HttpRequest, job_id: int) -> HttpResponse:
    job = services.cancel(user=request.user, job=_job(request, job_id))
    messages.success(request, f"Cancelled: {job}.")
    return _back(request, job)


@require_POST
def start(request: HttpRequest, job_id: int) -> HttpResponse:
    services.start_now(user=request.user, job=(job := _job(request, job_id)))
    return _back(request, job)


def _back(request: HttpRequest, job: Job) -> HttpResponse:
    back = request.POST.get("next", "")
    return redirect(back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else job)


@require_safe
def download(request: HttpRequest, job_id: int) -> FileResponse:
    job = _job(request, job_id)
    if not job.result_file:
        raise Http404
    return FileResponse(job.result_file.open("rb"), as_attachment=True, filename=job.file_name)
