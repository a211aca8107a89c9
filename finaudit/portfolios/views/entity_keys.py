"""The page on which a manager merges an entity into another, or changes its key."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from finaudit.accounts.access import acting_user
from finaudit.portfolios.access import get_entity
from finaudit.portfolios.data.corrections import MAX_REASON
from finaudit.portfolios.data.entity_merging import MAX_KEY, change_key, merge_entities
from finaudit.portfolios.models import Role
from finaudit.web.errors import refusals_on


class KeyForm(forms.Form):
    key = forms.CharField(
        label="The right key",
        max_length=MAX_KEY,
        help_text="A new key, or that of the entity which this one is to join.",
    )
    reason = forms.CharField(
        max_length=MAX_REASON, widget=forms.Textarea({"rows": 2}), help_text="It is kept in the trail."
    )


@require_http_methods(["GET", "POST"])
def key(request: HttpRequest, entity_id: int) -> HttpResponse:
    """A merger is shown first, and happens when the form comes back with the other entity's id."""
    entity, user, other = get_entity(request, entity_id, Role.MANAGER), acting_user(request), None
    form = KeyForm(request.POST or None, initial={"key": entity.key})
    if form.is_valid():
        others = entity.portfolio.entities.published(entity.portfolio.version).exclude(pk=entity.pk)
        other = others.filter(key=form.cleaned_data["key"]).first()
        with refusals_on(form):
            if other is None:
                result = change_key(user=user, entity=entity, **form.cleaned_data)
            elif request.POST.get("into") == str(other.pk):
                result = merge_entities(
                    user=user, entity=entity, into=other, reason=form.cleaned_data["reason"]
                )
            else:
                result = None
            if result:
                messages.success(
                    request, f"“{entity.key}” is now “{result.key}”. The ranking follows by itself."
                )
                return redirect("portfolios:entity-figures", result.pk)
    return render(request, "portfolios/entity_key.html", {"entity": entity, "form": form, "other": other})
