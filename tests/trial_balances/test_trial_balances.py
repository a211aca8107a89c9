import csv
from decimal import Decimal

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.api.calling import Caller
from tests.portfolios.loading import load_frame, run_imports, values_of
from tests.portfolios.pages import Pages

TOTALS = {
    "Cash": "Total for Bank Accounts",
    "Receivables": "Total for Accounts Receivable",
    "Current assets": "Total for Current Assets",
    "Property, plant and equipment": "Total for Fixed Assets",
    "Total assets": "Total for Assets",
    "Current liabilities": "Total for Current Liabilities",
    "Total liabilities": "Total for Liabilities",
    "Equity": "Total for Equity",
    "Net income": "Net Income",
}
BOOKS = [
    {"account": "Barclays", "type": "Bank", "debit": "900.10"},
    {"account": "Share capital", "credit": "100"},
    {"account": "Sales", "credit": "1000.10"},
    {"account": "Widgets", "debit": "200"},
]
LOAN = "Trial balance as at 31 December 2025\nAccount,Debit,Credit\nBank,500,\nMortgage,,500\n"


@pytest.fixture
def api(auditor):
    return Caller(auditor)


@pytest.fixture
def path(portfolio):
    return f"portfolios/{portfolio.pk}/trial-balances/"


@pytest.mark.parametrize("files", [["trial_balance"], ["trial_balance", "account_list"]])
def test_quickbooks_gives_the_totals_of_its_own_balance_sheet(api, path, portfolio, shared_data, files):
    folder = shared_data / "quickbooks"
    given = [SimpleUploadedFile(f"{name}.csv", (folder / f"{name}.csv").read_bytes()) for name in files]
    form = {"entity_key": "Sandbox", **dict(zip(["file", "account_list"], given, strict=False))}
    trial = api.post(f"{path}upload/", form, 201, form=True)
    assert (trial["unmapped"], trial["unbalanced"]) == ([], [])
    run_imports()
    stored = api.all(f"portfolios/{portfolio.pk}/observations/")
    sheet = {
        row[0]: row[1:] for row in csv.reader((folder / "balance_sheet.csv").read_text().splitlines()) if row
    }
    assert [row["period_months"] for row in stored] == [*range(1, 13)] * 3
    for item, line in TOTALS.items():
        printed = [float(cell.replace(",", "") or 0) for cell in sheet[line]]
        assert [row["values"][item] for row in stored] == printed, item


def test_an_unmapped_account_holds_the_import_and_its_mapping_is_saved(api, path, portfolio):
    body = {"entity_key": "Acme", "rows": BOOKS, "period_end": "2025-09-30"}
    assert "year end" in api.post(path, body, 422)["detail"]
    trial = api.post(path, body | {"year_end": 3}, 201)
    assert (trial["unmapped"], trial["job"]) == (["Widgets"], None)
    assert Decimal(trial["statements"][0]["unmapped"]) == 200
    action = f"trial-balances/{trial['id']}/import/"
    assert "Widgets" in api.post(action, status=422)["detail"]
    api.post(action, {"mapping": {"Widgets": "cost_of_sales"}})
    run_imports()
    later = api.post(path, {"entity_key": "Acme", "rows": BOOKS, "period_end": "2026-03-31"}, 201)
    assert later["accounts"][3]["basis"] == "saved"
    run_imports()
    stored = api.all(f"portfolios/{portfolio.pk}/observations/")
    assert [(r["period_months"], r["values"]["Net income"], r["values"]["Equity"]) for r in stored] == [
        (6, 800.1, 900.1),
        (12, 800.1, 900.1),
    ]


def test_a_long_one_is_shown_in_pages_under_the_totals_of_all(api, path, portfolio, auditor, client_for):
    rows = [{"account": f"Bank {n}", "debit": str(n + 1000)} for n in range(201)]
    body = {"entity_key": "Acme", "rows": rows, "period_end": "2025-12-31"}
    url = portfolio.trial_balances.get(pk=api.post(path, body, 201)["id"]).get_absolute_url()
    first, second = (client_for(auditor).get(url, {"page": page}).text for page in (1, 2))
    assert ["Bank 199<" in first, "Bank 200<" in first, "Bank 200<" in second] == [True, False, True]
    assert "221,100.00" in second


def test_an_unbalanced_one_waits_until_it_is_allowed(api, path):
    trial = api.post(path, {"entity_key": "Acme", "rows": BOOKS[:3], "period_end": "2025-12-31"}, 201)
    assert (trial["unbalanced"], trial["job"]) == (
        ["On 2025-12-31, debits are 900.10 and credits 1,100.10."],
        None,
    )
    api.post(f"trial-balances/{trial['id']}/import/", status=422)
    assert api.post(f"trial-balances/{trial['id']}/import/", {"allow_unbalanced": True})["job"]


