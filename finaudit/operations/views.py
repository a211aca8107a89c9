import shutil
import sys
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Count, Min, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views import defaults
from django.views.decorators.http import require_POST, require_safe

from finaudit import __version__
from finaudit.accounts.access import acting_user
from finaudit.accounts.services import require_administrator
from finaudit.jobs.kinds import KINDS, Queue
from finaudit.jobs.models import Job, JobState, is_due
from finaudit.jobs.services import enqueue
from finaudit.jobs.workers import SCHEDULER, live_workers
from finaudit.operations import health
from finaudit.operations.usage import MEASURE
from finaudit.outages import outage
from finaudit.portfolios.models import Portfolio

QUEUES = {Queue.SHORT: "Imports and exports", Queue.LONG: "Trainings and analyses"}
LOW_DISK_BYTES = 2**30


@require_safe
def status(request: HttpRequest) -> HttpResponse:
    """An administrator may be no member of any portfolio, so jobs are shown only by number and kind."""
    require_administrator(acting_user(request))
    alive, now = list(live_workers().order_by("name")), timezone.now()
    due = is_due()
    counts = {
        "running": Count("pk", filter=Q(state=JobState.RUNNING)),
        "waiting": Count("pk", filter=due),
        "oldest": Min("run_after", filter=due),
    }
    queues = [
        {"name": name, "workers": [worker for worker in alive if worker.queue == queue]}
        | Job.objects.active().filter(queue=queue).aggregate(**counts)
        for queue, name in QUEUES.items()
    ]
    failed = Job.objects.filter(state=JobState.FAILED, finished_at__gt=now - timedelta(days=7))
    free = shutil.disk_usage(settings.HOME).free
    context = {
        "queues": queues,
        "scheduler": next((worker for worker in alive if worker.queue == SCHEDULER), None),
        "failed": [
            (pk, KINDS[kind].label if kind in KINDS else kind, at)
            for pk, kind, at in failed.order_by("-pk").values_list("pk", "kind", "finished_at")[:10]
        ],
        "database": connection.display_name,
        "broker": "Redis" if settings.REDIS_URL else "SQLite",
        "broker_answers": health.broker_answers(),
        "files": settings.FILES_PLACE,
        "files_answer": health.files_answer(),
        "free": free,
        "disk_is_low": free < LOW_DISK_BYTES,
        "release": __version__,
    }
    return render(request, "operations/status.html", context | _disk(request))


def _disk(request: HttpRequest) -> dict[str, Any]:
    jobs = Job.objects.filter(kind=MEASURE).order_by("pk")
    measuring = jobs.active().filter(user=acting_user(request)).first()
    measured = jobs.filter(state=JobState.SUCCEEDED).last()
    sizes = dict(measured.result["portfolios"]) if measured else {}
    own = Portfolio.objects.visible_to(request.user).in_bulk(sizes)
    largest = [(pk, own.get(pk), size) for pk, size in sizes.items()]
    return {"measuring": measuring, "measured": measured, "largest": largest}


@require_POST
def measure(request: HttpRequest) -> HttpResponse:
    require_administrator(user := acting_user(request))
    enqueue(MEASURE, user=user)
    return redirect("operations:status")


def server_error(request: HttpRequest) -> HttpResponse:
    """A full disk or an absent database is no fault of the request, and trying again can help."""
    if not (cause := outage(sys.exception())):
        return defaults.server_error(request)
    heading, sentence = "FinAudit is not available", f"{cause} Try again soon, or tell your administrator."
    headers = {"Retry-After": "10"}
    if request.path.startswith("/api/"):
        problem = {"title": heading, "status": 503, "detail": sentence}
        return JsonResponse(problem, status=503, headers=headers, content_type="application/problem+json")
    page = render_to_string("error.html", {"heading": heading, "sentence": sentence})
    return HttpResponse(page, status=503, headers=headers)
