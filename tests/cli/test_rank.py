import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from finaudit.cli import main
from tests.scoring.loans import borrowers

OPTIONS = ["--id", "Borrower", "--period", "Year"]
HEADER = ["Borrower", "Year", "rank", "score", "band", "reason_1", "reason_2", "reason_3"]


@pytest.fixture
def file(tmp_path):
    dataset = borrowers(100, years=3)
    lost = dataset.outcome * dataset.columns["Cash"]
    table = dataset.columns.assign(Year=dataset.period_end.dt.year, Failed=dataset.outcome, Lost=lost)
    table.insert(0, "Borrower", dataset.keys)
    table.to_csv(tmp_path / "book.csv", index=False)
    return tmp_path / "book.csv"


def run(file, *options, out="ranking.csv"):
    return main(["rank", str(file), *options, "--out", str(file.with_name(out))])


def test_rows_to_score_come_first_and_known_ones_have_ranks_of_their_own(file, capsys):
    assert run(file, *OPTIONS, "--outcome", "Failed") == 0
    table = pd.read_csv(file.with_name("ranking.csv"))
    assert list(table) == [*HEADER, "industry"]
    assert table["rank"].tolist() == [*range(1, 101), *range(1, 201)]
    assert set(table["Year"][:100]) == {2022}
    assert table["score"][:100].is_monotonic_decreasing and table["score"][100:].is_monotonic_decreasing
    assert table["reason_1"].notna().equals(table["band"] != "low")
    printed = capsys.readouterr()
    assert "Known failures in the top 5%" in printed.out and "a reason to look" in printed.out
    assert "Lost is left out" in printed.err and "Training" in printed.err


def test_a_loss_ranks_by_expected_loss_into_a_workbook(file):
    assert run(file, *OPTIONS, "--outcome", "Failed", "--loss", "Lost", out="ranking.xlsx") == 0
    table = pd.read_excel(file.with_name("ranking.xlsx"), engine="openpyxl")
    assert list(table) == [*HEADER, "expected_loss", "industry"]
    assert table["expected_loss"][:100].is_monotonic_decreasing


def test_a_concern_ranks_all_rows_together(file, capsys):
    assert run(file, *OPTIONS, "--concern", "unusual", "--ignore", "Failed") == 0
    assert pd.read_csv(file.with_name("ranking.csv"))["rank"].tolist() == list(range(1, 301))
    assert "percentile" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "out", "words"),
    [
        (["--outcome", "Failed", "--concern", "unusual"], "r.csv", "--concern"),
        (["--outcome", "Fialed"], "r.csv", "Fialed"),
        (["--outcome", "Failed", "--model", "oracle"], "r.csv", "oracle"),
        (["--concern", "unusual", "--model", "oracle"], "r.csv", "oracle"),
        (["--outcome", "Failed", "--seed", "-1"], "r.csv", "seed"),
        (["--concern", "distress"], "r.csv", "line items"),
        ([], "r.pdf", ".csv or .xlsx"),
        ([], "book.csv", "another name"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(file, capsys, options, out, words):
    before = file.read_bytes()
    assert run(file, *OPTIONS, *options, out=out) == 2
    assert words in capsys.readouterr().err.splitlines()[-1]
    assert [path.read_bytes() for path in file.parent.iterdir()] == [before]


def test_polish_bankruptcies_are_ranked_better_than_by_default_xgboost(shared_data, tmp_path):
    task, out = shared_data / "tasks" / "polish_bankruptcy.csv", tmp_path / "r.csv"
    assert main(["rank", str(task), "--id", "company", "--outcome", "bankrupt", "--out", str(out)]) == 0
    rows = pd.read_csv(task.with_suffix(".answers.csv")).merge(pd.read_csv(out))
    assert roc_auc_score(rows["bankrupt"], rows["score"]) > 0.98
    assert np.mean(rows["score"]) == pytest.approx(rows["bankrupt"].mean(), abs=0.01)


def test_options_reach_the_model_and_compare_lists_every_one(file, capsys):
    options = ["--model", "logistic", "--penalty", "none", "--coding", "one_hot", "--folds", "2", "--compare"]
    assert run(file, *OPTIONS, "--outcome", "Failed", *options) == 0
    printed = capsys.readouterr().out
    assert all(
        words in printed for words in ("Odds ratio", "AIC: ", "Sector is ", "neural_net", "within noise")
    )


def test_an_impossible_setting_is_refused_before_the_file_is_read(tmp_path, capsys):
    assert run(tmp_path / "absent.csv", "--outcome", "Failed", "--model", "tree", "--set", "depth=99") == 2
    assert "from 1 to 8" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("outcome", "added"),
    [
        ("Rating", ["likeliest_class", "probability_A", "probability_BB", "probability_CCC"]),
        ("Amount", ["predicted"]),
    ],
)
def test_ratings_and_amounts_are_outcomes_too(file, outcome, added, capsys):
    table = pd.read_csv(file)
    amount = (np.log(table["Debt"]) + np.random.default_rng(0).normal(size=300)).mask(table["Failed"].isna())
    kinds = {"Amount": amount, "Rating": pd.qcut(amount, 3, ["A", "BB", "CCC"])}
    table.drop(columns=["Failed", "Lost"]).assign(**{outcome: kinds[outcome]}).to_csv(file, index=False)
    assert run(file, *OPTIONS, "--outcome", outcome) == 0
    ranking = pd.read_csv(file.with_name("ranking.csv"))
    assert (list(ranking), set(ranking["Year"][:100])) == ([*HEADER, *added, "industry"], {2022})
    assert "Scores are probabilities that the outcome is " in capsys.readouterr().out


def test_own_signs_rank_and_a_row_without_them_comes_last_with_no_rank(tmp_path):
    file = tmp_path / "loans.csv"
    file.write_text("loan,rate,dti,size\na,,,7\nb,5%,10,7\nc,9%,20,8\nd,6%,45,9\n")
    assert run(file, "--id", "loan", "--riskier", "rate=high", "--riskier", "dti>40") == 0
    table = pd.read_csv(file.with_name("ranking.csv"), dtype=str).fillna("")
    assert (table["loan"].tolist(), table["rank"].tolist()) == (list("dcba"), ["1", "2", "3", ""])
    assert table.loc[3, ["score", "band", "reason_1"]].tolist() == ["", "not assessed", "Lacks rate and dti"]
    assert run(file, "--id", "loan", "--riskier", "rate=high", "--concern", "distress") == 2


def test_a_capacity_is_the_top_of_any_ranking_and_an_exposure_is_totalled(file, capsys):
    for options in (["--concern", "unusual"], ["--outcome", "Failed", "--outcome-known-after", "12"]):
        assert run(file, *OPTIONS, *options, "--capacity", "6", "--exposure", "debt") == 0
        table, printed = pd.read_csv(file.with_name("ranking.csv")), capsys.readouterr().out
        assert table["band"][:7].tolist() == ["high"] * 6 + ["medium"]
        assert "The high band is the top 6" in printed
        assert f"{table['exposure'][:6].sum():,.2f}" in printed
    assert table["expected_loss"].tolist() == pytest.approx((table["score"] * table["exposure"]).tolist())
    assert run(file, *OPTIONS, "--capacity", "0") == 2
