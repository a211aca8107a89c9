import io
from dataclasses import replace
from decimal import Decimal

import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from finaudit.ledger.lines.answers import GROUPS, Found, Groups
from finaudit.ledger.lines.query import Query
from finaudit.ledger.listing import Filters, Findings, FlaggedEntries
from finaudit.ledger.models import Sample, Verdict
from finaudit.ledger.services import entries, ledgers
from tests.ledger.conftest import import_ledger

BOOKS = """Entry,Date,Source,Account,Account name,Party,Description,Posted by,Amount
1,2025-01-31,SI,1100,Debtors,Müller AG,Sale,ann,120.00
1,2025-01-31,SI,4000,Sales,Müller AG,Sale,ann,-100.00
1,2025-01-31,SI,2200,VAT,,Sale,ann,-20.00
2,2025-02-01,PI,6000,Rent,A*B; Co,100% {lines} ' $1,bob,50.00
2,2025-02-01,PI,2100,Creditors,AxB,Rent,bob,-50.00
3,2025-02-28,GL,1100,,MULLER AG,=Straße,Bob,7.50
3,2025-02-28,GL,4100,Other sales,,=Straße,Bob,-7.50
"""


@pytest.fixture
def books(entity, auditor, no_training):
    return import_ledger(auditor, entity, ContentFile(BOOKS.encode(), "books.csv"))


def test_each_filter_finds_its_lines(books):
    for asked, rows in [
        ({"account": "4*"}, [3, 8]),
        ({"account": "110"}, []),
        ({"account": "debtors; 6000 Rent"}, [2, 5, 7]),
        ({"party": "müller ag"}, [2, 3, 7]),
        ({"party": '"A*B; Co"'}, [5]),
        ({"party": "(blank)"}, [4, 8]),
        ({"party": "A.B;[;\\"}, []),
        ({"poster": "BOB", "source": "gl", "side": "credits"}, [8]),
        ({"other_side": "1100*"}, [3, 4, 8]),
        ({"date_from": "2025-02-01", "date_to": "2025-02-27"}, [5, 6]),
        ({"amount_from": "7.501", "amount_to": "50"}, [4, 5, 6]),
        ({"find": "STRASSE"}, [7, 8]),
        ({"find": "% {lines} ' $1"}, [5]),
        ({"digits": "1"}, [2]),
    ]:
        assert [line.row for line in Found(books.run, Query(**asked))] == rows, asked


def test_a_line_has_its_accounts_name_and_the_other_side(books):
    assert [(line.account_title, line.other_side) for line in Found(books.run, Query(account="1100"))] == [
        ("1100 Debtors", "4000 Sales and others"),
        ("1100 Debtors", "4100 Other sales"),
    ]


def test_groups_add_up_and_each_leads_to_its_own_lines(books):
    everything = Found(books.run)
    for by in GROUPS:
        groups = list(Groups(everything, by))
        assert sum(each.debits for each in groups) == Decimal("177.50")
        for each in groups:
            total = Found(books.run, Query(**each.narrowing)).total
            assert (total.lines, total.net) == (each.lines, each.net), (by, each)
    assert [(each.key, each.lines) for each in Groups(everything, "poster")] == [("ann", 3), ("Bob", 4)]


def test_the_page_sorts_totals_exports_and_names_a_wrong_filter(books, viewer, client_for):
    def get(**asked):
        return client_for(viewer).get(reverse("ledger:lines", args=[books.pk]), asked)

    assert [line.row for line in get(sort="-amount").context["page"]] == [2, 3, 5, 6, 4, 7, 8]
    assert "Feb 2025" in get(group="month").text
    assert "Leave out the sign" in get(amount_from="-5").text
    assert "No line matches" in get(account="9").text
    lines = pd.read_csv(io.BytesIO(get(account="4*", format="csv").getvalue()))
    assert lines[["Amount", "Description"]].to_numpy().tolist() == [[-100, "Sale"], [-7.5, "'=Straße"]]
    totals = pd.read_excel(io.BytesIO(get(group="account", format="xlsx").getvalue()), engine="openpyxl")
    assert totals.iloc[0].tolist() == [1100, "Debtors", 2, 127.5, 0, 127.5]


def test_the_page_says_when_most_lines_are_one_amount(entity, auditor, no_training, client_for):
    amounts = "\n".join(["Amount", *["50.00"] * 8, "50.10", "502", "5000", "61"])
    ledger = import_ledger(auditor, entity, ContentFile(amounts.encode(), "p.csv"))
    page = client_for(auditor).get(reverse("ledger:lines", args=[ledger.pk]), {"digits": 50})
    assert "8 of these 11 lines are exactly 50.00" in page.text


