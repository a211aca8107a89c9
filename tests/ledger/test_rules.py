import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from finaudit.errors import NotPermitted, UserError
from finaudit.ledger.lines.answers import Found
from finaudit.ledger.lines.query import Query
from finaudit.ledger.listing import Filters, FlaggedEntries
from finaudit.ledger.models import Rule
from finaudit.ledger.services.rules import remove_rule, save_rule
from tests.ledger.conftest import import_ledger
from tests.ledger.test_lines import BOOKS


def books_of(user, entity):
    return import_ledger(user, entity, ContentFile(BOOKS.encode(), "books.csv"))


def test_a_rule_joins_the_tests_and_hits_what_its_query_finds(ledger, auditor, client_for, run_jobs):
    client, url = client_for(auditor), reverse("ledger:rules", args=[ledger.pk])
    client.post(f"{url}?other_side=1200*&amount_from=2,000", {"name": "Large sales"})
    assert "Not run yet" in client.get(url).text
    client.post(reverse("ledger:setup", args=[ledger.pk]), {"csrfmiddlewaretoken": ""})
    run_jobs()
    ledger.refresh_from_db()
    rule = Rule.objects.get()
    hit = FlaggedEntries(ledger, Filters(test=rule.key)).after(0, 1000)
    assert (
        {line.entry_row for line in hit}
        == {line.entry_row for line in Found(ledger.run, rule.query)}
        != set()
    )
    assert all("Rule “Large sales”" in line.tests for line in hit)
    client.post(url, {"remove": rule.pk})
    assert not Rule.objects.exists()


def test_only_the_firms_rules_reach_another_client(entity, auditor, manager, no_training):
    books = books_of(auditor, entity)
    save_rule(user=auditor, ledger=books, name="Müller", query=Query(party="Müller AG"))
    sales = Query(account="4*", source="GL")
    with pytest.raises(NotPermitted):
        save_rule(user=auditor, ledger=books, name="Manual sales", query=sales, for_firm=True)
    for name, query in [
        ("A", Query(party="M*")),
        ("A", Query(description="Sale")),
        ("A", Query(find="mull")),
        ("Sales by Bob", sales),
        (f"As at {entity.key}", sales),
    ]:
        with pytest.raises(UserError, match="Everyone sees"):
            save_rule(user=manager, ledger=books, name=name, query=query, for_firm=True)
    rule = save_rule(user=manager, ledger=books, name="Manual sales", query=sales, for_firm=True)
    other = books_of(auditor, entity.portfolio.entities.get(key="C01"))
    assert [(test.name, test.lines) for test in other.run.summary.tests if "rule" in test.key] == [
        ("Firm rule “Manual sales”", 1)
    ]
    with pytest.raises(NotPermitted):
        remove_rule(user=auditor, ledger=other, rule=rule)
