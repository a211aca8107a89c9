"""Declaring an operation: a plain function of the call and of the row that its route names.

A route such as "cases/{case}/notes/" names at most one row, by a kind in `scope.KINDS`. The function's
name is the operation's id in the schema, and its docstring the description.
"""

import operator
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from functools import reduce, wraps
from typing import Any

from django.db.models import Q, QuerySet
from rest_framework import serializers as s
from rest_framework.request import Request

from finaudit.accounts.models import User
from finaudit.api.models import Token
from finaudit.api.paging import Listing, page_fields, page_of, page_shape
from finaudit.api.scope import visible
from finaudit.api.shapes import Moment, Records, Shape, takes
from finaudit.portfolios.models import Portfolio, Role

Handler = Callable[..., Any]
Since = str | Callable[[Any, datetime], Q]


@dataclass
class Call:
    """`data` is the checked body, and `query` the checked query."""

    request: Request
    token: Token
    portfolio: Portfolio = field(init=False)
    data: dict[str, Any] = field(default_factory=dict)
    query: dict[str, Any] = field(default_factory=dict)

    @property
    def user(self) -> User:
        return self.token.user

    def visible(self, kind: str) -> QuerySet[Any]:
        """The rows of that kind within the token's reach, and within the route's portfolio if it has one."""
        return visible(self.token, kind, getattr(self, "portfolio", None))


@dataclass(frozen=True)
class Operation:
    """`returns` is a shape, the media type of a download, or None for no content."""

    handler: Handler
    returns: Shape | str | None
    body: Shape | None
    query: Shape
    role: Role
    status: int
    writes: bool
    archived_too: bool
    waits: bool

    def has_field(self, *kinds: type[s.Field]) -> bool:
        fields = self.body._declared_fields.values() if self.body else ()
        return any(isinstance(each, kinds) for each in fields)

    @property
    def most_rows(self) -> int:
        fields = self.body._declared_fields.values() if self.body else ()
        return sum(each.most for each in fields if isinstance(each, Records))

    @property
    def is_slow(self) -> bool:
        return self.waits or self.has_field(s.FileField, Records)


ROUTES: dict[str, dict[str, Operation]] = {}


def operation(
    line: str,
    returns: Shape | str | None = None,
    body: Shape | None = None,
    *,
    role: Role | None = None,
    status: int | None = None,
    writes: bool | None = None,
    archived_too: bool = False,
    waits: bool = False,
    query: dict[str, s.Field] | None = None,
) -> Callable[[Handler], Handler]:
    """`line` is method and route. By default a viewer may GET, and all else is an auditor's write.

    One that `waits` for a worker is never put inside a transaction.
    """
    method, _, route = line.lower().partition(" ")
    changes = method != "get" if writes is None else writes

    def declare(handler: Handler) -> Handler:
        ROUTES.setdefault(route, {})[method] = Operation(
            handler,
            returns,
            body,
            takes("Query", **query or {}),
            role or (Role.AUDITOR if changes else Role.VIEWER),
            status or (200 if returns else 204),
            changes,
            archived_too or not changes,
            waits,
        )
        return handler

    return declare


def listing(
    route: str, item: Shape, since: Since = "", within: Callable[[], Any] = nullcontext, /, **filters: s.Field
) -> Callable[[Handler], Handler]:
    """A paged list. The function returns a queryset or a `Listing`, and finds the filters in `call.query`.

    `since` gives the list `updated_since`: the names of its time fields, or a function of the portfolio
    and the moment. A page is read `within` that context.
    """
    query = filters | page_fields()
    if since:
        query["updated_since"] = Moment(required=False, help_text="Only what changed from then on.")

    def declare(handler: Handler) -> Handler:
        def page(call: Call, *row: Any) -> dict[str, Any]:
            cursor, size, moment = (call.query.pop(n, None) for n in ("cursor", "page_size", "updated_since"))
            found = handler(call, *row)
            if not isinstance(found, Listing):
                found = Listing(found)
            if moment and isinstance(since, str):
                changed = reduce(operator.or_, (Q(**{f"{name}__gte": moment}) for name in since.split()))
                found = found.narrowed(changed)
            elif moment and callable(since):
                found = found.narrowed(since(getattr(call, "portfolio", None), moment))
            return page_of(call.request, found, cursor, size)

        @wraps(handler)
        def paged(call: Call, *row: Any) -> dict[str, Any]:
            with within():
                return page(call, *row)

        return operation(f"GET {route}", page_shape(item), query=query)(paged)

    return declare
