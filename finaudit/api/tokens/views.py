"""The pages for one's own tokens, and the administrator's for service accounts."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, F, Q
from django.db.models.lookups import IsNull
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from finaudit.accounts.access import acting_user
from finaudit.accounts.models import User
from finaudit.accounts.services import require_administrator
from finaudit.api.models import Token
from finaudit.api.tokens import services
from finaudit.portfolios.models import Portfolio


class TokenForm(forms.Form):
    name = forms.CharField(max_length=80, help_text="What will use it, such as “Power BI”.")
    can_write = forms.BooleanField(label="It may change things, as well as read", required=False)
    days = forms.TypedChoiceField(
        label="Expires in",
        coerce=int,
        initial=90,
        choices=[(7, "A week"), (30, "30 days"), (90, "90 days"), (365, "A year"), (730, "Two years")],
    )

    def __init__(self, holder: User, data: Any) -> None:
        super().__init__(data)
        self.fields["portfolios"] = forms.ModelMultipleChoiceField(
            Portfolio.objects.visible_to(holder),
            label="Limit it to",
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text="With none ticked it reaches all of its holder’s portfolios, now and later.",
        )


class AccountForm(forms.Form):
    name = forms.CharField(max_length=150, help_text="The program, such as “Nightly ledger feed”.")


@require_http_methods(["GET", "POST"])
def tokens(request: HttpRequest, account_id: int | None = None) -> HttpResponse:
    user = holder = acting_user(request)
    if account_id is not None:
        require_administrator(user)
        holder = get_object_or_404(User, pk=account_id, is_service_account=True)
    form, secret = TokenForm(holder, request.POST or None), ""
    if form.is_valid():
        chosen: dict[str, Any] = form.cleaned_data | {"portfolios": form.cleaned_data["portfolios"] or None}
        secret, form = services.issue_token(user=user, holder=holder, **chosen), TokenForm(holder, None)
    listed = Token.objects.visible_to(user).filter(user=holder).prefetch_related("portfolios")
    context = {
        "holder": holder,
        "form": form,
        "secret": secret,
        "tokens": listed.order_by(IsNull(F("revoked_at"), False), "-pk")[:200],
    }
    return render(request, "api/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    user = acting_user(request)
    token = get_object_or_404(Token.objects.visible_to(user), pk=token_id)
    services.revoke_token(user=user, token=token)
    messages.success(request, f"“{token}” is revoked, and no longer works.")
    return redirect("api:tokens") if token.user == user else redirect("api:service-account", token.user_id)


@require_http_methods(["GET", "POST"])
def service_accounts(request: HttpRequest) -> HttpResponse:
    user = acting_user(request)
    require_administrator(user)
    form = AccountForm(request.POST or None)
    if form.is_valid():
        account = services.create_service_account(user=user, name=form.cleaned_data["name"])
        return redirect("api:service-account", account.pk)
    usable = Q(tokens__revoked_at=None, tokens__expires_at__gt=timezone.now())
    accounts = User.objects.filter(is_service_account=True).annotate(
        usable=Count("tokens", filter=usable, distinct=True), joined=Count("memberships", distinct=True)
    )
    context = {"form": form, "accounts": accounts.order_by("-is_active", "name")}
    return render(request, "api/service_accounts.html", context)
