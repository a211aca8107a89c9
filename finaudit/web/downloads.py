"""Tables and papers as downloads."""

from tempfile import TemporaryFile

from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    StreamingHttpResponse,
)
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from finaudit.spreadsheets import CONTENT_TYPES, Sheet, csv_chunks, write_xlsx


def file_name(title: str, kind: str) -> str:
    return f"{slugify(title, allow_unicode=True)[:100] or 'export'}.{kind}"


def asked_format(request: HttpRequest, default: str = "csv") -> str:
    """`csv` or `xlsx`. Other kinds are 404."""
    if (kind := request.POST.get("format") or request.GET.get("format", default)) not in CONTENT_TYPES:
        raise Http404
    return kind


def pdf_response(content: bytes, title: str) -> HttpResponse:
    disposition = str(content_disposition_header(True, file_name(title, "pdf")))
    return HttpResponse(content, "application/pdf", headers={"Content-Disposition": disposition})


def sheet_response(sheet: Sheet, kind: str, title: str) -> HttpResponseBase:
    """The sheet as a `csv` (streamed) or `xlsx` download named after `title`."""
    response: HttpResponseBase
    if kind == "csv":
        response = StreamingHttpResponse(csv_chunks(sheet), content_type=CONTENT_TYPES[kind])
    else:
        file = TemporaryFile()  # noqa: SIM115 - the response closes it
        write_xlsx(file, sheet)
        file.seek(0)
        response = FileResponse(file, content_type=CONTENT_TYPES[kind])
    response["Content-Disposition"] = str(content_disposition_header(True, file_name(title, kind)))
    return response
