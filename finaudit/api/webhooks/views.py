"""The page on which a portfolio's members see what leaves it by webhook."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from finaudit.accounts.access import acting_user
from finaudit.api.models import Delivery, Topic, Webhook
from finaudit.api.webhooks import services
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.models import Role
from finaudit.web.errors import refusals_on
from finaudit.web.paging import keyset_page


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address", max_length=2000, widget=forms.URLInput({"placeholder": "https://"})
    )
    events = forms.MultipleChoiceField(
        choices=[(topic, topic) for topic in Topic.values],
        initial=Topic.values,
        widget=forms.CheckboxSelectMultiple,
    )


@require_http_methods(["GET", "POST"])
def webhooks(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    user, form, secret = acting_user(request), WebhookForm(request.POST or None), ""
    if form.is_valid():
        with refusals_on(form):
            webhook = services.create_webhook(user=user, portfolio=portfolio, **form.cleaned_data)
            secret, form = services.secret_of(webhook), WebhookForm()
    listed = list(portfolio.webhooks.visible_to(user).select_related("owner", "token").order_by("pk"))
    chosen = [each for each in listed if str(each.pk) == request.GET.get("webhook")]
    logged = next(iter(chosen + listed), None)
    log = Delivery.objects.visible_to(user).filter(webhook=logged).defer("payload").order_by("-pk")
    context = {
        "portfolio": portfolio,
        "form": form,
        "secret": secret,
        "webhooks": listed,
        "logged": logged,
        "page": logged and keyset_page(request, log),
    }
    return render(request, "api/webhooks.html", context)


@require_POST
def delete(request: HttpRequest, webhook_id: int) -> HttpResponse:
    webhook = get_object_or_404(Webhook.objects.visible_to(request.user), pk=webhook_id)
    services.delete_webhook(user=acting_user(request), webhook=webhook)
    messages.success(request, "The webhook is deleted.")
    return redirect("api:webhooks", webhook.portfolio_id)


@require_POST
def switch(request: HttpRequest, webhook_id: int) -> HttpResponse:
    webhook = get_object_or_404(Webhook.objects.visible_to(request.user), pk=webhook_id)
    active = "on" in request.POST
    services.change_webhook(user=acting_user(request), webhook=webhook, token=None, active=active)
    messages.success(request, f"The webhook is switched {'on' if active else 'off'}.")
    return redirect("api:webhooks", webhook.portfolio_id)


@require_POST
def replay(request: HttpRequest, delivery_id: int) -> HttpResponse:
    delivery = get_object_or_404(Delivery.objects.visible_to(request.user), pk=delivery_id)
    services.replay_delivery(user=acting_user(request), delivery=delivery)
    messages.success(request, "The message will be sent again.")
    return redirect(
        reverse("api:webhooks", args=[delivery.portfolio_id], query={"webhook": delivery.webhook_id})
    )
