"""Pages of a list. `ui/pager.html` draws either kind."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import orjson
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from finaudit.errors import UserError
from finaudit.web.keyset import Keyset

T = TypeVar("T")

PAGE_SIZE = 50
PAGE_PARAMETERS = ("page", "after", "before")


@dataclass(frozen=True)
class Page(Generic[T]):
    """The rows to show, and the query strings of the neighbouring pages (blank where there is none)."""

    rows: list[T]
    first: str
    previous: str
    next: str
    last: str
    summary: str = ""

    def __iter__(self) -> Iterator[T]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def query_with(request: HttpRequest, **changes: Any) -> str:
    """The request's query string without its page, and with these changes. None removes a parameter."""
    query = request.GET.copy()
    for name, value in (dict.fromkeys(PAGE_PARAMETERS) | changes).items():
        query.pop(name, None)
        if value is not None:
            query[name] = str(value)
    return f"?{query.urlencode()}"


def numbered_page(request: HttpRequest, rows: Sequence[T] | QuerySet[Any], size: int = PAGE_SIZE) -> Page[T]:
    """For lists of up to some thousands, in any order. It counts the list and skips to the page."""
    page = Paginator(rows, size).get_page(request.GET.get("page"))
    back, on = page.has_previous(), page.has_next()
    return Page(
        list(page),
        first=query_with(request) if back else "",
        previous=query_with(request, page=page.number - 1) if back else "",
        next=query_with(request, page=page.number + 1) if on else "",
        last=query_with(request, page=page.paginator.num_pages) if on else "",
        summary=f"{page.start_index():,}–{page.end_index():,} of {page.paginator.count:,}",
    )


def keyset_page(request: HttpRequest, rows: QuerySet[Any], size: int = PAGE_SIZE) -> Page[Any]:
    """For lists of any length, ordered as a `Keyset` needs: one query, at the same cost on every page."""
    keyset = Keyset(rows, [str(name) for name in rows.query.order_by])
    backwards = "before" in request.GET
    cursor = request.GET.get("before" if backwards else "after", "")
    try:
        found, more = keyset.read(_values(cursor) if cursor else None, size, backwards=backwards)
    except (ValueError, TypeError, OverflowError, ValidationError):
        raise UserError("The address names a page that does not exist.") from None
    back, on = (more, bool(cursor)) if backwards else (bool(cursor), more)

    def place(row: Any) -> str:
        return json.dumps(keyset.place_of(row), separators=(",", ":"))

    return Page(
        found,
        first=query_with(request) if back else "",
        previous=query_with(request, before=place(found[0])) if back and found else "",
        next=query_with(request, after=place(found[-1])) if on and found else "",
        last=query_with(request, before="") if on else "",
    )


def _values(cursor: str) -> Any:
    """PostgreSQL's driver fails on a null character."""
    values = orjson.loads(cursor)
    if any("\0" in str(value) for value in values):
        raise ValueError
    return values