@pytest.fixture
def pages(client_for, auditor, portfolio):
    return Pages(client_for(auditor), portfolio, "trial_balance")


def test_the_page_imports_into_the_portfolios_own_columns_and_unit(api, pages, auditor, portfolio):
    load_frame(
        portfolio, auditor, pd.DataFrame({"company": ["Acme"], "year": 2024, "turnover": 0.8}), unit=1e3
    )
    assert "names no date" in pages.upload(pd.DataFrame(BOOKS).to_csv(index=False), entity_key="Acme")
    assert "These have none" in pages.press("confirm", period_end="2025-12-31")
    assert "Confirm and import" in pages.press("confirm", **{"item-3": "inventory"})
    assert not portfolio.trial_balances.exists()
    assert "See the trial balance" in pages.press("confirm")
    values = api.all(f"portfolios/{portfolio.pk}/observations/", period_end="2025-12-31")[0]["values"]
    assert (values["turnover"], values["Inventory"]) == (pytest.approx(1.0001), 0.2)


def test_a_companys_name_does_not_add_it_a_second_time(pages, auditor, portfolio):
    figures = pd.DataFrame({"id": ["C1"], "name": "Acme Ltd", "year": 2024, "turnover": 0.8})
    load_frame(portfolio, auditor, figures, key="id", name="name")
    for typed, key in (("ACME LTD", "C1"), ("Bolt", "Bolt")):
        page = pages.upload(LOAN, entity_key=typed)
        assert portfolio.imports.latest("pk").about["entity_key"] == key
        assert ("new to this portfolio" in page) == (key == "Bolt")


def test_another_mapping_reaches_the_trial_balance_and_the_company_together(pages, portfolio):
    def debts():
        [statement] = portfolio.trial_balances.get().statements
        return statement.items["short_term_debt"], values_of(portfolio)[
            "Acme", "2025-12-31", "Short-term debt"
        ]

    pages.upload(LOAN, entity_key="Acme")
    pages.press("confirm")
    pages.client.post(portfolio.trial_balances.get().get_absolute_url())
    assert "Values that will be replaced" in pages.press("confirm", **{"item-1": "short_term_debt"})
    assert debts() == (0, 0)
    pages.press("confirm")
    assert debts() == (500, 500)
    assert portfolio.account_mappings.get().items["mortgage"] == "short_term_debt"


def test_a_remapping_by_api_that_is_refused_changes_nothing(api, path, portfolio):
    trial = api.post(path, {"entity_key": "Acme", "rows": BOOKS[:3], "period_end": "2025-12-31"}, 201)
    action = f"trial-balances/{trial['id']}/import/"
    api.post(action, {"allow_unbalanced": True})
    run_imports()
    before = api.get(f"trial-balances/{trial['id']}/")
    api.post(action, {"mapping": {"Barclays": "inventory"}}, 422)
    assert api.get(f"trial-balances/{trial['id']}/") == before


def test_a_question_is_a_refusal_that_answers_settle(api, path, portfolio):
    def send(status, **form):
        file = SimpleUploadedFile(
            "tb.csv", LOAN.replace("December", "September").replace("31", "30").encode()
        )
        return api.post(f"{path}upload/", {"entity_key": "Acme", "file": file, **form}, status, form=True)

    refusal = send(422)
    assert ["3", "March"] in refusal["questions"][0]["choices"]
    assert '"answers": {"year_end": VALUE}' in refusal["detail"]
    assert not portfolio.imports.exists()
    assert send(201, answers='{"year_end": 3}')["statements"][0]["months"] == 6


def test_an_error_in_the_account_list_names_it(pages):
    types = SimpleUploadedFile("types.csv", b"a,b\n1,2\n")
    assert "types.csv: The account list needs" in pages.upload(LOAN, entity_key="Acme", second_file=types)


@pytest.mark.parametrize("title", ["Trial balance y/e 31.3.25", "Trial balance, year ended 31 March 2025"])
def test_a_title_may_give_the_year_end(api, path, title):
    text = f'"{title}"\nAccount,Debit,Credit\nBank,5,\nSales,,5\n'
    file = SimpleUploadedFile("tb.csv", text.encode())
    trial = api.post(f"{path}upload/", {"entity_key": "Acme", "file": file}, 201, form=True)
    assert (trial["year_end"], trial["statements"][0]["months"]) == (3, 12)
