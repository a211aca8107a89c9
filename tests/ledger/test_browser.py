from playwright.sync_api import expect

from finaudit.cases.models import Case
from finaudit.ledger.models import Sample
from finaudit.ledger.services.results import Showed, record_items
from tests.ledger.conftest import journal_file


def test_from_a_journal_to_a_marked_entry_and_a_projected_sample(
    page_for, entity, no_training, auditor, run_jobs
):
    case = Case.objects.create(engagement=entity.portfolio.engagements.get(), entity=entity, number=1)
    page = page_for(auditor)

    def press(name, role="button"):
        page.get_by_role(role, name=name).first.click()
        page.wait_for_load_state()

    page.goto(f"/entities/{entity.pk}/ledgers/")
    press("Import a ledger", "link")
    content = journal_file().read().replace(b"Posted by", b"Who")
    with page.expect_navigation():
        page.set_input_files("[name=file]", {"name": "j.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_label("Poster").select_option("Who")
    press("Check again")
    press("Confirm and import")
    press("See the results", "link")
    expect(page.get_by_text("Debits equal credits.")).to_be_visible()

    press("Unusual poster", "link")
    page.locator("tbody .pick input").first.check()
    press("Mark as exception")
    expect(page.get_by_text("Note: this cannot be left blank.")).to_be_visible()
    page.get_by_label("Note on the selected").fill("No despatch note")
    press("Mark as exception")
    page.locator("tbody tr", has_text="Exception").get_by_role("link").click()
    press("Entry", "link")
    press("Attach to case 1")
    expect(page.get_by_text("Attached 1 entry")).to_be_visible()
    assert case.evidence.count() == 1

    press("Digits", "link")
    page.locator(".chart[data-drawn] .bars .point").first.click(force=True)
    expect(page.get_by_role("heading", name="Amounts that begin with 1")).to_be_visible()

    press("Sample these lines", "link")
    page.get_by_label("Name").fill("Occurrence")
    page.get_by_label("Method").select_option("Random")
    press("Work out the size")
    expect(page.get_by_text("The planned size is 59.")).to_be_visible()
    press("Draw the sample")
    page.wait_for_url("**/jobs/**")
    run_jobs()
    page.get_by_label("Audited of item 3", exact=True).fill("0")
    page.get_by_label("Result of item 1", exact=True).get_by_label("Correct").check()
    press("Save what they showed")
    expect(page.get_by_text("Saved 2 items. 57 are not examined.")).to_be_visible()
    sample = Sample.objects.get()
    rest = {item.number: Showed(False, 0) for item in sample.items.filter(audited=None)}
    record_items(user=auditor, sample=sample, showed=rest)
    page.reload()
    expect(page.get_by_text("the error is at most 7.79% of the items")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Working paper").click()
    assert download.value.suggested_filename == "occurrence.pdf"
