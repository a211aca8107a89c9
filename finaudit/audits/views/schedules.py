"""The statements by area, each area's lead schedule, and their exports."""

from io import BytesIO

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from finaudit.accounts.access import acting_user
from finaudit.audits.schedules import Schedules
from finaudit.audits.services import exports
from finaudit.audits.views.access import audit_page, get_audit
from finaudit.audits.views.accounts import PAGE_SIZE
from finaudit.spreadsheets import CONTENT_TYPES
from finaudit.web.downloads import file_name, pdf_response
from finaudit.web.paging import keyset_page


@require_GET
def statements(request: HttpRequest, engagement_id: int) -> HttpResponse:
    audit = get_audit(request, engagement_id)
    return audit_page(request, "audits/statements.html", audit, schedules=Schedules(audit))


@require_GET
def schedule(request: HttpRequest, engagement_id: int, area: str) -> HttpResponse:
    audit = get_audit(request, engagement_id)
    schedules = Schedules(audit)
    if (total := next((line for key, line in schedules.areas.items() if key == area), None)) is None:
        raise Http404
    accounts = audit.accounts.filter(area=area).defer("postings", "reasons").order_by("place")
    page = keyset_page(request, accounts, PAGE_SIZE)
    cases = audit.engagement.cases.filter(entity=audit.entity, area=area)
    context = {"total": total, "page": page, "lines": schedules.of_accounts(page), "cases": cases}
    return audit_page(request, "audits/schedule.html", audit, **context)


@require_GET
def workbook(request: HttpRequest, engagement_id: int) -> FileResponse:
    audit = get_audit(request, engagement_id)
    name = file_name(f"{audit.entity} {audit.engagement} lead schedules", "xlsx")
    content = BytesIO(exports.export_schedules(user=acting_user(request), audit=audit))
    return FileResponse(content, as_attachment=True, filename=name, content_type=CONTENT_TYPES["xlsx"])


@require_GET
def paper(request: HttpRequest, engagement_id: int) -> HttpResponse:
    audit = get_audit(request, engagement_id)
    content = exports.export_paper(user=acting_user(request), audit=audit)
    return pdf_response(content, f"{audit.entity} {audit.engagement} accounts")
