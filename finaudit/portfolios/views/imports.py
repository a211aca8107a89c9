"""The steps of an import: upload, preview, review, progress and report."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from finaudit.accounts.access import acting_user
from finaudit.errors import UserError
from finaudit.jobs.models import Job
from finaudit.portfolios.access import get_portfolio, role_for_method
from finaudit.portfolios.column_forms import LAYOUTS, PreviewForm
from finaudit.portfolios.imports import undoing, uploads
from finaudit.portfolios.imports.changes import Changes
from finaudit.portfolios.models import Import, Role
from finaudit.readers.limits import MAX_UPLOAD_BYTES
from finaudit.readers.observations.mapping import ColumnMapping, Layout
from finaudit.readers.observations.mapping import Role as ColumnRole
from finaudit.readers.report import Kind, Report
from finaudit.web.paging import numbered_page
from scoring.errors import DataError

State = Import.State
TO_CHECK = (Kind.STRAY, Kind.TOTAL_MISMATCH, Kind.UNBALANCED)


def get_import(request: HttpRequest, portfolio_id: int, import_id: int, role: Role = Role.AUDITOR) -> Import:
    return get_object_or_404(get_portfolio(request, portfolio_id, role).imports, pk=import_id)


@require_http_methods(["GET", "POST"])
def imports(request: HttpRequest, portfolio_id: int) -> HttpResponse:
    portfolio = get_portfolio(request, portfolio_id, role_for_method(request, Role.AUDITOR))
    refusal = ""
    if request.method == "POST":
        try:
            if not (file := request.FILES.get("file")):
                raise UserError("Choose a file first.")
            return redirect(uploads.upload_file(user=acting_user(request), portfolio=portfolio, file=file))
        except (UserError, DataError) as error:
            refusal = str(error)
    listed = portfolio.imports.select_related("author").defer("options", "report").order_by("-pk")
    context = {
        "portfolio": portfolio,
        "page": numbered_page(request, listed),
        "refusal": refusal,
        "limit": MAX_UPLOAD_BYTES,
    }
    return render(request, "portfolios/imports.html", context)


@require_GET
def show(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    upload = get_import(request, portfolio_id, import_id, Role.VIEWER)
    portfolio = upload.portfolio
    if upload.state in (State.DRAFT, State.FAILED) and portfolio.can_edit:
        return _preview(request, upload, PreviewForm(ColumnMapping.from_json(upload.options)))
    sections = Report.from_json(upload.report.get("reading", {})).sections()
    keys = {finding.key for _, _, findings in sections for finding in findings if finding.key}
    ids = dict(portfolio.entities.filter(key__in=keys).published(portfolio.version).values_list("key", "pk"))
    context = {
        "portfolio": portfolio,
        "upload": upload,
        "job": Job.objects.active().filter(pk=upload.job_id or 0).first(),
        "changes": Changes.from_json(upload.report["changes"]) if "changes" in upload.report else None,
        "sections": [
            (kind, kind in TO_CHECK, count, [(finding, ids.get(finding.key or "")) for finding in findings])
            for kind, count, findings in sorted(sections, key=lambda section: section[0] not in TO_CHECK)
        ],
        "is_latest": undoing.latest_import(portfolio) == upload,
    }
    return render(request, "portfolios/import.html", context)


def _preview(request: HttpRequest, upload: Import, form: PreviewForm) -> HttpResponse:
    same_file = upload.portfolio.imports.filter(sha256=upload.sha256, state=State.APPLIED).defer("report")
    context = {
        "portfolio": upload.portfolio,
        "upload": upload,
        "form": form,
        "mapping": form.mapping,
        "overview": _overview(form.mapping),
        "layouts": LAYOUTS,
        "has_key": bool(form.mapping.having(ColumnRole.KEY)),
        "has_outcome": bool(form.mapping.having(ColumnRole.OUTCOME)),
        "earlier": same_file.exclude(file=upload.file.name).last(),
    }
    return render(request, "portfolios/preview.html", context)


def _overview(mapping: ColumnMapping) -> str:
    roles = (ColumnRole.KEY, ColumnRole.PERIOD, ColumnRole.OUTCOME)
    named = [f"{role.label}: {mapping.name_of(role) or 'none'}" for role in roles]
    counts = {
        "Figures": len(figures := mapping.having(ColumnRole.FIGURE)),
        "Line items recognised": sum(bool(column.item) for column in figures),
        "Left out": len(mapping.having(ColumnRole.LEFT_OUT)),
    }
    return " · ".join(named + [f"{label}: {count}" for label, count in counts.items() if count])


@require_POST
def reread(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    upload = get_import(request, portfolio_id, import_id)
    sheet, layout = request.POST.get("sheet"), request.POST.get("layout", "")
    if not layout:
        uploads.reopen(user=acting_user(request), upload=upload)
        return redirect(upload)
    # Another sheet has a layout of its own to be found.
    chosen = (
        Layout(layout) if layout in dict(LAYOUTS) and sheet in (None, upload.options.get("sheet")) else None
    )
    try:
        uploads.propose_again(user=acting_user(request), upload=upload, sheet=sheet, layout=chosen)
    except DataError as error:
        messages.error(request, str(error))
    return redirect(upload)


@require_POST
def confirm(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    upload, user = get_import(request, portfolio_id, import_id), acting_user(request)
    if upload.state not in uploads.OPEN:  # Pressed twice.
        return redirect(upload)
    form = PreviewForm(ColumnMapping.from_json(upload.options), request.POST)
    if not form.is_valid():
        return _preview(request, upload, form)
    try:
        mapping = uploads.set_mapping(user=user, upload=upload, mapping=form.corrected())
    except DataError as error:
        form.add_error(None, str(error))
        return _preview(request, upload, form)
    if mapping.questions:
        messages.warning(request, "Something cannot be told from the file. Please answer below.")
    else:
        uploads.confirm_import(user=user, upload=upload)
    return redirect(upload)


@require_POST
def accept(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    upload = get_import(request, portfolio_id, import_id)
    uploads.accept_changes(
        user=acting_user(request), upload=upload, clear_blanks="clear_blanks" in request.POST
    )
    return redirect(upload)


@require_POST
def discard(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    uploads.discard_import(user=acting_user(request), upload=get_import(request, portfolio_id, import_id))
    messages.success(request, "The file is discarded. Nothing was imported from it.")
    return redirect("portfolios:imports", portfolio_id)


@require_POST
def undo(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    upload = get_import(request, portfolio_id, import_id)
    undoing.request_undo(user=acting_user(request), upload=upload)
    return redirect(upload)


@require_POST
def include_column(request: HttpRequest, portfolio_id: int, import_id: int) -> HttpResponse:
    upload, column = get_import(request, portfolio_id, import_id), request.POST.get("column", "")
    return redirect(uploads.add_left_out_column(user=acting_user(request), upload=upload, column=column))
