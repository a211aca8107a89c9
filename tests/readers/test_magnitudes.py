import pytest

from finaudit.readers.observations.mapping import ColumnRole
from finaudit.readers.report import RemarkKind, RowErrors
from tests.readers.views import figures, items, notes, rows_of


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(text, 1_100_000) for text in ("1.1m", "$1.1M", "1.1 million", "1,1 Mio. €", "1100k", "0.0011bn")],
        *[(text, -350_000) for text in ("(350k)", "$(350)K", "350k-", "-£0.35mn")],
    ],
)
def test_scale_is_read(load, text, value):
    assert items(load(f"company;Net income\nA;{text}\nB;48000\n")) == {"net_income": [value, 48000]}


def test_statement_written_with_scales_throughout(load):
    result = load("Acme\n,2024,2023\nRevenue,1.2m,950k\nNet income,(35k),12.5k\nTotal assets,2m,2.1m\n")
    assert items(result) == {
        "revenue": [1_200_000, 950_000],
        "net_income": [-35_000, 12_500],
        "total_assets": [2_000_000, 2_100_000],
    }
    assert '"1.2m" as 1,200,000' in notes(result)


@pytest.mark.parametrize("top", ["In thousands\ncompany,Revenue,Staff", "company,Revenue ($000),Staff"])
def test_scaled_amounts_join_the_stated_unit_and_counts_do_not(load, top):
    assert list(figures(load(f"{top}\nA,1.2m,1.5k\nB,950,800\n")).values()) == [[1200, 950], [1500, 800]]


def test_scale_beside_plain_numbers_of_unknown_unit_is_never_guessed(load):
    result = load("company,Revenue\nA,1.2m\nB,0.8\nC,2.5\n")
    assert (items(result), rows_of(result, RemarkKind.STRAY)) == ({"revenue": [None, 0.8, 2.5]}, [2])
    across_columns = "company,Revenue,Cash\nA,1.2m,950\nB,2m,700\n"
    with pytest.raises(RowErrors, match=r'"1.2m" has a scale of its own.*State their unit'):
        load(across_columns)
    assert items(load(across_columns, unit=1e3))["revenue"] == [1200, 2000]


def test_months_and_forms_are_not_millions_and_thousands(load):
    result = load("loan,Term,Form,Cover\nA,36m,10K,2.5x\nB,60m,10K,1.2x\nC,36m,8K,0.8x\n")
    assert [column.name for column in result.mapping.having(ColumnRole.CATEGORY)] == ["Term", "Form"]
    assert figures(result)["Cover"] == [2.5, 1.2, 0.8]
