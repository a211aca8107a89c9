"""What happens on every call: the token, the row, the role, the limits, the input, and then the answer."""

import hashlib
import re
from typing import Any

import orjson
from django.core.files import File
from django.http import HttpResponse, HttpResponseBase
from django.urls import reverse
from rest_framework import serializers as s
from rest_framework.exceptions import ParseError, UnsupportedMediaType
from rest_framework.parsers import MultiPartParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from finaudit.api import idempotency, scope
from finaudit.api.operations import Call, Operation
from finaudit.api.outline import check_outline
from finaudit.api.problems import TooLarge, problem_for
from finaudit.api.shapes import Records, Shape
from finaudit.api.tokens.authentication import BearerAuthentication
from finaudit.errors import NotPermitted
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Role
from finaudit.readers.limits import MAX_UPLOAD_BYTES
from finaudit.storage import sha256_of

MB = 1024**2
LARGEST_BODY, LARGEST_BATCH = MB, 64 * MB
JSON, MULTIPART = "application/json", "multipart/form-data"
_NULL_CHARACTER = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


class Endpoint(APIView):
    """One route. `schema.view_for` gives it a method for each of its operations."""

    authentication_classes = [BearerAuthentication]
    permission_classes = []
    parser_classes = [MultiPartParser]
    renderer_classes = [JSONRenderer]
    metadata_class = None

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # each operation has one form

    def handle_exception(self, error: Exception) -> Any:
        return problem_for(error)

    def serve(self, operation: Operation, request: Any, ids: dict[str, int]) -> HttpResponseBase:
        call, rows = Call(request, request.auth), []
        for name, pk in ids.items():
            row, call.portfolio = scope.find(call.token, name.removesuffix("_id"), pk)
            rows.append(row)
            if operation.role > Role.VIEWER:
                require_role(call.user, call.portfolio, operation.role, archived_too=operation.archived_too)
        if operation.writes and not call.token.can_write:
            raise NotPermitted("This token is read-only.")
        call.query = _checked(operation.query, request.query_params.dict(), call)
        if isinstance(operation.returns, str):
            return operation.handler(call, *rows)
        given, raw = _read(operation, request) if operation.body else ({}, b"")

        def act() -> idempotency.Answer:
            if operation.body:
                call.data = _checked(operation.body, given, call)
            result, shape = operation.handler(call, *rows), operation.returns
            shown = shape(result).data if isinstance(shape, type) else None
            return operation.status, b"" if shown is None else orjson.dumps(shown)

        if operation.writes and (key := request.headers.get("Idempotency-Key")):
            fingerprint = _fingerprint(call, given, raw)
            (status, body), repeated = idempotency.once(
                call.user, key, fingerprint, act, operation.is_slow, lambda: getattr(call, "portfolio", None)
            )
        else:
            (status, body), repeated = act(), False
        response = HttpResponse(body, JSON, status)
        if repeated:
            response["Idempotent-Replayed"] = "true"
        if status == 202:
            response["Location"] = reverse("api:v1:job", args=[orjson.loads(body)["id"]])
        return response


def _checked(shape: Shape, given: Any, call: Call) -> dict[str, Any]:
    serializer = shape(data=given, context={"call": call})
    try:
        serializer.is_valid(raise_exception=True)
    except OverflowError:
        raise s.ValidationError("A number or a time is out of range.") from None
    return dict(serializer.validated_data)


def _read(operation: Operation, request: Request) -> tuple[Any, bytes]:
    """The body's fields and, if it is JSON, its bytes."""
    files = operation.has_field(s.FileField)
    limit = MAX_UPLOAD_BYTES if files else LARGEST_BATCH if operation.has_field(Records) else LARGEST_BODY
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > limit:
        raise TooLarge(f"This call takes at most {limit // MB:,} MB.")
    if request.stream is None:
        return {}, b""
    if not request.content_type.lower().startswith(wanted := MULTIPART if files else JSON):
        raise UnsupportedMediaType(request.content_type, f"Send the body as {wanted}.")
    if files:
        return request.data.dict(), b""  # type: ignore[union-attr]
    raw = request.stream.read()
    if b"\\u0000" in raw and _NULL_CHARACTER.search(raw):
        raise ParseError("The body holds a null character.")
    if len(raw) > LARGEST_BODY:
        check_outline(raw, operation.most_rows)
    try:
        given = orjson.loads(raw.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise ParseError(f"The body is not JSON: {error}") from None
    return _wrapped(given, [*operation.body._declared_fields] if operation.body else []), raw


def _wrapped(given: Any, fields: list[str]) -> Any:
    """`rows` may come as a bare list or, where nothing else is taken, as one bare row."""
    if fields == ["rows"] and isinstance(given, dict) and given and "rows" not in given:
        given = [given]
    return {"rows": given} if "rows" in fields and isinstance(given, list) else given


def _fingerprint(call: Call, given: Any, raw: bytes) -> str:
    """A form's own bytes differ each time that it is sent, so its parts are hashed instead.

    The token counts, since another of the same user may not be allowed to see the first answer.
    """
    if not raw:
        parts = {name: sha256_of(part) if isinstance(part, File) else part for name, part in given.items()}
        raw = orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)
    digest = hashlib.sha256(
        f"{call.token.pk} {call.request.method} {call.request.get_full_path()}\n".encode()
    )
    digest.update(raw)
    return digest.hexdigest()
