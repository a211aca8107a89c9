"""Makes every form of a signed-in user safe to send twice, by a double click, a reload or a retry.

Django masks the CSRF token anew for each page that it renders. So the same values with the same token are
the same form sent again, while the same words typed on a fresh page are a new deed.
"""

import json
import time
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.crypto import salted_hmac

from finaudit.trail.models import Event
from finaudit.trail.services import head

REMEMBERED_SECONDS = 7 * 24 * 3600
ABANDONED_SECONDS = 600  # after which a first sending is taken to have died with its process
WAITING_SECONDS = 20
UNDER_WAY = ""


class SendOnceMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if claim := vars(request).get("first_sending"):
            key, last_event = claim
            if place := _where_it_led(request, response, last_event):
                cache.set(key, place, REMEMBERED_SECONDS)
            else:
                cache.delete(key)
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        if not request.user.is_authenticated or "csrfmiddlewaretoken" not in request.POST:
            return None
        key, deadline = _key(request), time.monotonic() + WAITING_SECONDS
        while not cache.add(key, UNDER_WAY, ABANDONED_SECONDS):
            if place := cache.get(key):
                messages.info(request, "That form was sent twice. It counted once.")
                return redirect(place)
            if time.monotonic() > deadline:
                return _still_under_way(request)
            time.sleep(0.1)
        vars(request)["first_sending"] = key, head().number
        return None


def _key(request: HttpRequest) -> str:
    files = [(field, file.name, file.size) for field, sent in request.FILES.lists() for file in sent]
    form = [request.user.pk, request.get_full_path(), list(request.POST.lists()), files]
    return "form:" + salted_hmac(__name__, json.dumps(form), algorithm="sha256").hexdigest()


def _where_it_led(request: HttpRequest, response: HttpResponseBase, last_event: int) -> str:
    """Nowhere for a refusal, a download or a page that changed nothing: those may be asked for again.

    Only the address is kept, never the page, which may show a secret.
    """
    if response.status_code >= 400 or "Content-Disposition" in response:
        return ""
    if "Location" in response:
        return response["Location"]
    changed = Event.objects.filter(number__gt=last_event, user=request.user.pk).exists()
    return _page_of_the_form(request) if changed else ""


def _page_of_the_form(request: HttpRequest) -> str:
    """The form's own address may take nothing but a POST."""
    page = request.headers.get("Referer", "")
    return page if page.startswith(request.build_absolute_uri("/")) else request.get_full_path()


def _still_under_way(request: HttpRequest) -> HttpResponse:
    messages.warning(request, "That form was sent twice, and is still being saved. Reload in a moment.")
    return redirect(_page_of_the_form(request))
