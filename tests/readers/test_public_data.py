import pandas as pd
import pytest

from finaudit.readers.report import RemarkKind
from scoring.errors import DataError
from tests.readers.views import keys


def test_every_awkward_file_gives_the_clean_values(load, shared_data):
    folder = shared_data / "awkward"
    clean = pd.read_csv(folder / "clean.csv", dtype={"company": str}, keep_default_na=False)
    items = [
        "total_assets",
        "current_assets",
        "current_liabilities",
        "total_liabilities",
        "revenue",
        "net_income",
    ]
    paths = [path for path in folder.iterdir() if not path.name.startswith("refuse")]
    assert len(paths) >= 10
    for path in paths:
        dataset = load(path).dataset
        values = dataset.columns[[dataset.items[item] for item in items]]
        assert dataset.keys.tolist() == clean["company"].tolist(), path.name
        assert dataset.period_end.dt.year.tolist() == clean["year"].tolist(), path.name
        assert values.to_numpy().tolist() == clean.iloc[:, 2:].to_numpy().tolist(), path.name


@pytest.mark.parametrize(("name", "row"), [("refuse_repeated_period", 10), ("refuse_short_row", 9)])
def test_broken_awkward_file_is_refused_with_its_row(load, shared_data, name, row):
    with pytest.raises(DataError, match=f"^Row {row} "):
        load(shared_data / "awkward" / f"{name}.csv")


def test_enron_insiders(load, shared_data):
    result = load(shared_data / "enron" / "insiders.csv", excluded=("THE TRAVEL AGENCY IN THE PARK",))
    named = {kind: {finding.key for finding in found} for kind, _, found in result.report.sections()}
    assert named[RemarkKind.TOTAL_ROW] == {"TOTAL"}
    assert named[RemarkKind.NO_FIGURES] == {"LOCKHART EUGENE E"}
    assert named[RemarkKind.TOTAL_MISMATCH] == {"BELFER ROBERT", "BHATNAGAR SANJAY"}
    assert (len(keys(result)), result.dataset.outcome.sum()) == (143, 18)
    assert [result.mapping.column(name).blank_is_zero for name in ("bonus", "to_messages")] == [True, False]


def test_us_bankruptcy_equals_what_pandas_reads(load, shared_data):
    path = shared_data / "tasks" / "us_bankruptcy.csv"
    expected, dataset = pd.read_csv(path), load(path).dataset
    pd.testing.assert_frame_equal(dataset.columns, expected.iloc[:, 2:-1], rtol=1e-14)
    assert dataset.outcome.equals(expected["bankrupt"])
