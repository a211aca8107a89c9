import io

import openpyxl
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from finaudit.jobs.models import Job
from finaudit.jobs.services import cancel
from finaudit.portfolios.data.corrections import set_exclusion
from finaudit.portfolios.figures.importing import upload_rows
from finaudit.portfolios.imports import merging, uploads
from finaudit.portfolios.imports.remembered_mapping import propose_for
from finaudit.portfolios.models import Import
from finaudit.portfolios.services import create_portfolio
from finaudit.readers import limits
from finaudit.readers.table import Table
from tests.portfolios.loading import values_of
from tests.portfolios.pages import Pages

FIRST = "company,year,revenue,total assets\nA,2024,10.5,100\nB,2024,20.5,200\n"


@pytest.fixture
def pages(client_for, auditor, portfolio):
    return Pages(client_for(auditor), portfolio)


def test_a_first_file_needs_one_confirm_and_the_same_again_says_so(pages, portfolio):
    assert "See the ranking" in pages.load(FIRST)
    assert "imported this very file" in pages.upload(FIRST)
    assert "nothing changed" in pages.press("confirm")
    assert len(values_of(portfolio)) == 4
    assert portfolio.version == 1


@pytest.mark.parametrize("clear", [{}, {"clear_blanks": "on"}])
def test_a_corrected_file_is_shown_before_it_is_applied(pages, portfolio, clear):
    pages.load(FIRST)
    before = values_of(portfolio)
    review = pages.upload("company,year,revenue,total assets\nA,2024,11.25,100\nB,2024,,200\nC,2024,1,2\n")
    assert "11.25" in review
    assert "1 cell is blank in the file" in review
    assert values_of(portfolio) == before
    pages.press("confirm", **clear)
    after = values_of(portfolio)
    assert (after["A", "2024", "revenue"], after["B", "2024", "total assets"]) == (11.25, 200)
    assert after.get(("B", "2024", "revenue")) == (None if clear else 20.5)
    assert "was undone" in pages.press("undo")
    assert values_of(portfolio) == before


def test_a_review_is_shown_again_if_the_data_moved_on(pages, portfolio, auditor):
    pages.load(FIRST)
    pages.upload(FIRST.replace("10.5", "12"))
    set_exclusion(user=auditor, entity=portfolio.entities.get(key="B"), excluded=True, reason="Sold")
    assert "Nothing has changed yet" in pages.press("confirm")
    assert "See the ranking" in pages.press("confirm")


def test_corrected_roles_are_used_and_remembered(pages, portfolio):
    pages.load(FIRST, **{"role-2": "left_out", "unit": "1000.0", "currency": "eur"})
    pages.load(FIRST.replace("2024", "2025"))
    assert {column for _, _, column in values_of(portfolio)} == {"total assets"}
    assert (portfolio.observation_count, portfolio.unit, portfolio.currency) == (4, 1000, "EUR")


def test_a_file_that_states_another_unit_is_refused(pages):
    pages.load("Amounts in thousands\n" + FIRST)
    assert "amounts are in millions" in pages.load("Amounts in millions\n" + FIRST.replace("2024", "2025"))


def test_an_open_question_must_be_answered(pages, portfolio):
    assert "answer-decimal" in pages.load("company;year;revenue\nA;2024;1.234\nB;2024;2.500\n")
    assert "Confirm and import" in pages.press("confirm", **{"answer-decimal": ","})
    assert not portfolio.entities.exists()
    pages.press("confirm")
    assert values_of(portfolio)["A", "2024", "revenue"] == 1234


def test_roles_that_do_not_fit_keep_the_form(pages):
    assert "Only one column can be the key" in pages.load(FIRST, **{"role-2": "key"})


@pytest.mark.parametrize(
    "content", [b"", bytes(range(256)) * 4, FIRST.encode() * 10], ids=["empty", "binary", "large"]
)
def test_an_unusable_file_is_not_kept(pages, portfolio, monkeypatch, content):
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 500 if content.startswith(b"c") else 5000)
    assert "Nothing was stored" in pages.upload(content)
    folder = f"imports/{portfolio.pk}"
    assert not Import.objects.exclude(state="failed", file="").exists()
    assert not (default_storage.exists(folder) and default_storage.listdir(folder)[1])


def test_a_repeated_key_and_period_is_named_and_stores_nothing(pages, portfolio):
    page = pages.load(FIRST + "A,2024,1,2\n")
    assert "Nothing was imported" in page
    assert "4" in portfolio.imports.get().error
    assert not portfolio.entities.exists()


def test_a_cancelled_import_leaves_nothing_behind(pages, portfolio, auditor, monkeypatch):
    monkeypatch.setattr(merging, "BATCH_ROWS", 1)
    overlay = merging.overlay

    def cancelling(*args, **kwargs):
        cancel(user=auditor, job=Job.objects.get(kind="portfolios.import"))
        return overlay(*args, **kwargs)

    monkeypatch.setattr(merging, "overlay", cancelling)
    assert "cancelled" in pages.load(FIRST)
    assert (portfolio.entities.count(), portfolio.observations.count()) == (0, 0)


def test_another_sheet_can_be_chosen(pages, portfolio):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet, revenue in ((book.active, 1.5), (book.create_sheet("Final"), 2.5)):
        for row in (["company", "year", "revenue"], ["A", 2024, revenue], ["B", 2024, 9]):
            sheet.append(row)
    book.save(file)
    pages.upload(file.getvalue(), "book.xlsx")
    pages.press("confirm", **{"answer-sheets": "Final"})
    pages.press("confirm")
    assert values_of(portfolio)["A", "2024", "revenue"] == 2.5


