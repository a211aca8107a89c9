"""Cursor paging along one unique, indexed field: any page costs the same, and no row comes twice."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Protocol

from django.core import signing
from django.db.models import Q, QuerySet
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from finaudit.api.shapes import Shape, gives
from finaudit.errors import Conflict

PAGE_SIZE, LARGEST_PAGE = 100, 1000


class Pageable(Protocol):
    """Rows that are not in the database."""

    def after(self, last: Any, count: int, /) -> list[Any]: ...


@dataclass(frozen=True)
class Listing:
    """Rows to page through.

    Attributes:
        convert: Turns one page of them into what is shown, in a fixed number of queries.
        edition: Where a list is replaced whole, as a ranking is, the id of the one that is being read.
    """

    rows: QuerySet[Any] | Pageable
    order: str = "pk"
    convert: Callable[[list[Any]], list[Any]] = list
    edition: int | None = None

    def narrowed(self, condition: Q) -> "Listing":
        assert isinstance(self.rows, QuerySet)
        return replace(self, rows=self.rows.filter(condition))

    def after(self, last: Any, count: int) -> list[Any]:
        if not isinstance(self.rows, QuerySet):
            return self.rows.after(last, count)
        rows = self.rows if last is None else self.rows.filter(**{f"{self.order}__gt": last})
        return list(rows.order_by(self.order)[:count])


def page_fields() -> dict[str, s.Field]:
    return {
        "cursor": s.CharField(required=False, help_text="The `next_cursor` of the page before."),
        "page_size": s.IntegerField(min_value=1, max_value=LARGEST_PAGE, default=PAGE_SIZE),
    }


@cache
def page_shape(item: Shape) -> Shape:
    return gives(
        f"{item.__name__}Page",
        results=item(many=True),
        next=s.CharField(allow_null=True, help_text="The address of the next page."),
        next_cursor=s.CharField(allow_null=True),
    )


def page_of(request: Request, listing: Listing, cursor: str | None, size: int) -> dict[str, Any]:
    last, salt = None, request.path
    if cursor:
        try:
            last, edition = signing.Signer(salt=salt).unsign_object(cursor)
        except signing.BadSignature:
            raise s.ValidationError({"cursor": ["That is not a cursor of this list."]}) from None
        if edition != listing.edition:
            raise Conflict("This list was replaced while you were reading it. Begin again without a cursor.")
    found, following, address = listing.after(last, size + 1), None, None
    if len(found) > size:
        place = [getattr(found[size - 1], listing.order), listing.edition]
        following = signing.Signer(salt=salt).sign_object(place)
        address = replace_query_param(request.build_absolute_uri(), "cursor", following)
    return {"results": listing.convert(found[:size]), "next": address, "next_cursor": following}
