import datetime
import io
import zipfile
from decimal import Decimal

import pytest
from django.urls import reverse

from finaudit.audits.models import ClientAudit
from finaudit.audits.services.areas import open_areas
from finaudit.audits.services.balances import take_balances
from finaudit.audits.services.rolling import roll_forward
from finaudit.audits.summary.effects import Summary
from finaudit.cases.archive import write_archive
from finaudit.cases.services.engagements import seal_engagement
from finaudit.cases.services.misstatements import Line, add_misstatement
from finaudit.trail.verification import faults
from tests.api.calling import Caller
from tests.audits.books import audit_of, moved, trial_of
from tests.cases import steps


@pytest.fixture
def audit(manager, auditor, portfolio):
    """A false sale of 50,000.10 that is corrected, and repairs of 20,000 in plant that are not."""
    audit = audit_of(manager, portfolio)
    steps.configure(audit.engagement, manager, materiality=16_000)
    (case,) = open_areas(user=auditor, audit=audit, areas=["revenue"])
    for debit, credit, amount, done in (("4000", "1100", "50000.10", True), ("6200", "1500", 20_000, False)):
        lines = [Line(debit, Decimal(amount)), Line(credit, -Decimal(amount))]
        add_misstatement(user=auditor, case=case, description=f"Wrong {debit}", lines=lines, corrected=done)
    steps.approve(steps.submit(case, auditor), manager)
    return audit


def summary_of(audit, *readers):
    return Summary(ClientAudit.objects.get(pk=audit.pk), readers)


def test_the_effect_on_profit_net_assets_and_each_area(audit, auditor):
    summary = summary_of(audit)
    assert {
        e.label: [str(e.stated), e.adjusted, e.if_all_corrected, e.share]
        for e in summary.headlines + summary.areas
    } == {
        "Profit before tax": ["200000.10", 150_000, 130_000, 1.25],
        "Net assets": ["1050000.10", 1_000_000, 980_000, 1.25],
        "Receivables": ["450000.00", Decimal("399999.90"), Decimal("399999.90"), 0],
        "Property, plant and equipment": ["500000.00", 500_000, 480_000, 1.25],
        "Revenue": ["2000000.10", 1_950_000, 1_950_000, 0],
        "Operating expenses": ["400000.00", 400_000, 420_000, 1.25],
    }
    assert summary.all_accounts.if_all_corrected == 0
    api = Caller(auditor)
    assert api.get(f"engagements/{audit.pk}/summary/")["headlines"][0]["adjusted"] == "150000.00"
    assert api.get(f"engagements/{audit.pk}/areas/")["results"][1]["cases"][0]["state"] == "closed"


def test_a_later_trial_balance_shows_what_moved_and_no_correction_counts_twice(
    audit, auditor, portfolio, client_for
):
    later = moved(a4000="50000.10", a1100="-50000.10", a1000="7", a2000="-7")
    take_balances(user=auditor, audit=audit, trial=trial_of(auditor, portfolio, later))
    client, url = client_for(auditor), reverse("audits:summary", args=[audit.pk])
    (signed,) = summary_of(audit).moved
    assert [(each.account, str(each.unexplained)) for each in signed.movements] == [
        ("4000 Sales", "50000.10")
    ]
    assert "counts twice" in client.get(url).text
    assert "earlier balances" in client.get(signed.case.get_absolute_url()).text
    client.post(
        reverse("audits:booked", args=[audit.pk, signed.case.misstatements.first().pk]), {"booked": ""}
    )
    summary = summary_of(audit)
    assert (summary.headlines[0].adjusted, summary.moved[0].is_explained) == (150_000, True)
    assert "counts twice" not in client.get(url).text and not list(faults())


def test_last_years_items_stand_beside_them_for_those_who_may_see_them(
    audit, auditor, manager, portfolio, client_for
):
    following = roll_forward(user=manager, audit=audit, year_end=datetime.date(2026, 12, 31))
    take_balances(user=manager, audit=following, trial=trial_of(manager, portfolio, ends=["2026-12-31"]))
    client, url = client_for(auditor), reverse("audits:summary", args=[following.pk])
    profit = summary_of(following, auditor).headlines[0]
    assert (profit.last_year, profit.uncorrected) == (-20_000, 0)
    assert "Wrong 6200" in client.get(url).text
    steps.configure(audit.engagement, manager, team_only=True)
    hidden = client.get(url).text
    assert "Wrong 6200" not in hidden and "20,000" not in hidden and "closed to its own team" in hidden
    assert summary_of(following, manager).last_year and not summary_of(following, manager, auditor).last_year


def test_three_areas_are_always_proposed_and_the_seal_names_those_that_lack_a_case(
    audit, manager, client_for
):
    client, url = client_for(manager), reverse("audits:areas", args=[audit.pk])
    assert client.get(url).context["picked"][:3] == ["management_override", "going_concern", "cash"]
    assert "Select at least one" in client.post(url, {"due_date": "2027-01-31"}).text
    client.post(url, {"areas": ["going_concern", "cash"], "assignee": manager.pk})
    assert audit.engagement.cases.filter(assignee=manager).count() == 2
    assert ">management override</a>" in client.get(reverse("cases:seal", args=[audit.pk])).text


def test_the_sealed_archive_holds_the_summary_and_the_adjusted_trial_balance(audit, manager):
    write_archive(
        seal_engagement(user=manager, engagement=audit.engagement), file := io.BytesIO(), lambda *_: 0
    )
    archive = zipfile.ZipFile(file)
    paper = steps.text_of(archive.read("summary-of-misstatements.pdf"))
    assert "Profit before tax 200,000.10 −50,000.10 150,000.00 −20,000.00 130,000.00 125%" in paper
    assert (
        "Trade debtors,Receivables,450000.00,-50000.10,399999.90"
        in archive.read("adjusted-trial-balance.csv").decode()
    )
