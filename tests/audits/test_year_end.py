"""Materiality, lead schedules, the seal and the next year."""

import io
import zipfile
from decimal import Decimal as D

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from finaudit.audits.exports import lead_workbook, working_paper
from finaudit.audits.models import ClientAudit
from finaudit.audits.schedules import Schedules
from finaudit.audits.services.balances import take_balances
from finaudit.audits.services.explanations import explain
from finaudit.audits.services.materiality import set_materiality
from finaudit.audits.services.rolling import roll_forward
from finaudit.cases.archive import write_archive
from finaudit.cases.services.engagements import seal_engagement
from finaudit.cases.services.misstatements import Line, add_misstatement
from finaudit.cases.services.opening import open_case
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.ledger.models import Ledger
from finaudit.ledger.sample_forms import SampleForm
from finaudit.trail.verification import faults
from finaudit.trial_balances.statements import as_observations
from scoring.running.progress import unheard
from tests.audits.books import BOOKS, audit_of, moved, trial_of
from tests.cases import steps


@pytest.fixture
def audit(manager, portfolio):
    return audit_of(manager, portfolio)


def fresh(audit):
    return ClientAudit.objects.get(pk=audit.pk)


def materiality(user, audit, **given):
    usual = {"benchmark": "pretax_income", "percentage": D(5), "rationale": "Steady profits."}
    return set_materiality(user=user, audit=audit, **usual | given)


def corrected(user, audit):
    """A sale of 40,000 is taken out, and an error of 7 stays."""
    case = open_case(user=user, engagement=audit.engagement, entity=audit.entity, area="revenue")
    for amount, done in ((40_000, True), (7, False)):
        lines = [Line("4000", D(amount)), Line("1100", -D(amount))]
        add_misstatement(user=user, case=case, description="Too early", lines=lines, corrected=done)
    return case


def test_materiality_is_derived_kept_and_used(audit, manager, portfolio):
    first = materiality(manager, audit)
    assert (first.overall, first.performance, first.trivial) == (10_000, 7_500, 500)
    second = materiality(manager, audit, benchmark="expenses", percentage=D("1.5"), replaces=first.pk)
    audit = fresh(audit)
    assert (second.benchmark_amount, audit.engagement.materiality) == (1_800_000, 27_000)
    assert (audit.ranked_against, audit.materialities.count()) == (27_000, 2)
    ledger = Ledger(engagement=audit.engagement)
    assert D(ledger.settings_in_force["materiality"]) == 27_000
    assert SampleForm(manager, portfolio, ledger)["tolerable_amount"].initial == 20_250
    with pytest.raises(Conflict, match="Someone else"):
        materiality(manager, audit, replaces=first.pk)
    with pytest.raises(UserError, match="rests on a benchmark"):
        steps.configure(audit.engagement, manager, materiality=D(1))


@pytest.mark.parametrize(
    ("given", "sentence"),
    [
        ({}, r"Profit before tax is negative \(-99,999.90\)"),
        ({"benchmark": "revenue", "percentage": D(0)}, "above 0"),
        ({"benchmark": "revenue", "performance_percentage": D(100)}, "under 100%"),
        ({"benchmark": "revenue", "rationale": " "}, "Rationale"),
        ({"benchmark": "luck"}, "Benchmark"),
    ],
)
def test_bad_materiality_gets_a_sentence(manager, portfolio, given, sentence):
    audit = audit_of(manager, portfolio, moved(a6200="300000", a1000="-300000"))
    with pytest.raises(UserError, match=sentence):
        materiality(manager, audit, **given)
    assert fresh(audit).engagement.materiality is None


def test_the_summary_says_when_corrections_have_shrunk_the_benchmark(audit, manager, auditor, client_for):
    materiality(manager, audit)
    client, url = client_for(auditor), reverse("audits:summary", args=[audit.pk])
    assert "ISA 450.10" not in client.get(url).text
    corrected(auditor, audit)
    assert "5% of profit before tax is only 8,000" in client.get(url).text
    materiality(manager, audit, benchmark="revenue", percentage=D(1))
    assert "ISA 450.10" not in client.get(url).text


def test_the_reviewer_of_an_area_is_not_asked_what_became_of_the_client(audit, auditor, manager, client_for):
    case = steps.submit(corrected(auditor, audit), auditor)
    page = client_for(manager).get(case.get_absolute_url()).text
    assert "Extent of your review" in page and 'name="outcome"' not in page


def test_the_schedules_hold_only_corrections_and_tie(audit, auditor):
    corrected(auditor, audit)
    schedules = Schedules(audit)
    lines = {line.label: (line.prior, line.adjustment, line.final) for line, _ in schedules.statements}
    assert lines["Receivables"] == (200_000, -40_000, 410_000)
    assert lines["Result before tax"] == (-150_000, 40_000, D("-160000.10"))
    assert lines["Total assets"][2] == -lines["Total liabilities"][2] - lines["Total equity"][2]
    labels = list(lines)
    above = labels[labels.index("Total liabilities") + 1 : labels.index("Total equity")]
    assert tuple(map(sum, zip(*(lines[label] for label in above), strict=True))) == lines["Total equity"]
    # With no investing or financing, operating cash flow is the change in cash.
    assert schedules.cash_flow == D("-49999.90")


