import pytest

from finaudit.readers.files import open_table
from finaudit.readers.questions import Unsettled
from finaudit.readers.report import RemarkKind
from tests.readers.saved import workbook
from tests.readers.statements.test_layout import BALANCES, FLOWS
from tests.readers.views import by_item, items, keys, notes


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
    assert 'read together, and not "Budget"' in notes(result)
    assert '"Budget"' in result.report.of(RemarkKind.UNUSED)[0].message
    assert len(open_table(save(content), sheet=result.mapping.sheet)) == 2
    assert len(open_table(save(content), sheet="Income")) == 3


HEADER = ["", 2024, 2023]


def flows(revenue):
    return [["Revenue", revenue, 180], *FLOWS[1:]]


def question(load, content, answers=None):
    with pytest.raises(Unsettled) as asked:
        load(content, answers)
    return asked.value.question


def test_sheets_of_two_companies_are_never_merged(load):
    result = load(workbook(One=[["Acme Ltd"], HEADER, *BALANCES], Two=[["Beta Ltd"], HEADER, *FLOWS]))
    assert (keys(result), items(result)["revenue"]) == (
        ["Acme Ltd"] * 2 + ["Beta Ltd"] * 2,
        [None, None, 200, 180],
    )


def test_sheets_in_different_units_are_brought_to_one(load):
    result = load(workbook(One=[["In millions"], HEADER, *BALANCES], Two=[["In thousands"], HEADER, *FLOWS]))
    assert (result.dataset.unit, items(result)["revenue"]) == (1e6, [0.2, 0.18])


def test_far_larger_sheet_with_no_unit_is_asked_about(load):
    large = [[label, now * 1000, before * 1000] for label, now, before in FLOWS]
    content = workbook(Acme=[["£'000"], HEADER, *FLOWS], Beta=[HEADER, *large])
    setting = question(load, content).setting
    assert items(load(content, {setting: ["ones"]}))["revenue"] == [200, 180, 200, 180]


@pytest.mark.parametrize("top", [[], [["Hale & Co"]], [["Hale LLP"], ["Summary accounts"]]])
def test_tabs_name_the_clients_where_no_title_tells_them_apart(load, top):
    names = ["Studio 9", "Birch Income Fund", "Budget Tyres Ltd"]
    result = load(workbook(**{name: [*top, HEADER, *flows(200 + n)] for n, name in enumerate(names)}))
    assert by_item(result)["revenue"].xs("2024-12-31", level=1).to_dict() == dict(
        zip(names, [200, 201, 202], strict=True)
    )


def test_clients_keep_their_own_words_year_ends_and_currencies(load):
    result = load(
        workbook(
            A=[["Acme Ltd"], ["Year ended 31 March 2024"], ["In GBP"], HEADER, *FLOWS],
            B=[["Beta Inc"], ["In USD"], HEADER, ["Turnover", 9, 8], *FLOWS[1:]],
        )
    )
    assert by_item(result)["revenue"].to_dict() == {
        ("Acme Ltd", "2023-03-31"): 180,
        ("Acme Ltd", "2024-03-31"): 200,
        ("Beta Inc", "2023-12-31"): 8,
        ("Beta Inc", "2024-12-31"): 9,
    }
    assert result.dataset.columns["currency"].tolist() == ["GBP", "GBP", "USD", "USD"]


def test_two_versions_of_one_companys_accounts_are_a_question(load):
    sheets = {tab: [["Acme Ltd"], HEADER, *flows(n)] for tab, n in (("Per client", 200), ("Per audit", 190))}
    asked = question(load, workbook(**sheets))
    assert "is 200 on one and 190 on the other" in asked.text
    assert items(load(workbook(**sheets), {asked.setting: ["Per audit"]}))["revenue"] == [190, 180]
    assert set(keys(load(workbook(**sheets), {asked.setting: ["both"]}))) == set(sheets)
    drafted = workbook(Draft=sheets["Per client"], Final=sheets["Per audit"])
    assert items(load(drafted))["revenue"] == [190, 180]


