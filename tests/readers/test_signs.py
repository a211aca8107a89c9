import pytest

from finaudit.readers.questions import Unsettled
from finaudit.readers.report import RowErrors
from tests.readers.views import figures, items, notes


def test_side_gives_each_line_item_its_own_sign(load):
    lines = 'Revenue,"1,200.00 Cr",1100 CR\nNet income,20 Dr,15 Cr\nCash,5Cr,7 Dr.\nTotal assets,900 Dr,800\n'
    assert items(load(f"Acme\n,2024,2023\n{lines}")) == {
        "revenue": [1200, 1100],
        "net_income": [-20, 15],
        "cash": [-5, 7],
        "total_assets": [900, 800],
    }


def test_credits_alone_may_be_marked(load):
    assert figures(load("customer,Balance\nA,300 Cr\nB,120\n")) == {"Balance": [-300, 120]}


@pytest.mark.parametrize("rows", ["A,300 Cr,500 Cr\nB,20 Cr,70 Cr\n", "A,₹300 Cr,500\nB,₹20 Cr,70\n"])
def test_cr_that_may_mean_crore_is_refused(load, rows):
    with pytest.raises(RowErrors, match="may be a credit, or a number of crore"):
        load(f"company,Revenue,Total assets\n{rows}")


def test_loss_with_both_signs_is_left_for_the_user_to_place(load):
    assert items(load("company,Net loss\nA,5\nB,7\n")) == {"net_loss": [5, 7]}
    result = load("company,Net loss\nA,5\nB,(7)\n")
    assert (items(result), figures(result)) == ({}, {"Net loss": [5, -7]})
    assert "holds both signs" in result.mapping.column("Net loss").reason
    assert '"Net loss" names a loss but holds both signs' in notes(result)


def test_a_statement_with_negative_revenue_is_asked_about(load):
    text = ",2024,2023\nRevenue,-200,-180\nCost of sales,150,140\nNet income,-5,3\nEquity,40,35\n"
    with pytest.raises(Unsettled, match="Do credits carry a minus"):
        load(text)
    found = items(load(text, {"credits_negative": ["yes"]}))
    assert (found["revenue"], found["net_income"], found["equity"]) == ([200, 180], [5, -3], [40, 35])
    assert items(load(text, {"credits_negative": ["no"]}))["revenue"] == [-200, -180]
