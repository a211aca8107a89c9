"""One peer group, and the export of members."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from finaudit.errors import Conflict, UserError
from finaudit.peers import exports, profiles, risks, services
from finaudit.peers.forms import GroupForm
from finaudit.peers.models import PeerGroup, Segmentation
from finaudit.peers.views.portfolio import frame
from finaudit.portfolios.access import get_portfolio, role_for_method, selected_ids
from finaudit.portfolios.models import Role
from finaudit.web.downloads import asked_format
from finaudit.web.paging import keyset_page

MEMBERS_PER_PAGE = 25


@require_http_methods(["GET", "POST"])
def group(request: HttpRequest, portfolio_id: int, group_id: int) -> HttpResponse:
    posted = request.method == "POST"
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    group = get_object_or_404(PeerGroup.objects.visible_to(request.user), portfolio=portfolio, pk=group_id)
    form = GroupForm(request.POST.copy() if posted else None, initial=vars(group))
    if form.is_valid():
        try:
            services.edit_group(user=request.user, group=group, **form.cleaned_data)
        except UserError as error:
            form.add_error(None, str(error))
            # The page now shows the other version, so saving again is informed.
            if isinstance(error, Conflict):
                form.data["revision"] = group.revision  # type: ignore[index]
        else:
            messages.success(request, "Saved. The name and notes stay with the group when it is refreshed.")
            return redirect(group)

    context = frame(request, portfolio)
    context.update(group=group, form=form)
    segmentation = context["segmentation"]
    if profile := group.profiles.filter(segmentation=segmentation).first():
        page = keyset_page(
            request, risks.with_bands(segmentation, segmentation.members(group)), MEMBERS_PER_PAGE
        )
        typical = portfolio.entities.in_bulk(profile.typical)
        context |= {
            "profile": profile,
            "differences": profiles.differences(segmentation, profile),
            "mixes": profiles.mixes(profile),
            "typical": [typical[pk] for pk in profile.typical],
            "industries": [(name, count, count / profile.size) for name, count in profile.industries],
            "page": page,
        }
    return render(request, "peers/group.html", context)


@require_http_methods(["GET", "POST"])
def export(request: HttpRequest, portfolio_id: int, group_id: int | None = None) -> HttpResponseBase:
    """All members, one group's, or those posted as `entity`."""
    portfolio, ids = get_portfolio(request, portfolio_id), list(selected_ids(request.POST))
    segmentation = get_object_or_404(Segmentation.objects.visible_to(request.user), portfolio=portfolio)
    if group_id is not None:
        get_object_or_404(segmentation.profiles, group=group_id)
    if request.method == "POST" and not ids:
        raise UserError("Select at least one entity first.")
    return exports.members.download(
        request.user, portfolio, asked_format(request), group_id=group_id, entity_ids=ids
    )
