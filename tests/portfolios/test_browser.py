from playwright.sync_api import expect

from finaudit.demo.companies import generate_companies


def test_from_a_new_portfolio_to_a_corrected_figure(page_for, auditor, tmp_path):
    file = tmp_path / "clients.csv"
    generate_companies(companies=12, years=3).table.to_csv(file, index=False)
    page = page_for(auditor)
    page.goto("/portfolios/new/")
    page.get_by_label("Name").fill("Manufacturing clients")
    page.get_by_role("button", name="Create the portfolio").click()

    page.locator("input[type=file]").set_input_files(file)
    page.get_by_label("Role of Inventory", exact=True).select_option("left_out")
    expect(page.get_by_label("Line item of Inventory", exact=True)).to_be_hidden()
    page.get_by_label("Line item of Cash", exact=True).focus()
    expect(page.get_by_label("Line item of Cash", exact=True)).to_have_value("cash")
    expect(page.get_by_label("Line item of Cash", exact=True)).to_contain_text("Total assets")
    page.get_by_role("button", name="Check again").first.click()
    page.get_by_role("button", name="Confirm and import").first.click()
    expect(page.get_by_role("link", name="See the ranking")).to_be_visible()

    page.get_by_role("link", name="Data", exact=True).click()
    page.get_by_role("link", name="12 entities").click()
    page.get_by_role("link", name="Figures of").first.click()
    expect(page.get_by_role("rowheader", name="Inventory", exact=True)).to_have_count(0)
    page.get_by_role("row", name="Total assets").get_by_role("link").last.click()
    page.get_by_label("Correct value").fill("1,234,567")
    page.get_by_label("Reason").fill("Signed accounts")
    page.get_by_role("button", name="Save the correction").click()
    expect(page.get_by_role("row", name="Corrected: Signed accounts")).to_contain_text("1,234,567")
