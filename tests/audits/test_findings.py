"""From a marked entry or a sample to a misstatement."""

from decimal import Decimal

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.cases.misstatements import sum_misstatements
from finaudit.cases.models import Misstatement
from finaudit.cases.services.opening import open_case
from finaudit.errors import UserError
from finaudit.ledger.misstatements import misstate_entry, misstate_sample
from finaudit.ledger.services.entries import mark_entries
from finaudit.ledger.services.results import Showed, record_items
from finaudit.ledger.services.samples import sample_lines
from tests.api.calling import Caller
from tests.audits.books import audit_of
from tests.cases import steps
from tests.ledger.conftest import import_ledger

SALES = "".join(
    f"J{n},2025-06-02,1100,Trade debtors,{100 + n}.50,\nJ{n},2025-06-02,4000,Sales,,{100 + n}.50\n"
    for n in range(200)
)


def journal_of(user, entity):
    file = ContentFile(f"Entry,Date,Account,Account name,Debit,Credit\n{SALES}".encode(), "journal.csv")
    return import_ledger(user, entity, file)


@pytest.fixture
def ledger(manager, auditor, portfolio):
    return journal_of(auditor, audit_of(manager, portfolio).entity)


def lines_of(misstatement):
    return [(line.account, line.amount) for line in misstatement.lines.all()]


def test_an_exception_is_mentioned_until_it_is_dealt_with(ledger, auditor, manager, client_for):
    engagement, client = ledger.engagement, client_for(auditor)
    with pytest.raises(UserError, match="Mark the entry"):
        misstate_entry(user=auditor, ledger=ledger, entry_row=2)
    mark_entries(user=auditor, ledger=ledger, seen={2: 0, 4: 0}, verdict="exception", note="No goods")
    assert "leaves out 2 exceptions or projections" in sum_misstatements(engagement).verdict
    url = reverse("ledger:misstate-entry", args=[ledger.pk, 2])
    assert url in client.get(reverse("ledger:entry", args=[ledger.pk, 3])).text
    client.post(url)
    assert "already a misstatement" in client.post(url, follow=True).text
    made = Misstatement.objects.get()
    assert lines_of(made) == [("4000 Sales", Decimal("100.5")), ("1100 Trade debtors", Decimal("-100.5"))]
    assert (made.case.area, made.description) == ("revenue", "Entry J0: No goods")

    case = open_case(user=auditor, engagement=engagement, entity=ledger.entity, area="management_override")
    attach, entry = {"action": "attach", "entry": "4:1"}, reverse("ledger:entry", args=[ledger.pk, 4])
    assert "Choose the case" in client.post(entry, attach).text
    client.post(entry, attach | {"case": case.pk})
    assert [each.url for each in sum_misstatements(engagement).loose_ends] == [entry]
    steps.approve(steps.submit(case, auditor), manager)
    assert sum_misstatements(engagement).loose_ends == []


def test_without_accounts_an_entry_gives_a_lone_amount(portfolio, auditor):
    ledger = journal_of(auditor, portfolio.entities.create(key="Acme"))
    mark_entries(user=auditor, ledger=ledger, seen={2: 0}, verdict="exception", note="No goods")
    made = Caller(auditor).post(f"ledgers/{ledger.pk}/misstatements/", {"entry_row": 2}, 201)
    assert (made["amount"], made["lines"]) == ("100.50", [])


def test_a_projection_becomes_a_misstatement_and_is_watched_afterwards(ledger, auditor, run_jobs, client_for):
    sample_lines(
        user=auditor, ledger=ledger, name="Debtors", plan=Plan(SamplingMethod.RANDOM, 7, tolerable=0.1)
    )
    run_jobs()
    sample = ledger.samples.get()
    first, *others = sample.items.all()

    def record(showed):
        record_items(user=auditor, sample=sample, showed=showed)
        return [each.text for each in sum_misstatements(ledger.engagement).loose_ends]

    assert record({1: Showed(True, 0, first.book_value - 30)}) == ["The sample Debtors has 1 misstated item."]
    with pytest.raises(UserError, match="Examine every item"):
        misstate_sample(user=auditor, sample=sample)
    projected = round(Decimal(30 * 200) / (len(others) + 1), 2)
    assert f"projects {projected:,}" in record({item.number: Showed(False, 0) for item in others})[0]
    client = client_for(auditor)
    client.post(reverse("ledger:misstate-sample", args=[sample.pk]))
    made = Misstatement.objects.get(kind="projected")
    assert lines_of(made) == [("4000 Sales", projected), ("1100 Trade debtors", -projected)]
    assert "This is a misstatement of" in client.get(sample.get_absolute_url()).text
    assert record({}) == []
    assert "has changed since" in record({1: Showed(False, 1)})[0]
