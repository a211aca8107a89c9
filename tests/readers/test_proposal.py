import json
from dataclasses import replace

import pytest

from finaudit import spreadsheets
from finaudit.readers.files import open_table
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, OutcomeKind
from finaudit.readers.observations.proposal import propose, review
from finaudit.readers.observations.reading import read
from finaudit.readers.questions import Unsettled
from finaudit.readers.report import ReadingReport, RowErrors
from finaudit.readers.table import Table
from scoring.errors import DataError
from tests.readers.views import figures, keys, plain


def roles(mapping):
    return {column.name: column.role for column in mapping.columns}


def test_each_column_gets_its_role():
    columns = {
        "Row": (ColumnRole.LEFT_OUT, lambda i: i + 1),
        "Name": (ColumnRole.NAME, lambda i: f"Client {i // 2}"),
        "Client ID": (ColumnRole.KEY, lambda i: 5000 + i // 2),
        "Fiscal year": (ColumnRole.PERIOD, lambda i: 2023 + i % 2),
        "SIC": (ColumnRole.CATEGORY, lambda i: 3500 + i % 3),
        "Staff": (ColumnRole.FIGURE, lambda i: 1990 + i),
        "Term": (ColumnRole.CATEGORY, lambda i: ["36 months", "10+ years"][i % 2]),
        "Opened": (ColumnRole.DATE, lambda i: f"2001-01-{i % 28 + 1:02}"),
        "Contact": (ColumnRole.EMAIL, lambda i: f"Pat <Pat{i}@Example.org>"),
        "Invoice no": (ColumnRole.LEFT_OUT, lambda i: 7 * i + 90),
        "Comments": (ColumnRole.LEFT_OUT, lambda i: "checked"),
        "Gender": (ColumnRole.LEFT_OUT, lambda i: "FM"[i % 2]),
        "AGE": (ColumnRole.LEFT_OUT, lambda i: 30 + i % 9),
        "Loan age": (ColumnRole.FIGURE, lambda i: i % 9),
        "Score": (ColumnRole.FIGURE, lambda i: 600 + i % 9),
        "Defaulted": (ColumnRole.OUTCOME, lambda i: i % 5 == 0),
        "Loss": (ColumnRole.LOSS, lambda i: 12.5 * (i % 5 == 0)),
    }
    table = Table.from_records([{name: make(i) for name, (_, make) in columns.items()} for i in range(60)])
    mapping = propose(table)
    assert roles(mapping) == {name: role for name, (role, _) in columns.items()}
    result = read(table, mapping)
    assert list(result.dataset.columns) == ["SIC", "Staff", "Term", "Opened", "Loan age", "Score"]
    assert (result.dataset.industry, result.emails[1], result.names[2]) == (
        "SIC",
        "pat1@example.org",
        "Client 1",
    )


def test_a_summary_of_clients_is_keyed_by_its_references_and_is_no_aged_list(save):
    rows = "".join(f"C{i},Firm {i},{y}-03-31,{y + i},{i + 9}\n" for i in range(3) for y in (2024, 2025))
    table = open_table(save(f"Client ref,Client name,Y/E,Current assets,Current liabilities\n{rows}"))
    mapping = propose(table)
    assert list(roles(mapping).values())[:3] == [ColumnRole.KEY, ColumnRole.NAME, ColumnRole.PERIOD]
    assert "Another kind of file?" not in repr(read(table, mapping).report.facts)


def test_an_aged_list_is_pointed_out_beside_the_count_of_its_rows(save):
    table = open_table(save("Customer,Current,30 days,Older\nAsh,10,20,30\nElm,5,7,9\n"))
    facts = repr(read(table, propose(table)).report.facts)
    assert "Another kind of file?" in facts and "Entities" in facts


def test_questions_are_asked_and_their_answers_settle_them(save):
    table = open_table(save("id,date,x,outcome\nA,03/04/2024,1.234,Failed\nB,05/04/2024,2.000,alive\n"))
    mapping = propose(table)
    assert [question.setting for question in mapping.questions] == ["decimal", "date_order", "yes_words"]
    with pytest.raises(Unsettled):
        read(table, mapping)
    mapping = mapping.answer("decimal", [","]).answer("date_order", ["dmy"]).answer("yes_words", ["Failed"])
    mapping = review(table, ColumnMapping.from_json(json.loads(json.dumps(mapping.to_json()))))
    result = read(table, mapping)
    assert (mapping.questions, figures(result), plain(result.dataset.outcome)) == (
        (),
        {"x": [1234, 2000]},
        [1, 0],
    )
    assert result.period_labels.tolist() == ["2024-04-03", "2024-04-05"]
    assert ReadingReport.from_json(json.loads(json.dumps(result.report.to_json()))) == result.report

    later = open_table(save("id,date,x,outcome\nC,03/04/2025,1.234,FAILED\nD,03/04/2025,1.234,liquidated\n"))
    assert [question.setting for question in propose(later, mapping).questions] == ["yes_words"]
    other_client = open_table(save("id,y\nC,1.234\n"))
    assert [question.setting for question in propose(other_client, mapping).questions] == ["decimal"]


def test_roles_are_remembered_but_the_files_own_unit_goes_first(save):
    first = propose(open_table(save("id,Region,Takings,Later\nA,1,5,\nB,2,6,\n")))
    first = replace(
        first.change("region", role=ColumnRole.CATEGORY).change("takings", item="revenue"), unit=1.0
    )
    second = propose(
        open_table(save("In $ millions\nID,REGION,Takings,Sales,Later\nA,1,5,5,x\nB,2,6,6,x\n")), first
    )
    assert (second.column("Region").role, second.column("Later").role) == (
        ColumnRole.CATEGORY,
        ColumnRole.CATEGORY,
    )
    assert (second.column("Takings").item, second.column("Sales").item, second.unit) == ("revenue", None, 1e6)


def test_choice_of_no_industry_is_remembered(save):
    table = open_table(save("id,sector,x\nA,Food,1\nB,Food,2\n"))
    assert propose(table).industry == "sector"
    assert propose(table, replace(propose(table), industry=None)).industry is None


def test_two_keys_are_refused(save):
    table = open_table(save("id,x\nA,1\n"))
    with pytest.raises(DataError, match="Only one column can be the key"):
        review(table, propose(table).change("x", role=ColumnRole.KEY))


@pytest.mark.parametrize(
    ("words", "changes", "expected"),
    [
        ("1 0.0 n/a", {}, [1, 0, None]),
        ("Yes no -", {}, [1, 0, None]),
        ("TRUE false ?", {}, [1, 0, None]),
        ("2 1 1", {"yes_words": ("2",)}, [1, 0, 0]),
        ("AA b aa", {"outcome_kind": OutcomeKind.CLASSES}, ["AA", "b", "AA"]),
        ("2.5 7 n/a", {"outcome_kind": OutcomeKind.NUMBER}, [2.5, 7, None]),
    ],
)
def test_outcomes(words, changes, expected):
    table = Table.from_records([{"id": f"E{i}", "x": 1, "y": word} for i, word in enumerate(words.split())])
    mapping = replace(propose(table).change("y", role=ColumnRole.OUTCOME), **changes)
    assert plain(read(table, mapping).dataset.outcome) == expected


def test_records_from_a_program_fail_by_row_and_field_and_hold_no_totals():
    records = [{"id": "A", "x": 1.234, "y": 1}, {"id": "Total", "x": 5, "y": 2}, {"id": "C", "y": 3}]
    table = Table.from_records(records)
    mapping = propose(table)
    assert figures(read(table, mapping, strict=True))["x"] == [1.234, 5, None]
    records[1]["x"], records[2]["y"] = "lots", [1]
    with pytest.raises(RowErrors) as refusal:
        read(Table.from_records(records), mapping, strict=True)
    assert [(error.row, error.column) for error in refusal.value.errors] == [(2, "x"), (3, "y")]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_our_own_export_imports_again_without_its_results(load, tmp_path, kind):
    header = ["company", "year", "rank", "score", "band", "reason_1", "expected_loss", "-x"]
    rows = [
        [key, "2024 Q1", i + 1, 0.5, "high", "Cash is low", 3.5, -2.5]
        for i, key in enumerate(["=A1", "-B", "007"])
    ]
    with (tmp_path / "ranking").open("wb") as file:
        spreadsheets.write(file, kind, spreadsheets.Sheet("Ranking", header, rows))
    result = load(tmp_path / "ranking")
    assert (keys(result), figures(result)) == (["=A1", "-B", "007"], {"-x": [-2.5] * 3})


def test_date_of_issue_is_the_period_of_a_loan(load):
    result = load("loan,amount,issued\n7,100,2010-10-01\n9,250,2009-03-01\n")
    assert result.mapping.name_of(ColumnRole.PERIOD) == "issued"


def test_key_and_name_are_told_apart_in_any_order_and_after_a_renaming(load):
    result = load("Name,Company,Year,x\nAsh,01,2023,1\nAsh Ltd,01,2024,2\nElm,02,2023,3\nElm,02,2024,4\n")
    assert (result.mapping.name_of(ColumnRole.KEY), result.mapping.name_of(ColumnRole.NAME)) == (
        "Company",
        "Name",
    )
