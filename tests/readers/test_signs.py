import pytest

from finaudit.readers.report import RowErrors
from tests.readers.views import figures, items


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
