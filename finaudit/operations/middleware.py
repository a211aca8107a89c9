"""The outermost layer of every request: it answers probes, and logs the rest."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.functional import SimpleLazyObject
from django.utils.log import log_response

from finaudit.operations import health

logger = logging.getLogger("finaudit.requests")

PROBES: dict[str, dict[str, Callable[[], bool]]] = {
    "/health/live": {},
    "/health/ready": {"database": health.database_answers, "files": health.files_answer},
    "/health/workers": {
        "workers": health.workers_alive,
        "scheduler": health.scheduler_alive,
        "broker": health.broker_answers,
    },
}
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


class OperationsMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # Load balancers ask by IP address and without a session, so probes come before those checks.
        if (checks := PROBES.get(request.path.rstrip("/"))) is not None:
            passed = {name: check() for name, check in checks.items()}
            ok = all(passed.values())
            answer = JsonResponse(
                {"ok": ok, **passed}, status=200 if ok else 503, headers={"Cache-Control": "no-store"}
            )
            if not ok:  # in place of Django's own line, which would name nothing
                absent = ", ".join(name for name in passed if not passed[name])
                log_response("No answer from: %s.", absent, response=answer, logger=logger)
            return answer
        began = time.monotonic()
        response = self.get_response(request)
        failed = response.status_code >= 500
        if failed or not (request.path.startswith(settings.STATIC_URL) or "X-Poll" in request.headers):
            facts = {
                "method": request.method if request.method in _METHODS else None,
                "view": request.resolver_match and request.resolver_match.view_name,
                "status": response.status_code,
                "user": _user_id(request),
                "milliseconds": round(1000 * (time.monotonic() - began)),
            }
            logger.log(logging.ERROR if failed else logging.INFO, "Request", extra=facts)
        return response


def _user_id(request: HttpRequest) -> int | None:
    """Only of a user who is loaded already, by session or token: the database may be what failed."""
    known = (getattr(request, name, None) for name in ("_cached_user", "user"))
    loaded = (user for user in known if type(user) is not SimpleLazyObject)
    return next((user.pk for user in loaded if user and user.pk), None)
