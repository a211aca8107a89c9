"""Downloads: the working paper, the engagement report, the case list and the sealed archive."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from finaudit.accounts.access import acting_user
from finaudit.cases.services import exports
from finaudit.cases.views.pages import get_case, get_engagement
from finaudit.portfolios.access import get_portfolio
from finaudit.web.downloads import asked_format, pdf_response


@require_GET
def working_paper(request: HttpRequest, case_id: int) -> HttpResponseBase:
    case = get_case(request, case_id)
    paper = exports.export_working_paper(user=acting_user(request), case=case)
    return pdf_response(paper, str(case))


@require_GET
def report(request: HttpRequest, engagement_id: int) -> HttpResponseBase:
    user, engagement = acting_user(request), get_engagement(request, engagement_id)
    if engagement.cases.count() > exports.LARGEST_REPORT_WITHOUT_A_JOB:
        return redirect(exports.export_later(user=user, kind="cases.report", about=engagement))
    paper = exports.export_report(user=user, engagement=engagement)
    return pdf_response(paper, f"{engagement} report")


@require_POST
def archive(request: HttpRequest, engagement_id: int) -> HttpResponseBase:
    engagement = get_engagement(request, engagement_id)
    return redirect(exports.export_later(user=acting_user(request), kind="cases.archive", about=engagement))


@require_GET
def case_list(request: HttpRequest, portfolio_id: int) -> HttpResponseBase:
    portfolio, kind = get_portfolio(request, portfolio_id), asked_format(request, "xlsx")
    return exports.case_list.download(request.user, portfolio, kind, query=request.GET.urlencode())
