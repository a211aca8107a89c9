"""`finaudit rank` without outcomes on four public tasks, beside one obvious figure alone."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.harness import FINAUDIT, measure, print_table, shared_data


def low_return(rows: pd.DataFrame) -> pd.Series:
    named = rows.rename(columns=str.lower)
    return -named["net income"] / named["total assets"]


def interest_rate(rows: pd.DataFrame) -> pd.Series:
    return rows["int_rate"].str.rstrip("%").astype(float)


@dataclass(frozen=True)
class Trial:
    """`since` is the first year that is judged. Without it, the task's blank rows are."""

    task: str
    outcome: str
    options: str
    target: float
    since: int | None = None
    without: tuple[str, ...] = ()
    identity: tuple[str, str] = ("company", "year")
    alone: Callable[[pd.DataFrame], pd.Series] = low_return


TRIALS = (
    Trial("audit_adjustment", "adjusted", "--concern misstatement", 0.68, since=2021),
    Trial("audit_opinion", "modified", "--concern misstatement", 0.75, since=2021),
    Trial("us_bankruptcy", "bankrupt", "--concern distress", 0.88, without=("Market Value",)),
    Trial("us_bankruptcy", "bankrupt", "--concern distress", 0.91),
    Trial(
        "loan_loss",
        "default",
        "--riskier int_rate=high --riskier annual_inc=low",
        0.68,
        without=("loss",),
        identity=("loan", "issued"),
        alone=interest_rate,
    ),
)


def judge(trial: Trial, scratch: Path) -> list[str]:
    """The command never sees the outcomes. A row that is not assessed counts as the lowest."""
    path, (key, period) = shared_data() / "tasks" / f"{trial.task}.csv", trial.identity
    table, answers = pd.read_csv(path), pd.read_csv(path.with_suffix(".answers.csv"))
    given, out = scratch / "given.csv", scratch / "ranking.csv"
    table.drop(columns=[trial.outcome, *trial.without]).to_csv(given, index=False)
    measure(*FINAUDIT, "rank", given, "--id", key, "--period", period, *trial.options.split(), "--out", out)

    on = [name for name in trial.identity if name in answers]
    rows = table.merge(answers, on=on, how="left", suffixes=("", "_answer"), validate="one_to_one")
    rows = rows.merge(pd.read_csv(out, usecols=[*on, "score"]), on=on, validate="one_to_one")
    rows = rows[rows[period] >= trial.since] if trial.since else rows[rows[trial.outcome].isna()]
    truth, alone = rows[trial.outcome].fillna(rows[f"{trial.outcome}_answer"]), trial.alone(rows)
    aucs = roc_auc_score(truth, rows["score"].fillna(0)), roc_auc_score(truth, alone.fillna(alone.median()))
    return [
        trial.task + "".join(f", without {name}" for name in trial.without),
        trial.options,
        *(f"{count:,.0f}" for count in (len(rows), truth.sum(), rows["score"].isna().sum())),
        *(f"{auc:.3f}" for auc in aucs),
        f"{trial.target:.2f}",
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = [judge(trial, Path(scratch)) for trial in TRIALS]
    print_table(["Task", "Options", "Rows", "Cases", "Not assessed", "AUC", "One figure", "Target"], rows)


if __name__ == "__main__":
    main()
