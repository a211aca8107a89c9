"""The pages of the API's lists, each with a signed cursor to the next."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from django.core import signing
from django.db.models import Q, QuerySet
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from finaudit.api.shapes import Shape, gives
from finaudit.errors import Conflict
from finaudit.web.keyset import Keyset, Seekable

PAGE_SIZE, LARGEST_PAGE = 100, 1000


@dataclass(frozen=True)
class Listing:
    """Rows to page through.

    Attributes:
        convert: Turns one page of them into what is shown, in a fixed number of queries.
        edition: Where a list is replaced whole, as a ranking is, the id of the one that is being read.
        whole: Another way to read it, for a list that may change faster than its pages are read.
    """

    rows: QuerySet[Any] | Seekable
    order: str | tuple[str, ...] = "pk"
    convert: Callable[[list[Any]], list[Any]] = list
    edition: int | None = None
    whole: str = ""

    def narrowed(self, condition: Q) -> "Listing":
        assert isinstance(self.rows, QuerySet)
        return replace(self, rows=self.rows.filter(condition))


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
    last, salt = None, f"keyset {request.path}"
    if cursor:
        try:
            last, edition = signing.Signer(salt=salt).unsign_object(cursor)
        except signing.BadSignature:
            raise s.ValidationError({"cursor": ["That is not a cursor of this list."]}) from None
        if edition != listing.edition:
            instead = f", or read it all at one moment from {listing.whole}" * bool(listing.whole)
            raise Conflict(f"This list changed while you read it. Begin again without a cursor{instead}.")
    keyset = Keyset(listing.rows, [listing.order] if isinstance(listing.order, str) else listing.order)
    (found, more), following, address = keyset.read(last, size), None, None
    if more:
        following = signing.Signer(salt=salt).sign_object([keyset.place_of(found[-1]), listing.edition])
        address = replace_query_param(request.build_absolute_uri(), "cursor", following)
    return {"results": listing.convert(found), "next": address, "next_cursor": following}
