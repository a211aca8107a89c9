"""Where any error becomes a problem document (RFC 9457)."""

import logging
from collections.abc import Iterator
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import Http404, JsonResponse
from rest_framework.exceptions import APIException, ValidationError

from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.outages import outage
from finaudit.portfolios.imports.running import how_to_answer
from finaudit.readers.questions import Unsettled
from finaudit.readers.report import RowErrors
from scoring.errors import DataError

logger = logging.getLogger(__name__)

CONTENT_TYPE = "application/problem+json"
MOST_ERRORS = 1000


class TooLarge(APIException):
    status_code = 413


def problem_for(error: Exception) -> JsonResponse:
    detail, errors, headers, questions = str(error), [], {}, []
    if isinstance(error, ValidationError):
        status, errors = 422, list(_by_field(error.detail))[:MOST_ERRORS]
        detail = " ".join(f"{each['field'] or 'Request'}: {each['message']}" for each in errors[:3])
    elif isinstance(error, APIException):
        status = error.status_code
        if wait := getattr(error, "wait", None):
            headers["Retry-After"] = str(wait)
        if status == 401:
            headers["WWW-Authenticate"] = "Bearer"
    elif isinstance(error, Http404):
        status, detail = 404, "There is no such thing, or this token cannot see it."
    elif isinstance(error, NotPermitted):
        status = 403
    elif isinstance(error, Conflict):
        status = 409
    elif isinstance(error, UserError | DataError):
        status = 422
        if isinstance(error, RowErrors):
            errors = [{"row": f.row, "field": f.column, "message": f.message} for f in error.errors]
        if isinstance(error, Unsettled):
            detail, questions = how_to_answer(error.question), [asdict(error.question)]
            errors = [{"row": None, "field": error.question.setting, "message": error.question.text}]
    elif isinstance(error, SuspiciousOperation):
        status, detail = 400, "The request has too many parts."
    else:
        logger.error("An API call failed.", exc_info=error)
        status, detail = 500, "FinAudit failed. The cause is in the server's log."
        if cause := outage(error):
            status, detail, headers["Retry-After"] = 503, f"{cause} Try again soon.", "10"
    title = HTTPStatus(status).phrase
    body = {"type": "about:blank", "title": title, "status": status, "detail": detail}
    body |= {"errors": errors, "questions": questions}
    return JsonResponse(body, status=status, content_type=CONTENT_TYPE, headers=headers)


def _by_field(detail: Any, path: tuple[Any, ...] = ()) -> Iterator[dict[str, Any]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _by_field(inner, path if name == "non_field_errors" else (*path, name))
    elif isinstance(detail, list):
        for place, inner in enumerate(detail):
            yield from _by_field(inner, path if isinstance(inner, str) else (*path, place))
    else:
        row = next((part + 1 for part in path if isinstance(part, int)), None)
        field = ".".join(part for part in path if isinstance(part, str))
        yield {"row": row, "field": field or None, "message": str(detail)}
