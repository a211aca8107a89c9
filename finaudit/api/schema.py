"""The declared operations as Django routes, and as the OpenAPI document that describes them."""

import inspect
import re
from functools import cache
from typing import Any

import orjson
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import URLPattern, path, resolve
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers as s
from rest_framework.exceptions import NotFound

from finaudit.api.endpoint import JSON, MULTIPART, Endpoint
from finaudit.api.operations import Operation
from finaudit.api.problems import CONTENT_TYPE, problem_for
from finaudit.api.shapes import Problem

_REFUSALS = {
    400: "The request cannot be read.",
    401: "The token is missing, unknown, expired or revoked.",
    403: "The role or the token does not allow this.",
    404: "There is no such thing, or the token cannot see it.",
    409: "It does not fit the present state.",
    422: "A value cannot be used.",
    429: "Too many calls. See Retry-After.",
}
_BODY_REFUSALS = {413: "The body is too large.", 415: "The body is of another media type."}
_TYPE_LIMITS = [("maximum", 2**63 - 1), ("maximum", 2**31 - 1)]
_KEY = OpenApiParameter(
    "Idempotency-Key", str, "header", description="Any unique text. It makes a retry safe."
)


def url_for(route: str, operations: dict[str, Operation]) -> URLPattern:
    """The route "cases/{case}/notes/" takes `case_id`, and is named "case-notes"."""
    methods = {method: _method(operation, "{" in route) for method, operation in operations.items()}
    view: Any = type("Route", (Endpoint,), methods)
    name = "-".join(re.findall(r"[a-z]+", re.sub(r"[\w-]+/\{", "", route))) or "caller"
    return path(re.sub(r"\{(\w+)\}", r"<int:\1_id>", route), view.as_view(), name=name)


def _method(operation: Operation, has_role: bool) -> Any:
    def method(self: Endpoint, request: Any, **ids: int) -> Any:
        return self.serve(operation, request, ids)

    handler, returns, body = operation.handler, operation.returns, operation.body
    responses: dict[Any, Any] = (
        {(200, returns): OpenApiTypes.BINARY} if isinstance(returns, str) else {operation.status: returns}
    )
    for status, meaning in (_REFUSALS | (_BODY_REFUSALS if body else {})).items():
        responses[status, CONTENT_TYPE] = OpenApiResponse(Problem, meaning)
    needs = f"\n\nLeast role: {operation.role.label.lower()}." if has_role else ""
    return extend_schema(
        operation_id=handler.__name__,
        summary=handler.__name__.replace("_", " ").capitalize(),
        description=((inspect.getdoc(handler) or "") + needs).strip(),
        tags=[handler.__module__.rpartition(".")[2].replace("_", "-")],
        parameters=[operation.query] * bool(operation.query._declared_fields) + [_KEY] * operation.writes,
        request=body and {MULTIPART if operation.has_field(s.FileField) else JSON: body},
        responses=responses,
    )(method)


@cache
def document() -> bytes:
    from drf_spectacular.generators import SchemaGenerator

    return orjson.dumps(_without_type_limits(SchemaGenerator().get_schema(public=True)), default=str)


def _without_type_limits(part: Any) -> Any:
    """Tools take a `maximum` for an example, and would show every count as 9223372036854776000."""
    if isinstance(part, list):
        return list(map(_without_type_limits, part))
    if isinstance(part, dict):
        return {
            key: _without_type_limits(each) for key, each in part.items() if (key, each) not in _TYPE_LIMITS
        }
    return part


@login_not_required
@require_safe
def openapi(request: HttpRequest) -> HttpResponse:
    return HttpResponse(document(), JSON)


@login_not_required
@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html")


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest, rest: str) -> HttpResponseBase:
    """A route that only lacks its last slash is served, since clients drop a body on a redirect."""
    if (meant := resolve(f"{request.path_info}/")).func is not no_such_route:
        return meant.func(request, **meant.kwargs)
    return problem_for(NotFound("There is no such route. See /api/v1/docs/."))
