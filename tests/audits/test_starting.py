"""From the client's files to ranked accounts, through the imports."""

import datetime
from decimal import Decimal as D

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from finaudit.audits.models import ClientAudit
from finaudit.audits.services.journals import begin_from_nil
from finaudit.audits.services.starting import add_books, open_imports, start_audit
from finaudit.cases.services.engagements import seal_engagement
from finaudit.demo import client as demo_client
from finaudit.demo.runner import Demo
from finaudit.jobs.models import Job
from finaudit.jobs.runner import claim, run
from finaudit.ledger.services.ledgers import discard_ledger
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from finaudit.portfolios.models import Portfolio
from tests.api.calling import Caller
from tests.audits.books import YEAR_END
from tests.audits.test_command import NAMES, OPENING, journal, trading

BALANCES = "Account,2025-12-31,2024-12-31\nBank,1340,500\nShare capital,-100,-100\nSales,-1240,-400\n"


def settle():
    """Run the imports and what the accounts do after them, and no training."""
    while True:
        others = Job.objects.active().exclude(kind__regex=r"^(portfolios|audits)\.")
        others.update(state=Job.State.CANCELLED)
        if not Job.objects.active().exists():
            return
        run(claim(), in_worker=False)


@pytest.fixture
def audit(manager):
    return start_audit(user=manager, name="Client Ltd", year_end=YEAR_END)


def send(user, audit, **files):
    named = {kind: ContentFile(text.encode(), f"{kind}.csv") for kind, text in files.items()}
    add_books(user=user, audit=audit, confirm=True, **named)
    settle()
    return ClientAudit.objects.get(pk=audit.pk)


def held(audit):
    return {a.number or a.name: (a.prior_balance, a.balance) for a in audit.accounts.all()}


def test_a_journal_with_opening_entries_is_enough(audit, manager):
    audit = send(manager, audit, journal=journal(("2025-01-01", *OPENING[1:]), *trading(2025)))
    assert audit.balances.derived
    assert held(audit) == {
        "1000": (500, 1340),
        "3000": (-100, -100),
        "3100": (-400, -400),
        "4000": (None, -1200),
        "6100": (None, 360),
    }
    assert audit.accounts.get(number="4000").postings["months"] == ["-100.00"] * 12


def test_an_account_that_is_mapped_as_income_is_closed_each_year(audit, manager):
    text = journal(OPENING, *trading(2024), *trading(2025)).replace(NAMES[6100], "Zzz")
    audit = send(manager, audit, journal=text)
    (waiting,) = open_imports(audit)
    about = waiting.about | {"items": {"6100 Zzz": "operating_expenses"}}
    confirm_import(user=manager, upload=waiting, reviewed=None, about=about)
    settle()
    assert (held(audit)["6100"], held(audit)["3100"]) == ((360, 360), (-400, -1240))


def test_a_journal_without_opening_entries_gives_no_balances_until_the_user_says_so(
    audit, manager, client_for
):
    audit = send(manager, audit, journal=journal(*trading(2025)))
    assert "has no opening entries" in client_for(manager).get(audit.get_absolute_url()).text
    begin_from_nil(user=manager, audit=audit)
    settle()
    assert held(audit)["1000"] == (None, 840)


def test_the_accounts_follow_the_journal_and_no_other_ledger(audit, manager):
    audit = send(manager, audit, trial_balance=BALANCES, journal=journal(*trading(2025)))
    first = audit.ledger
    assert not audit.balances.derived
    assert send(manager, audit, journal=journal(*trading(2026))).ledger == first
    assert send(manager, audit, journal=journal(*trading(2025)[:2])).ledger == first
    assert audit.accounts.get(name="Sales").postings
    discard_ledger(user=manager, ledger=first)
    assert audit.accounts.get(name="Sales").postings is None


def test_a_trial_balance_from_the_imports_tab_reaches_only_the_open_audit_of_its_year(audit, manager):
    def imported(text):
        file, about = ContentFile(text.encode(), "tb.csv"), {"entity_key": "Client Ltd"}
        portfolio = Portfolio.objects.get(pk=audit.engagement.portfolio_id)
        upload_file(
            user=manager, portfolio=portfolio, kind="trial_balance", file=file, about=about, confirm=True
        )
        settle()
        return held(audit)["Bank"][1]

    assert imported(BALANCES) == 1340
    assert imported(BALANCES.replace("2025", "2026").replace("2024", "2025")) == 1340
    seal_engagement(user=manager, engagement=audit.engagement)
    assert imported(BALANCES.replace("1340", "1440").replace("1240", "1340")) == 1340


def test_the_form_keeps_what_was_typed_and_makes_nothing_when_refused(manager, client_for):
    given = {"name": "Client Ltd", "year_end": "0025-12-31"}
    assert "Choose a trial balance" in client_for(manager).post(reverse("audits:start"), given).text
    file = SimpleUploadedFile("tb.csv", BALANCES.encode())
    page = client_for(manager).post(reverse("audits:start"), given | {"trial_balance": file}).text
    assert "25 cannot be meant" in page and "Client Ltd" in page
    assert not Portfolio.objects.filter(name="Client Ltd").exists()


def test_the_api_goes_from_nothing_to_next_year(manager):
    api = Caller(manager)
    made = api.post("client-audits/", {"name": "Client Ltd", "year_end": "2025-12-31"}, 201)
    at = f"engagements/{made['engagement']}/"
    api.post(
        f"{at}books/", {"trial_balance": SimpleUploadedFile("tb.csv", BALANCES.encode())}, 201, form=True
    )
    settle()
    chosen = {"benchmark": "revenue", "percentage": "2", "rationale": "Owner-managed."}
    assert api.post(f"{at}materiality/", chosen, 201)["overall"] == "25.00"
    accounts = api.all(f"{at}accounts/", page_size=2)
    assert [(each["rank"], each["change"]) for each in accounts] == [
        (1, "-840.00"),
        (2, "840.00"),
        (3, "0.00"),
    ]
    said = api.call("patch", f"client-accounts/{accounts[0]['id']}/", {"explanation": "Growth", "version": 0})
    assert said["version"] == 1
    assert api.get(f"{at}lead-schedules/")["statement"]["pretax_income"] == "1240.00"
    assert api.post(f"{at}roll-forward/", {}, 201)["year_end"] == str(datetime.date(2026, 12, 31))


def test_the_demos_client_shows_what_was_planted(auditor, manager):
    for step in (demo_client.seed, demo_client.seed_final_books, demo_client.seed_work):
        step(Demo(auditor, manager))
        settle()
    audit = ClientAudit.objects.get()
    assert {"1390", "1200", "6210"} <= set(
        audit.accounts.filter(rank__lte=5).values_list("number", flat=True)
    )
    assert set(audit.balances.changes.values_list("account__number", flat=True)) == {"1600", "6210"}
    assert audit.materiality.overall == D(audit.ranked_against)
