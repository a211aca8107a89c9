"""A user's notifications."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from finaudit.accounts.access import acting_user
from finaudit.cases.models import Notification
from finaudit.cases.services.notifications import mark_read
from finaudit.web.paging import numbered_page


def notifications(request: HttpRequest) -> HttpResponse:
    user = acting_user(request)
    if request.method == "POST":
        mark_read(user=user)
        return redirect("cases:notifications")
    rows = Notification.objects.visible_to(user).select_related("case", "engagement", "portfolio")
    return render(request, "cases/notifications.html", {"page": numbered_page(request, rows)})
