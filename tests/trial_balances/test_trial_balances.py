import csv
from decimal import Decimal

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.api.calling import Caller
from tests.portfolios.loading import load_frame, run_imports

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


def test_an_unbalanced_one_waits_until_it_is_allowed(api, path):
    trial = api.post(path, {"entity_key": "Acme", "rows": BOOKS[:3], "period_end": "2025-12-31"}, 201)
    assert (trial["unbalanced"], trial["job"]) == (
        ["On 2025-12-31, debits are 900.10 and credits 1,100.10."],
        None,
    )
    api.post(f"trial-balances/{trial['id']}/import/", status=422)
    assert api.post(f"trial-balances/{trial['id']}/import/", {"allow_unbalanced": True})["job"]


def test_the_page_imports_into_the_portfolios_own_columns_and_unit(api, client_for, auditor, portfolio):
    load_frame(
        portfolio, auditor, pd.DataFrame({"company": ["Acme"], "year": 2024, "turnover": 0.8}), unit=1e3
    )
    client, file = (
        client_for(auditor),
        SimpleUploadedFile("tb.csv", pd.DataFrame(BOOKS).to_csv(index=False).encode()),
    )
    form = {"entity_key": "Acme", "file": file, "period_end": "2025-12-31"}
    page = client.post(reverse("trial_balances:list", args=[portfolio.pk]), form).url
    assert "1 account has a balance and no item" in client.get(page).text
    client.post(page, {"item-3": "inventory", "import": ""})
    run_imports()
    values = api.all(f"portfolios/{portfolio.pk}/observations/", period_end="2025-12-31")[0]["values"]
    assert (values["turnover"], values["Inventory"]) == (pytest.approx(1.0001), 0.2)


def test_a_companys_name_does_not_add_it_a_second_time(client_for, auditor, portfolio):
    figures = pd.DataFrame({"id": ["C1"], "name": "Acme Ltd", "year": 2024, "turnover": 0.8})
    load_frame(portfolio, auditor, figures, key="id", name="name")
    for typed, key in (("ACME LTD", "C1"), ("Bolt", "Bolt")):
        file = SimpleUploadedFile("tb.csv", pd.DataFrame(BOOKS).to_csv(index=False).encode())
        form = {"entity_key": typed, "file": file, "period_end": "2025-12-31"}
        page = client_for(auditor).post(
            reverse("trial_balances:list", args=[portfolio.pk]), form, follow=True
        )
        assert page.context["trial"].entity_key == key
        assert ("new to this portfolio" in page.text) == (key == "Bolt")
