"""The pages of an import of any kind: upload, preview, progress and report."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from finaudit.accounts.access import acting_user
from finaudit.jobs.models import Job
from finaudit.portfolios.access import get_portfolio, require_role, role_for_method
from finaudit.portfolios.column_forms import LINES_ON_A_PAGE
from finaudit.portfolios.figures.importing import add_left_out_column
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.imports.files import HOLDS_EMAIL
from finaudit.portfolios.imports.forms import PreviewForm
from finaudit.portfolios.imports.kinds import KINDS, kind_of
from finaudit.portfolios.models import Import, Role
from finaudit.portfolios.views.proof import proof_of
from finaudit.readers.limits import MAX_UPLOAD_BYTES
from finaudit.web.errors import refusals_on
from finaudit.web.paging import numbered_page

State = Import.State
# A small file's next page comes at once, with no progress bar before it.
BRIEF_WAIT_SECONDS = 1.5
_LEADS_ON = "import_leads_on"


def get_import(request: HttpRequest, portfolio_id: int, import_id: int, role: Role = Role.AUDITOR) -> Import:
    portfolio = get_portfolio(request, portfolio_id)
    upload = get_object_or_404(portfolio.imports.visible_to(request.user), pk=import_id)
    require_role(request.user, portfolio, role)
    return upload


def lead_on(request: HttpRequest, upload: Import, address: str) -> None:
    """Once the import is applied, its page sends this user on to the address, one time."""
    request.session[_LEADS_ON] = [upload.pk, address]


def to_import(upload: Import, query: str = "") -> HttpResponse:
    uploads.wait_for_import(upload, BRIEF_WAIT_SECONDS)
    return redirect(upload.get_absolute_url() + query)


@require_http_methods(["GET", "POST"])
def imports(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    kinds = {name: kind for name, kind in KINDS.items() if kind.is_offered(portfolio)}
    if (kind := kinds.get(request.GET.get("kind", "figures"))) is None:
        raise Http404
    user, sent = acting_user(request), (request.POST, request.FILES) if request.method == "POST" else ()
    form = kind.upload_form(kind.name, user, portfolio, *sent, initial=request.GET.dict())
    if form.is_valid():
        with refusals_on(form):
            return to_import(
                uploads.upload_file(user=user, portfolio=portfolio, kind=kind.name, **form.arguments())
            )
    listed = (
        portfolio.imports.visible_to(user).select_related("author").light().order_by("-created_at", "-pk")
    )
    page: Any = numbered_page(request, listed)
    context = {
        "portfolio": portfolio,
        "kind": kind,
        "kinds": kinds.values(),
        "form": form,
        "page": page,
        "limit": MAX_UPLOAD_BYTES,
    }
    return render(request, "portfolios/imports.html", context)


@require_GET
def show(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    upload = get_import(request, portfolio_id, import_id, Role.VIEWER)
    kind, job = kind_of(upload), Job.objects.active().filter(pk=upload.job_id or 0).first()
    if not job:
        # It may just have ended.
        upload.refresh_from_db(fields=[f.name for f in Import._meta.fields if not f.is_relation])
    if not job and upload.state in Import.OPEN and upload.portfolio.can_edit and upload.can_be_read:
        return _preview(request, upload, kind.preview_form(upload))
    if upload.state in (State.APPLIED, State.UNCHANGED) and upload.pk in request.session.get(_LEADS_ON, ()):
        return redirect(request.session.pop(_LEADS_ON)[1])
    context = proof_of(request, upload) | {"job": job, "can_undo": kind.can_undo(upload)}
    if upload.state == State.APPLIED:
        context["destination"] = kind.destination(upload)
    context["is_mail"] = upload.error.endswith(HOLDS_EMAIL) and KINDS["mail"].is_offered(upload.portfolio)
    return render(request, "portfolios/import.html", context)


def _preview(request: HttpRequest, upload: Import, form: PreviewForm) -> HttpResponse:
    applied = upload.portfolio.imports.visible_to(request.user).filter(state=State.APPLIED).light()
    lines = form.lines()
    context = {
        "form": form,
        "page": numbered_page(request, lines, LINES_ON_A_PAGE),
        "page_number": Paginator(lines, LINES_ON_A_PAGE).get_page(request.GET.get("page")).number,
        "earlier": applied.filter(sha256=upload.sha256, kind=upload.kind)
        .exclude(file=upload.file.name)
        .last(),
    }
    return render(request, "portfolios/preview.html", proof_of(request, upload) | context)


@require_POST
def confirm(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    """What the user changed is read and shown first. Only a proof that they have seen is confirmed."""
    upload, user = get_import(request, portfolio_id, import_id), acting_user(request)
    if upload.state not in Import.OPEN or upload.state == State.READING:  # Pressed twice.
        return redirect(upload)
    form = kind_of(upload).preview_form(upload, request.POST, request.FILES)
    if form.is_valid():
        with refusals_on(form):
            corrections, page = form.corrections(), request.POST.get("page", "")
            seen = request.POST.get("seen") == str(upload.job_id)
            if page.isdecimal() and not corrections and form.about() == upload.about:
                return redirect(f"{upload.get_absolute_url()}?page={page}#lines")
            if corrections or page or not (upload.is_proven and seen):
                uploads.correct_import(user=user, upload=upload, about=form.about(), **corrections)
                return to_import(upload, f"?page={page}#lines" if page.isdecimal() else "")
            uploads.confirm_import(
                user=user,
                upload=upload,
                reviewed=upload.report.get("compared_with", 0),
                clear_blanks="clear_blanks" in request.POST,
                about=form.about(),
            )
            return to_import(upload)
    return _preview(request, upload, form)


@require_POST
def discard(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    uploads.discard_import(user=acting_user(request), upload=get_import(request, portfolio_id, import_id))
    messages.success(request, "The import is discarded. It changed nothing.")
    return redirect("portfolios:imports", portfolio_id)


@require_http_methods(["GET", "POST"])
def undo(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    upload = get_import(request, portfolio_id, import_id)
    kind = kind_of(upload)
    if request.method == "POST":
        kind.undo(acting_user(request), upload)
    elif kind.can_undo(upload):
        context = {"portfolio": upload.portfolio, "upload": upload, "losses": kind.lost_by_undo(upload)}
        return render(request, "portfolios/undo.html", context)
    return redirect(upload)


@require_POST
def include_column(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    upload, column = get_import(request, portfolio_id, import_id), request.POST.get("column", "")
    return to_import(add_left_out_column(user=acting_user(request), upload=upload, column=column))
