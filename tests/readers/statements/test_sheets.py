from finaudit.readers.files import open_table
from finaudit.readers.report import Kind
from tests.readers.saved import workbook
from tests.readers.statements.test_layout import BALANCES, FLOWS
from tests.readers.views import items, keys


def test_statements_on_separate_sheets_are_read_together(load, save):
    header = ["", 2024, 2023]
    reversed_flows = [[label, before, now] for label, now, before in FLOWS]
    content = workbook(
        Position=[["Acme Ltd"], header, *BALANCES],
        Income=[["", 2023, 2024], *reversed_flows],
        Budget=[header, *([label, 1, 1] for label, *_ in FLOWS)],
    )
    result = load(content)
    assert keys(result) == ["Acme Ltd"] * 2
    assert (items(result)["total_assets"], items(result)["revenue"]) == ([100, 90], [200, 180])
    assert 'read together, and not "Budget"' in result.report.of(Kind.NOTE)[0].message
    assert len(open_table(save(content), sheet=result.mapping.sheet)) == 6
    assert len(open_table(save(content), sheet="Income")) == 3


def test_sheets_of_two_companies_or_units_are_never_merged(load):
    header = ["", 2024, 2023]
    result = load(workbook(One=[["Acme Ltd"], header, *BALANCES], Two=[["Beta Ltd"], header, *FLOWS]))
    assert (keys(result), items(result)["revenue"]) == (["Acme Ltd", "Beta Ltd"] * 2, [None, 200, None, 180])
    result = load(workbook(One=[["In millions"], header, *BALANCES], Two=[["In thousands"], header, *FLOWS]))
    assert "revenue" not in items(result)


def test_one_sheet_for_each_year_beside_a_larger_list_of_codes(load):
    header = ["Company", "Cash", "Revenue", "Total assets"]
    sheets = {"2023": [header, ["A", 1, 2, 3]], "2024": [header, ["A", 4, 5, 6]]}
    result = load(workbook(Codes=[["Code", "Meaning"], *([n, "Trade"] for n in range(50))], **sheets))
    assert (result.period_labels.tolist(), items(result)["cash"]) == (["2023", "2024"], [1, 4])
