"""The sample client goes from its files to a sealed file, in Chromium."""

import zipfile

from django.urls import reverse
from playwright.sync_api import expect

from finaudit.audits.models import ClientAudit
from finaudit.portfolios.models import Role
from finaudit.portfolios.services import set_member
from finaudit.trail.verification import faults
from tests.cases import steps

ERRORS = {
    "J07462": "No goods were despatched.",
    "J07463": "Running costs.",
    "J07464": "The debts are still doubtful.",
}


def press(page, name):
    """Click a button or link that loads another page."""
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(
            page.get_by_role("link", name=name, exact=True)
        ).first.click()


def test_three_errors_of_536_400_turn_the_profit_into_115_826_73(
    page_for, shared_data, manager, auditor, run_jobs
):
    reviewer = page_for(manager)
    reviewer.goto("/")
    press(reviewer, "New client audit")
    reviewer.get_by_label("Client").fill("Sample Ltd")
    reviewer.get_by_label("Year end").fill("2025-12-31")
    reviewer.set_input_files("[name=trial_balance]", shared_data / "client/trial_balance.xlsx")
    reviewer.set_input_files("[name=journal]", shared_data / "client/journal.csv.gz")
    press(reviewer, "Start the audit")
    audit = ClientAudit.objects.get()
    reviewer.get_by_label("Item of 2999 Suspense").select_option("other_current_assets")
    press(reviewer, "Check again")
    for _ in ("trial balance", "journal"):
        run_jobs()
        reviewer.goto(reverse("audits:next", args=[audit.pk]))
        press(reviewer, "Confirm and import")
    run_jobs()
    reviewer.goto(reverse("audits:materiality", args=[audit.pk]))
    reviewer.get_by_label("Percentage of the benchmark").fill("5")
    reviewer.get_by_label("Rationale").fill("The owners read the profit.")
    press(reviewer, "Save materiality")
    run_jobs()
    set_member(user=manager, portfolio=audit.engagement.portfolio, member=auditor, role=Role.AUDITOR)

    page = page_for(auditor)
    page.goto(reverse("audits:areas", args=[audit.pk]))
    for box in page.locator("tbody .pick input").all()[3:]:
        box.uncheck()
    press(page, "Open the selected cases")
    audit.refresh_from_db()
    for entry, note in ERRORS.items():
        page.goto(reverse("ledger:lines", args=[audit.ledger_id], query={"find": entry}))
        page.locator("tbody th a").first.click()
        page.get_by_label("What you found").fill(note)
        press(page, "Mark as exception")
        press(page, "Record as a misstatement")
    summary, profit = (
        reverse("audits:summary", args=[audit.pk]),
        page.locator("tr", has_text="Profit before tax"),
    )
    page.goto(summary)
    expect(page.get_by_text("Uncorrected misstatements reach materiality")).to_be_visible()
    expect(profit.locator("td")).to_contain_text(
        ["652,226.73", "–", "652,226.73", "−536,400.00", "115,826.73"]
    )

    for case in audit.engagement.cases.all():
        page.goto(case.get_absolute_url())
        if case.misstatements.exists():
            press(page, "Edit misstatement 1")
            page.get_by_label("Management has corrected it").check()
            press(page, "Save")
        if not case.risks.exists():
            press(page, "Assess the risks")
            page.get_by_label("Presentation", exact=True).select_option("Low")
            press(page, "Save")
        steps.prepare(case, auditor)
        page.reload()
        press(page, "Submit for review")
        reviewer.goto(case.get_absolute_url())
        reviewer.keyboard.press("a")
        press(reviewer, "Sign and approve")
    reviewer.goto(reverse("cases:seal", args=[audit.pk]))
    reviewer.get_by_label("I understand").check()
    press(reviewer, "Seal")
    press(reviewer, "Sealed archive (ZIP)")
    run_jobs()
    reviewer.reload()
    with reviewer.expect_download() as download:
        reviewer.get_by_role("link", name="Download").click()

    page.goto(summary)
    expect(profit.locator("td")).to_contain_text(["652,226.73", "−536,400.00", "115,826.73"])
    paper = steps.text_of(zipfile.ZipFile(download.value.path()).read("summary-of-misstatements.pdf"))
    assert "Found, in all 536,400.00" in paper and all(note in paper for note in ERRORS.values())
    assert "Profit before tax 652,226.73 −536,400.00 115,826.73" in paper
    assert list(faults()) == []
