from datetime import date
from decimal import Decimal

from django.core.files.base import ContentFile
from playwright.sync_api import expect

from finaudit.audits.services.starting import add_books, start_audit
from finaudit.cases.models import Misstatement
from finaudit.ledger.misstatements import misstate_sample
from finaudit.ledger.models import Sample
from finaudit.ledger.services.results import Showed, record_items
from finaudit.readers.names import fold


def test_the_sample_clients_lists_from_upload_to_misstatements(page_for, manager, shared_data, run_jobs):
    folder = shared_data / "client"
    audit = start_audit(user=manager, name="Client", year_end=date(2025, 12, 31))
    trial, journal = (
        ContentFile((folder / n).read_bytes(), n) for n in ("trial_balance.xlsx", "journal.csv.gz")
    )
    items = {
        fold(label): "other_current_assets" for label in ("1400 Director's loan account", "2999 Suspense")
    }
    audit.engagement.portfolio.account_mappings.create(entity_key="Client", items=items)
    add_books(user=manager, audit=audit, trial_balance=trial, journal=journal, confirm=True)
    run_jobs()
    assert audit.accounts.count() == 30
    page = page_for(manager)

    def press(name, role="button"):
        page.get_by_role(role, name=name).first.click()
        page.wait_for_load_state()

    def examine(name):
        page.goto(f"/entities/{audit.entity_id}/parties/")
        press("Import a list", "link")
        with page.expect_navigation():
            page.set_input_files("[name=file]", folder / name)
        press("Confirm and import")
        press("See the results", "link")

    examine("vendors.csv")
    assert set(page.locator("tbody th .small").all_inner_texts()[:4]) == {"V005", "V012", "V080", "V081"}
    page.locator("tbody tr", has_text="V080").first.get_by_role("link").click()
    page.get_by_label("What you found").fill("No contract")
    press("Mark as exception")
    press("Record a misstatement", "link")
    for label, text in {"Amount": "9000", "debit": "1400", "credit": "4000"}.items():
        page.get_by_label(label).fill(text)
    press("Save")
    assert "No contract" in Misstatement.objects.get().description

    examine("aged_receivables.xlsx")
    press("See the ageing", "link")
    expect(page.get_by_text("12,400.10 short of 1100")).to_be_visible()
    press("Draw a sample", "link")
    page.get_by_label("Name").fill("Confirmations")
    press("Draw the sample")
    run_jobs()
    sample = Sample.objects.get()
    showed = {item.number: Showed(False, 0) for item in sample.items.all()}
    record_items(user=manager, sample=sample, showed=showed | {1: Showed(True, 0, Decimal(0))})
    debit, credit = misstate_sample(user=manager, sample=sample).lines.order_by("-amount")
    assert (debit.area, credit.area) == ("revenue", "receivables")
