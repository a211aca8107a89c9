import numpy as np
import pytest

from finaudit.readers.questions import Unsettled
from finaudit.readers.report import RemarkKind, RowErrors
from tests.readers.views import figures, keys, rows_of

ROWS = "id,x,y\nA,100,7\nB,250,11\n"


@pytest.mark.parametrize(
    "label", ["Total", "TOTAL:", "Grand Total", "Summe", "Total Europe", "Retail total", ""]
)
def test_total_row_is_set_aside_and_listed(load, label):
    result = load(f"{ROWS}{label},350,18\n")
    assert (keys(result), rows_of(result, RemarkKind.TOTAL_ROW)) == (["A", "B"], [4])
    assert "does not add up" not in result.report.of(RemarkKind.TOTAL_ROW)[0].message


@pytest.mark.parametrize(
    "row", ["Total S.A.,350,18", "TotalEnergies,350,18", "Total Wine,900,40", "Total,90,3", "SUM,5,1"]
)
def test_entity_with_such_a_name_is_kept(load, row):
    assert len(load(f"{ROWS}{row}\n").dataset) == 3


def test_large_company_called_total_among_the_others_is_kept(load):
    assert keys(load("id,x,y\nA,10,1\nTotal,200,50\nB,20,3\n")) == ["A", "Total", "B"]
    panel = "id,year,x\nTotal,2023,200\nTotal,2024,210\nA,2023,10\nA,2024,11\nB,2023,20\nB,2024,22\n"
    assert len(load(panel).dataset) == 6


def test_list_of_outcomes_keeps_its_unknown_ones(load):
    assert keys(load("id,fraud\nA,1\nB,0\nC,\n")) == ["A", "B", "C"]


def test_user_can_keep_a_row_that_looks_like_a_total(load):
    assert keys(load(f"{ROWS}Total,900,40\n", included=("Total",))) == ["A", "B", "Total"]


def test_total_that_does_not_add_up_says_so(load):
    message = load(f"{ROWS}Total,360,18\n").report.of(RemarkKind.TOTAL_ROW)[0].message
    assert '"x" is 360, but its rows come to 350' in message


def test_subtotals_and_a_grand_total_beside_a_company_called_total(load):
    result = load(
        f"{ROWS}Total North,350,18\nC,1,2\nTotal Wine,30,40\nD,4,5\nTotal South,35,47\nTotal,385,65\n"
    )
    assert keys(result) == ["A", "B", "C", "Total Wine", "D"]
    assert not any("does not add up" in finding.message for finding in result.report.findings)


def test_totals_by_period_and_by_company(load):
    result = load(
        "id,year,x\nA,2023,1\nA,2024,2\nA Total,,3\n"
        "B,2023,10\nB,2024,20\nB,Total,30\nTotal,2023,11\nTotal,2024,22\n"
    )
    assert (figures(result)["x"], rows_of(result, RemarkKind.TOTAL_ROW)) == ([1, 2, 10, 20], [4, 7, 8, 9])


def test_key_written_once_runs_down_its_periods(load):
    result = load("id,year,x\nA,2023,1\n,2024,1\nB,2023,2\n,2024,2\nC,2023,3\n,2024,3\n")
    assert keys(result) == ["A", "A", "B", "B", "C", "C"]


def test_one_forgotten_key_is_not_given_to_the_company_above(load):
    with pytest.raises(RowErrors, match="Row 4"):
        load("id,year,x\nA,2023,1\nA,2024,1\n,2025,2\nB,2024,2\n")


def test_row_without_figures_is_set_aside_unless_it_is_a_known_case(load):
    result = load("id,x,fraud\nA,,0\nB,,1\nC,5,0\n")
    assert (keys(result), rows_of(result, RemarkKind.NO_FIGURES)) == (["B", "C"], [2])


def test_period_without_figures_is_kept_and_listed(load):
    result = load("id,year,x\nA,2024,5\nB,2024,\n")
    assert (keys(result), rows_of(result, RemarkKind.NOTE)) == (["A", "B"], [3])


def test_excluded_entity_is_listed(load):
    result = load(ROWS, excluded=("a",))
    assert (keys(result), rows_of(result, RemarkKind.EXCLUDED)) == (["B"], [2])


def test_parts_of_a_total_are_found_among_other_columns(load):
    values = np.random.default_rng(0).integers(1, 90_000, (60, 16)) * (np.arange(960).reshape(60, 16) % 7 > 0)
    totals = values[:, ::3].sum(axis=1)
    totals[[4, 30]] += [500, -9_000_000]
    lines = (f"P{i},{','.join(str(v or '') for v in row)},{totals[i]}\n" for i, row in enumerate(values))
    result = load(f"id,{','.join(f'c{i}' for i in range(16))},total_cost\n{''.join(lines)}")
    assert [finding.key for finding in result.report.of(RemarkKind.TOTAL_MISMATCH)] == ["P4", "P30"]
    assert [c.name for c in result.mapping.columns if c.blank_is_zero][:-1] == [
        f"c{i}" for i in range(0, 16, 3)
    ]


def test_balance_sheet_that_does_not_balance_is_reported_and_not_corrected(load):
    result = load("id,year,Total assets,Total liabilities,Equity\nA,2024,100,60,40\nB,2024,100,60,30\n")
    assert [(f.key, f.period, f.row) for f in result.report.of(RemarkKind.UNBALANCED)] == [("B", "2024", 3)]
    assert figures(result)["Equity"] == [40, 30]


def test_a_total_under_any_name_is_a_question(load):
    text = "id,x,y,rate\nA,1000,700,3\nB,2500,110,4\nNorth,3500,810,3\nC,400,300,1\n"
    text += "D,90,20,1\nSouth,490,320,1\n"
    with pytest.raises(Unsettled, match='"North", "South" equal the rows'):
        load(text)
    assert keys(load(text, {"sum_rows": ["totals"]})) == ["A", "B", "C", "D"]
    assert len(load(text, {"sum_rows": ["entities"]}).dataset) == 6
    assert len(load("id,x,y\nA,1000,700\nB,2000,1400\nC,3000,2100\n").dataset) == 3