def test_a_sample_is_drawn_from_the_lines_that_were_found(books, auditor, client_for, run_jobs):
    plan = {"name": "Sales", "side": "both", "method": "random", "confidence": 95, "tolerable": 5}
    client_for(auditor).post(reverse("ledger:sample-lines", args=[books.pk]) + "?account=4*", plan)
    run_jobs()
    sample = Sample.objects.get()
    assert sorted(item.key for item in sample.items.all()) == ["3", "8"]
    assert sample.population == "All non-zero lines of books.csv: account 4*."


def test_a_finding_is_marked_whole_but_an_entry_keeps_its_own_mark(ledger, auditor, client_for, run_jobs):
    url, client = reverse("ledger:entries", args=[ledger.pk]), client_for(auditor)
    findings = Findings(FlaggedEntries(ledger, Filters())).after(0, 1000)
    assert sum(each.entries for each in findings) == ledger.run.summary.flagged
    finding = next(each for each in findings if each.entries > 2)
    own = client.get(url, {"finding": finding.rank}).context["page"].rows
    assert finding.total == sum(abs(line.value) for line in own)

    def post(version, action="explained"):
        data = {
            "finding": f"{finding.rank}:{version}",
            "run": ledger.run_id,
            "action": action,
            "note": "Seen",
        }
        return client.post(url, data, follow=True).text

    entries.mark_entries(
        user=auditor, ledger=ledger, seen={own[0].entry_row: 0}, verdict=Verdict.EXCEPTION, note="Wrong"
    )
    assert "was marked meanwhile" in post(0)
    assert "1 entry keeps its own mark" in post(1)
    assert dict(ledger.marks.values_list("entry_row", "verdict")) == {
        line.entry_row: "exception" if line is own[0] else "explained" for line in own
    }
    ledgers.run_tests(user=auditor, ledger=ledger)
    run_jobs()
    assert "was tested again meanwhile" in post(len(own))


def test_a_row_with_both_accounts_has_its_contra_account_as_the_other_side(entity, auditor, no_training):
    text = "Date,Konto,Gegenkonto,Description,Amount\n2025-03-03,6000,1200,Rent,9\n2025-03-04,6000,,Tea,2"
    ledger = import_ledger(auditor, entity, ContentFile(text.encode(), "rows.csv"))
    assert [(line.account, line.other_side) for line in Found(ledger.run)] == [("6000", "1200"), ("6000", "")]


def test_a_buckets_file_is_fetched_once(books, settings):
    content, key = books.run.lines_file.read(), books.run.lines_file.name
    books.run.lines_file.close()
    settings.STORAGES = settings.STORAGES | {
        "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    }
    default_storage.save(key, ContentFile(content))
    assert len(Found(books.run)) == 7
    default_storage.delete(key)
    assert len(Found(books.run, Query(account="4*"))) == 2


def test_the_stored_totals_serve_only_where_they_are_of_every_line(books):
    run, summed = books.run, Found(books.run, Query(side="both")).total
    assert Found(run).total == summed
    assert [line.row for line in Found(run)[2:5]] == [4, 5, 6]
    # An audit file's opening balances are lines, but in no control total.
    run.summary = replace(run.summary, totals=replace(run.summary.totals, lines=5, debits="1.00"))
    assert Found(run).total == summed


def test_a_finding_holds_a_paid_bill_once_and_its_payment_alone_in_full(entity, auditor, no_training):
    rows = ["Entry,Date,Vendor,Account,Memo,Amount"]
    for n in range(1, 6):
        for memo, debit, credit in (("Bill", "Fees", "Creditors"), ("Paid", "Creditors", "Bank")):
            start = f"{memo}{n},2025-0{n}-{(7, 12, 18, 24, 28)[n - 1]:02},Kite"
            rows += [f"{start},{debit},{memo},99{n}0", f"{start},{credit},{memo},-99{n}0"]
    ledger = import_ledger(auditor, entity, ContentFile("\n".join(rows).encode(), "j.csv"))
    for filters, count in ((Filters(), 10), (Filters(find="Paid"), 5)):
        (finding,) = Findings(FlaggedEntries(ledger, filters))[0:9]
        assert (finding.entries, finding.total) == (count, 49650)


def test_a_finding_shows_the_line_that_its_title_is_about(entity, auditor, no_training):
    text = "Entry,Source,Date,Account,Amount\n1,GL,2025-06-04,Debtors,61.20\n1,GL,2025-06-04,Sales,-61.20\n"
    text += "2,SI,2025-12-01,Debtors,7\n2,SI,2025-12-01,Sales,-7"
    ledger = import_ledger(auditor, entity, ContentFile(text.encode(), "j.csv"))
    first = Findings(FlaggedEntries(ledger, Filters()))[0:1][0]
    assert (first.title, first.lead.account) == ("Manual entry, Sales", "Sales")