def test_the_entity_gets_a_cash_flow_that_says_it_is_derived(audit):
    observations = as_observations(audit.balances.trial, {})
    assert observations.dataset.columns["Operating cash flow (derived)"].dropna().tolist() == [-49999.90]


def test_the_workbooks_totals_are_formulas_and_its_names_are_text(manager, auditor, portfolio):
    audit = audit_of(manager, portfolio, BOOKS | {"=1+1": ("Other debtors", "receivables", "0", "0")})
    corrected(auditor, audit)
    content = lead_workbook(audit)
    book, values = (openpyxl.load_workbook(io.BytesIO(content), data_only=only) for only in (False, True))
    lead = book["Lead schedules"]
    assert [lead[at].value for at in ("B5", "G5", "G7")] == ["1100 Trade debtors", "=D5+F5", "=SUM(G5:G6)"]
    assert (lead["B6"].value, lead["B6"].data_type) == ("=1+1 Other debtors", "s")
    assert (book["Statements"]["G3"].value, values["Statements"]["G3"].value) == (
        "='Lead schedules'!G7",
        410_000,
    )


def test_an_explanation_is_marked_once_the_movement_changes(audit, auditor, viewer, manager, portfolio):
    account = audit.accounts.get(number="1100")
    assert not explain(
        user=auditor, account=account, explanation="A big order", version=0
    ).moved_since_explained
    with pytest.raises(Conflict):
        explain(user=manager, account=account, explanation="Mine", version=0)
    with pytest.raises(NotPermitted):
        explain(user=viewer, account=account, explanation="Mine", version=1)
    take_balances(user=auditor, audit=audit, trial=trial_of(manager, portfolio, moved(a1100="5", a4000="-5")))
    assert audit.accounts.get(number="1100").moved_since_explained
    assert "movement was then 250,000.00" in steps.text_of(working_paper(fresh(audit)))


def test_the_seal_covers_the_accounts_and_the_archive_holds_them(audit, manager):
    materiality(manager, audit)
    engagement = seal_engagement(user=manager, engagement=audit.engagement)
    with pytest.raises(Conflict, match="sealed"):
        materiality(manager, audit)
    write_archive(engagement, file := io.BytesIO(), unheard)
    assert "Steady profits." in steps.text_of(zipfile.ZipFile(file).read("accounts/working-paper.pdf"))
    assert list(faults()) == []
    audit.accounts.filter(number="1100").update(balance=D(1))
    assert list(faults())


def test_next_year_has_the_team_procedures_and_final_balances_and_no_results(
    audit, auditor, manager, portfolio
):
    steps.configure(audit.engagement, manager, team_only=True, team=[auditor])
    materiality(manager, audit)
    explain(user=auditor, account=audit.accounts.get(number="1100"), explanation="A big order", version=0)
    case = steps.approve(steps.submit(corrected(auditor, audit), auditor), manager)
    seal_engagement(user=manager, engagement=audit.engagement)

    following = roll_forward(user=manager, audit=audit)
    engagement = following.engagement
    assert (engagement.name, set(engagement.team.all())) == ("FY2026 audit", {auditor, manager})
    assert (engagement.materiality, following.materiality) == (None, None)
    (new,) = engagement.cases.all()
    assert (new.area, new.conclusion, new.approved_by, new.misstatements.count()) == ("revenue", "", None, 0)
    assert {(p.text, "") for p in case.procedures.all()} <= {(p.text, p.result) for p in new.procedures.all()}

    # The client's comparative still has the sale.
    unadjusted = {n: (name, area, now, now) for n, (name, area, _, now) in BOOKS.items()}
    trial = trial_of(manager, portfolio, unadjusted, ["2025-12-31", "2026-12-31"])
    debtors = take_balances(user=manager, audit=following, trial=trial).accounts.get(number="1100")
    assert (debtors.prior_balance, debtors.stated_prior, debtors.explanation) == (410_000, 450_000, "")
    assert "comparative differs by 40,000" in debtors.reasons[0][1]
    assert list(faults()) == []
    with pytest.raises(Conflict, match="already"):
        roll_forward(user=manager, audit=audit)


def test_pages_ask_no_more_with_many_accounts(audit, manager, portfolio, client_for):
    client, account = client_for(manager), audit.accounts.get(number="6200")
    urls = [
        reverse(f"audits:{name}", args=[audit.pk])
        for name in ("accounts", "schedules", "materiality", "books")
    ]
    urls += [reverse("audits:schedule", args=[audit.pk, account.area]), account.get_absolute_url()]

    def queries():
        with CaptureQueriesContext(connection) as asked:
            assert {client.get(url).status_code for url in urls} == {200}
        return len(asked)

    queries()
    few = queries()
    many = BOOKS | {f"7{n:03}": (f"Cost {n}", "operating_expenses", "0", "0") for n in range(120)}
    take_balances(user=manager, audit=audit, trial=trial_of(manager, portfolio, many))
    assert queries() == few


def test_a_portfolio_of_one_opens_on_its_accounts_without_what_needs_many(
    audit, manager, portfolio, client_for
):
    page = client_for(manager).get(portfolio.get_absolute_url(), follow=True)
    assert page.redirect_chain[-1][0] == audit.get_absolute_url()
    for name in ("risk:ranking", "peers:overview", "risk:model"):
        assert f'"{reverse(name, args=[portfolio.pk])}"' not in page.text
