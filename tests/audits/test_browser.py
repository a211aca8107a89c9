from playwright.sync_api import expect

from tests.audits.test_starting import settle


def test_the_sample_client_goes_from_its_files_to_an_explained_account(page_for, manager, shared_data):
    page = page_for(manager)

    def press(name, role="button"):
        page.get_by_role(role, name=name).first.click()
        page.wait_for_load_state()

    page.goto("/")
    press("New client audit", "link")
    page.get_by_label("Client").fill("Sample Ltd")
    page.get_by_label("Year end").fill("2025-12-31")
    page.get_by_label("Trial balance").set_input_files(shared_data / "client/trial_balance.xlsx")
    page.get_by_label("Journal").set_input_files(shared_data / "client/journal.csv.gz")
    press("Start the audit")
    page.locator("tr", has_text="2999 Suspense").get_by_role("combobox").select_option("other_current_assets")
    press("Check again")
    press("Confirm and import")
    expect(page.get_by_text("18,829").first).to_be_visible()
    press("Confirm and import")
    settle()
    expect(page.locator("tbody tr").first).to_contain_text("Director's loan")

    press("Materiality", "link")
    page.get_by_label("Percentage of the benchmark").fill("5")
    page.get_by_label("Rationale").fill("The owners and the bank read the profit.")
    press("Save materiality")
    expect(page.get_by_text("Materiality is 32,611, 5% of profit before tax.")).to_be_visible()

    press("Lead schedules", "link")
    expect(page.locator("tr", has_text="Result before tax")).to_contain_text("652,226.73")
    press("Operating expenses", "link")
    press("6200 Repairs and maintenance", "link")
    expect(page.locator("[data-drawn]")).to_be_visible()
    page.get_by_label("Why it moved").fill("48,200 was capitalised on the last day.")
    press("Save the explanation")
    expect(page.get_by_text("The explanation is saved.")).to_be_visible()
    press("See its lines", "link")
    expect(page.locator("tbody tr").first).to_contain_text("Repairs")