def test_a_personal_characteristic_can_be_included_later(pages, portfolio):
    pages.load("customer,balance,sex\nA,10.5,F\nB,3,M\nC,4,F\n")
    assert (
        "personal characteristic" in pages.client.get(reverse("portfolios:columns", args=[portfolio.pk])).text
    )
    for step, data in (("include", {"column": "sex"}), ("confirm", {})):
        pages.press(step, **data)
    assert (values_of(portfolio)["A", "", "sex"], values_of(portfolio)["A", "", "balance"]) == ("F", 10.5)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("year_end", [12, 6])
def test_an_export_imports_again(pages, portfolio, auditor, load, frame, kind, year_end):
    frame["share"] = [1.234, 2.345, None, 0.125]
    load(frame, unit=1e3, currency="EUR", year_end=year_end)
    export = pages.client.get(reverse("portfolios:export", args=[portfolio.pk]), {"format": kind}).getvalue()
    assert "nothing changed" in pages.load(export, f"export.{kind}", **{"answer-decimal": "."})
    pages.portfolio = other = create_portfolio(user=auditor, name="Copy")
    pages.load(export, f"export.{kind}", **{"answer-decimal": "."})
    assert sorted(map(str, values_of(other).values())) == sorted(map(str, values_of(portfolio).values()))
    assert (other.unit, other.currency) == (1e3, "EUR")
    periods = (set(p.observations.values_list("period_end", "period_months")) for p in (portfolio, other))
    assert next(periods) == next(periods)


def post(user, portfolio, records):
    table = Table.from_records(records)
    upload = upload_rows(user=user, portfolio=portfolio, table=table, mapping=propose_for(portfolio, table))
    uploads.confirm_import(user=user, upload=upload, reviewed=None)
    uploads.wait_for_import(upload, 60)
    return upload


def test_posted_records_are_refused_whole_with_row_and_field(portfolio, loaded, auditor):
    records = [
        {"company": key, "year": 2025, "current assets": value} for key, value in (("x", 1), ("y", "lots"))
    ]
    upload = post(auditor, portfolio, records)
    assert [(e["row"], e["column"]) for e in upload.report["errors"]] == [(2, "current assets")]
    assert (upload.state, portfolio.entities.count()) == (Import.State.FAILED, 3)


def test_enron_insiders_report_what_does_not_add_up(pages, shared_data):
    report = pages.load((shared_data / "enron" / "insiders.csv").read_bytes())
    for key in ("TOTAL", "BELFER ROBERT", "BHATNAGAR SANJAY", "LOCKHART EUGENE E"):
        assert key in report


def test_names_are_the_key_of_a_file_without_the_usual_key(pages, loaded):
    assert "is matched with the stored key" in pages.upload(
        "name,year,staff\nNew Mill,2025,4\nOther,2025,7\n"
    )


def test_quickbooks_statements_merge_into_one_entity(pages, portfolio, shared_data):
    for name in ("balance_sheet.csv", "profit_and_loss_by_month.xlsx"):
        pages.load((shared_data / "quickbooks" / name).read_bytes(), name)
    values, items, key = values_of(portfolio), portfolio.schema.items, portfolio.entities.get().key
    assert values[key, "2023-12-31", items["total_assets"]] == 1_486_907.73
    assert values[key, "2023-01-31", items["net_income"]] == 3_809.89


def test_sec_files_of_two_companies_share_their_columns(pages, portfolio, shared_data):
    for name in ("companyfacts_snowflake.json", "companyfacts_lpa.json"):
        pages.load((shared_data / "sec" / name).read_bytes(), name)
    values, assets = values_of(portfolio), portfolio.schema.items["total_assets"]
    assert {9_033_938_000, 607_019_578} <= {value for place, value in values.items() if place[2] == assets}


@pytest.mark.parametrize(("factor", "state"), [(1000, "review"), (0.001, "review"), (20, "applied")])
def test_posted_amounts_in_an_unstated_other_unit_wait_for_review(portfolio, loaded, auditor, factor, state):
    records = [
        {
            "company": key,
            "year": 2025,
            "current assets": assets * factor,
            "current liabilities": owed * factor,
        }
        for key, assets, owed in (("00123", 310, 115), ("123", 48, 5))
    ]
    upload = post(auditor, portfolio, records)
    assert (upload.state, portfolio.observations.count()) == (state, 6 if state == "applied" else 4)


def test_the_preview_of_two_thousand_columns_is_small_and_paging_keeps_corrections(pages, portfolio):
    names = [f"measure {n}" for n in range(1999)]
    rows = [["company", *names], *([key, *[amount] * 1999] for key, amount in (("A", "1.5"), ("B", "2.5")))]
    assert len(pages.upload("\n".join(map(",".join, rows))).encode()) < 500_000
    assert "Role of measure 0" not in pages.press("confirm", page="2", **{"role-1": "left_out"})
    assert portfolio.imports.get().options["columns"][1]["role"] == "left_out"


def test_confirming_does_not_read_the_file_again_and_leaves_no_scratch(pages, portfolio, monkeypatch):
    pages.upload(FIRST)
    monkeypatch.delattr("finaudit.readers.files.open_table")
    assert "See the ranking" in pages.press("confirm")
    assert default_storage.listdir("scratch")[1] == []


def test_a_page_that_is_out_of_date_confirms_nothing(pages, portfolio):
    pages.upload(FIRST)
    seen = portfolio.imports.get().job_id
    pages.press("confirm", **{"role-2": "left_out"})
    assert "Confirm and import" in pages.press("confirm", seen=seen)
    assert not portfolio.entities.exists()


def test_the_preview_says_what_will_be_stored(pages):
    page = pages.upload(FIRST + "A,2023,1,2\n")
    assert "Observations</dt><dd>3<" in page
    assert "<dd>300 for 2 entities" in page