def test_comparatives_that_differ_from_last_years_sheet_are_a_question(load):
    content = workbook(
        **{
            "2024": [HEADER, *FLOWS],
            "2023": [["", 2023], ["Revenue", 185], ["Cost of sales", 140], ["Net income", 3]],
        }
    )
    assert question(load, content).setting == "comparatives"
    for answer, revenue in (("first", 185), ("restated", 180)):
        assert by_item(load(content, {"comparatives": [answer]}))["revenue"].tolist() == [revenue, 200]


def test_statement_for_each_year_named_only_by_its_tab(load):
    sheets = {
        tab: [["Acme Ltd"], ["Item", "£"], *(line[:1] + line[at : at + 1] for line in FLOWS)]
        for tab, at in (("FY2024", 1), ("FY2023", 2))
    }
    assert by_item(load(workbook(**sheets)))["revenue"].to_dict() == {
        ("Acme Ltd", "2023-12-31"): 180,
        ("Acme Ltd", "2024-12-31"): 200,
    }


def test_sheet_for_each_client_with_years_down(load):
    header = ["Year", "Sales", "Cash", "Total assets"]
    result = load(
        workbook(
            Acme=[header, [2023, 1, 2, 3], [2024, 4, 5, 6]], Beta=[header, [2023, 6, 5, 9], [2024, 7, 8, 9]]
        )
    )
    assert (keys(result), items(result)["revenue"]) == (["Acme", "Acme", "Beta", "Beta"], [1, 4, 6, 7])


def test_year_with_an_extra_column_or_another_order_still_joins(load):
    result = load(
        workbook(
            **{
                "Clients 2023": [["Company", "Cash", "Sales"], ["A", 1, 2], ["B", 3, 4]],
                "Clients 2024": [["Company", "Turnover", "Stock", "cash"], ["A", 5, 6, 7]],
            }
        )
    )
    assert result.period_labels.tolist() == ["2023", "2023", "2024"]
    assert items(result) == {"cash": [1, 3, 7], "revenue": [2, 4, 5], "inventory": [None, None, 6]}


def test_list_that_goes_on_in_another_sheet_is_a_question_and_a_filtered_copy_is_none(load):
    header, rows = ["Company", "Cash", "Sales"], [["A", 1, 2], ["B", 3, 4]]
    content = workbook(North=[header, *rows], South=[header, ["C", 5, 6]])
    assert question(load, content).setting == "sheets"
    assert keys(load(content, {"sheets": ["all"]})) == ["A", "B", "C"]
    assert keys(load(content, {"sheets": ["leave"]})) == ["A", "B"]
    assert keys(load(workbook(All=[header, *rows], Largest=[header, rows[1]]))) == ["A", "B"]


def test_lists_of_other_line_items_for_the_same_clients_are_joined(load):
    result = load(
        workbook(
            Results=[["Client", "Year", "Sales", "PBT"], ["A", 2024, 9, 1], ["B", 2024, 8, 2]],
            Balances=[["Client", "Year", "Cash", "Stock"], ["B", 2024, 3, 4], ["A", 2024, 5, 6]],
        )
    )
    assert (keys(result), items(result)["cash"], items(result)["revenue"]) == (["A", "B"], [5, 3], [9, 8])


def test_statement_that_cannot_be_read_is_not_passed_over(load):
    content = workbook(Acme=[HEADER, *FLOWS, *BALANCES], Beta=[HEADER, *FLOWS], Cole=FLOWS)
    assert '"Cole"' in question(load, content).text


def test_one_sheet_for_each_year_beside_a_larger_list_of_codes(load):
    header = ["Company", "Cash", "Revenue", "Total assets"]
    sheets = {"2023": [header, ["A", 1, 2, 3]], "2024": [header, ["A", 4, 5, 6]]}
    result = load(workbook(Codes=[["Code", "Meaning"], *([n, "Trade"] for n in range(50))], **sheets))
    assert (result.period_labels.tolist(), items(result)["cash"]) == (["2023", "2024"], [1, 4])


def test_two_clients_under_a_firms_name_are_told_apart_by_their_figures(load):
    sheets = {
        tab: [["Patel Shah LLP"], HEADER, *([name, *(size * n for n in rest)] for name, *rest in FLOWS)]
        for tab, size in (("Harbour", 1), ("Mill", 3))
    }
    assert set(keys(load(workbook(**sheets)))) == {"Harbour", "Mill"}
