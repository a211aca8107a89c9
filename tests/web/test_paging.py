import pytest

from finaudit.errors import UserError
from finaudit.portfolios.models import Portfolio
from finaudit.web.paging import keyset_page


def test_keyset_pages_cover_tied_rows_forwards_and_backwards(db, rf):
    Portfolio.objects.bulk_create(Portfolio(name="abc"[number % 3]) for number in range(11))
    rows = Portfolio.objects.order_by("-name", "pk")

    def pages(query, way):
        while query:
            page = keyset_page(rf.get(f"/{query}"), rows, size=4)
            yield page.rows
            query = getattr(page, way)

    assert [row for page in pages("?", "next") for row in page] == list(rows)
    assert [row for page in pages("?before=", "previous") for row in page[::-1]] == list(rows)[::-1]


@pytest.mark.parametrize(
    "cursor", ["x", "7", '["a"]', '["a",null]', '["\\u0000",1]', pytest.param("[" * 5000, id="deep")]
)
def test_a_spoilt_cursor_gets_a_sentence(db, rf, cursor):
    with pytest.raises(UserError, match="does not exist"):
        keyset_page(rf.get("/", {"after": cursor}), Portfolio.objects.order_by("-name", "pk"))
