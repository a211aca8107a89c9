"""A later file beside what is stored: spellings, year ends, units and corrections."""

import datetime as dt

import pytest

from finaudit.errors import UserError
from finaudit.portfolios.data.corrections import correct_value
from finaudit.portfolios.figures.respelt_keys import _near_matches
from tests.portfolios.loading import values_of
from tests.portfolios.test_import_pages import Pages

HEADER = "£'000\nClient,Year end,Sales,Net profit,Total assets\n"
CLIENTS = {"Alder Joinery Ltd": 700, "O'Hara & Sons": 500, "Vale Foods": 900, "Fund A": 300, "00123": 200}


def file(period, clients=CLIENTS):
    return HEADER + "".join(
        f"{key},{period},{size},{size // 10},{size * 2}\n" for key, size in clients.items()
    )


@pytest.fixture
def pages(client, auditor, portfolio):
    client.force_login(auditor)
    pages = Pages(client, portfolio)
    pages.load(file("2024-06-30"))
    portfolio.refresh_from_db()
    return pages


def answer(pages, **answers):
    review = pages.press("confirm", **{f"answer-{setting}": value for setting, value in answers.items()})
    pages.press("confirm")
    pages.portfolio.refresh_from_db()
    return review


def periods(portfolio, key):
    found = portfolio.observations.published().filter(entity__key=key).order_by("period_end")
    return [(str(end), months) for end, months in found.values_list("period_end", "period_months")]


def test_near_matches_are_spellings_and_slips_and_no_other_names(pages, portfolio):
    same = {
        "ALDER JOINERY LIMITED": "Alder Joinery Ltd",
        "O’Hara and Sons": "O'Hara & Sons",
        "Vale Food": "Vale Foods",
        "123": "00123",
    }
    assert _near_matches(portfolio, [*same, "Fund B"]) == same
    assert _near_matches(portfolio, ["Vale Foods", "Vale Foods Ltd", "Alder Joinery 2 Ltd"]) == {}


def test_respelt_names_are_offered_and_new_entities_listed(pages, portfolio):
    page = pages.upload(file("2025-06-30", {"Alder Joinery Limited": 710, "VALE FOODS": 950, "Newby": 40}))
    assert "&quot;Alder Joinery Limited&quot; is &quot;Alder Joinery Ltd&quot;" in page
    review = answer(pages, same_entities=["Alder Joinery Limited"])
    assert "VALE FOODS · Newby" in review
    assert (portfolio.entity_count, values_of(portfolio)["Alder Joinery Ltd", "2025-06-30", "Sales"]) == (
        7,
        710,
    )


def test_bare_year_beside_a_stored_date_is_not_stored_twice(pages, portfolio):
    both = file(2024, {"Vale Foods": 910}) + "Vale Foods,2025,990,99,1980\n"
    assert "the same financial years?" in pages.upload(both)
    answer(pages, same_years="same")
    assert periods(portfolio, "Vale Foods") == [("2024-06-30", 12), ("2025-06-30", 12)]
    assert values_of(portfolio)["Vale Foods", "2024-06-30", "Sales"] == 910


@pytest.mark.parametrize("with_last_year", [False, True])
def test_nine_months_after_a_change_of_year_end_are_not_twelve(pages, portfolio, with_last_year):
    content = file("2025-03-31", {"Vale Foods": 650}) + "Vale Foods,2024-06-30,900,90,1800\n" * with_last_year
    assert "follows the one before by 9 months" in pages.upload(content)
    answer(pages, changed_year_end="own")
    assert periods(portfolio, "Vale Foods") == [("2024-06-30", 12), ("2025-03-31", 9)]
    pages.load(file("2025-03-31", {"Vale Foods": 660}))
    assert values_of(portfolio)["Vale Foods", "2025-03-31", "Sales"] == 660


@pytest.mark.parametrize(
    ("key", "setting", "says"),
    [
        ("Vale Foods", "other_unit", "about 1,000 times those stored"),
        ("Newby", "far_larger", "over 100 times"),
    ],
)
def test_one_client_in_pounds_is_asked_about(pages, portfolio, key, setting, says):
    page = pages.upload(file("2025-06-30", CLIENTS | {key: 960_000}))
    assert says in page
    answer(pages, **{setting: "convert"})
    assert values_of(portfolio)[key, "2025-06-30", "Sales"] == 960


def test_ordinary_next_year_raises_no_question(pages, portfolio):
    pages.upload(file("2025-06-30", CLIENTS | {"Vale Foods": 9000, "Newby": 40}))
    assert portfolio.imports.latest("pk").is_proven


def correct(portfolio, user, value):
    entity, end = portfolio.entities.get(key="Vale Foods"), dt.date(2024, 6, 30)
    correct_value(
        user=user,
        entity=entity,
        period_end=end,
        column="Sales",
        value=value,
        seen="900",
        reason="Signed accounts",
    )
    return values_of(portfolio)["Vale Foods", "2024-06-30", "Sales"]


@pytest.mark.parametrize(("typed", "stored"), [("1.2m", 1200), ("£350k", 350), ("(1,250)", -1250)])
def test_correction_is_read_in_the_portfolios_unit(pages, portfolio, auditor, typed, stored):
    assert correct(portfolio, auditor, typed) == stored


@pytest.mark.parametrize(("typed", "says"), [("$500", "is in GBP"), ("12%", "no percentages")])
def test_correction_in_another_measure_is_refused(pages, portfolio, auditor, typed, says):
    with pytest.raises(UserError, match=says):
        correct(portfolio, auditor, typed)


def test_review_marks_a_manual_correction_that_would_be_replaced(pages, portfolio, auditor):
    correct(portfolio, auditor, "925")
    page = pages.upload(file("2024-06-30", CLIENTS | {"Fund A": 310}))
    assert "Manual corrections that will be replaced" in page
    (marked,) = portfolio.imports.latest("pk").report["changes"]["corrections"]
    assert (marked["key"], marked["before"], marked["after"], marked["reason"]) == (
        "Vale Foods",
        "925",
        "900",
        "Signed accounts",
    )
