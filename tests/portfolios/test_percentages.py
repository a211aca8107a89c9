import io

import pandas as pd
import pytest
from django.urls import reverse
from openpyxl import load_workbook

from finaudit.errors import Conflict, UserError
from finaudit.portfolios.data.corrections import correct_value
from finaudit.portfolios.data.history import changes_of
from tests.portfolios.loading import import_frame, values_of

SIGNED, PLAIN, FRACTIONS = ["11.7%", "7%", "20.25%"], ["12.5", "8", "21"], ["0.125", "0.08", "0.21"]


@pytest.fixture
def load(portfolio, auditor):
    def load(rates, loans="ABC", **others):
        frame = pd.DataFrame({"loan": list(loans), "rate": rates, **others})
        import_frame(user=auditor, portfolio=portfolio, frame=frame, name="loans.csv")
        return portfolio.entities.get(key=loans[0])

    return load


def rates(portfolio):
    return {key: value for (key, _, column), value in values_of(portfolio).items() if column == "rate"}


def test_a_percentage_is_shown_and_corrected_with_its_sign(client_for, auditor, portfolio, load):
    entity, client = load(SIGNED), client_for(auditor)
    assert ">11.7%<" in client.get(reverse("portfolios:entity-figures", args=[entity.pk])).text
    url = reverse("portfolios:entity-correct", args=[entity.pk], query={"column": "rate"})
    form = {"seen": "11.7%", "reason": "Contract"}
    assert "Add the per-cent sign" in client.post(url, form | {"value": "13"}).text
    assert "stored already" in client.post(url, form | {"value": "11.70%"}).text
    assert client.post(url, form | {"value": "13%"}).status_code == 302
    assert rates(portfolio)["A"] == pytest.approx(0.13)
    changes = changes_of(portfolio.entities.get(key="A"))
    assert [(change.before, change.after) for change in changes] == [("11.7%", "13%")]


def test_a_program_corrects_a_percentage_as_the_fraction_that_it_read(auditor, portfolio, load):
    correction = {"user": auditor, "entity": load(SIGNED), "period_end": None, "column": "rate"}
    correct_value(**correction, value="0.13", seen="0.117", reason="Contract")
    with pytest.raises(Conflict):
        correct_value(**correction, value="0.14", seen="0.117", reason="Contract")
    assert rates(portfolio)["A"] == 0.13


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (SIGNED, PLAIN, "12.5 has no per-cent sign and would count as 1,250%"),
        (PLAIN, SIGNED, "count as 0.117"),
    ],
)
def test_a_later_file_cannot_be_out_a_hundredfold(portfolio, load, first, second, message):
    load(first)
    with pytest.raises(UserError, match=message):
        load(second, "DEF")
    assert list(rates(portfolio)) == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("first", "second", "last"),
    [(SIGNED, FRACTIONS, 0.21), (FRACTIONS, SIGNED, 0.2025), (["150%", "210%", "95%"], ["1.5", "2", "3"], 3)],
)
def test_fractions_and_percentages_merge(portfolio, load, first, second, last):
    load(first)
    load(second, "DEF")
    assert rates(portfolio)["F"] == pytest.approx(last)


def test_gaining_the_sign_is_no_change_in_the_history(portfolio, load):
    load(FRACTIONS, amount=[10, 20, 30])
    load(["12.5%", "8%", "21%"], amount=[11, 20, 30])
    portfolio.refresh_from_db()
    assert [change.column for change in changes_of(portfolio.entities.get(key="A"))] == ["amount"]


def test_the_workbook_shows_percentages(client_for, auditor, portfolio, load):
    load(SIGNED)
    response = client_for(auditor).get(reverse("portfolios:export", args=[portfolio.pk]), {"format": "xlsx"})
    cell = load_workbook(io.BytesIO(response.getvalue())).active["B2"]
    assert (cell.value, cell.number_format) == (pytest.approx(0.117), "0.00%")
