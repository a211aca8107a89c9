"""`finaudit rank` with its defaults beside AutoGluon and XGBoost, on the blank rows of six public tasks."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from sklearn import metrics

from benchmarks.harness import FINAUDIT, ROOT, measure, print_table, shared_data

PEERS = {"autogluon": "AutoGluon", "xgboost": "XGBoost, defaults", "grid_search": "XGBoost, grid search"}
_RECORD = ("--outcome-known-after", "12")
PEER_PACKAGES = ("autogluon.tabular[lightgbm,catboost]", "xgboost<3.2")


@dataclass(frozen=True)
class Variant:
    """A further run of FinAudit: with `options`, or with a column of the blank rows `in_thousands`."""

    target: str
    options: tuple[str, ...] = ()
    in_thousands: str = ""

    @property
    def label(self) -> str:
        return f"FinAudit, {' '.join(self.options) or f'{self.in_thousands} in thousands'}"


@dataclass(frozen=True)
class Task:
    name: str
    key: str
    outcome: str
    target: str
    period: str | None = None
    loss: str | None = None
    variants: tuple[Variant, ...] = ()
    changed: Path | None = None

    @property
    def source(self) -> Path:
        """What is ranked: the task's file, or a changed copy."""
        return self.changed or self.file

    @property
    def file(self) -> Path:
        return shared_data() / "tasks" / f"{self.name}.csv"

    @property
    def options(self) -> list[str]:
        named = {"--id": self.key, "--period": self.period, "--outcome": self.outcome, "--loss": self.loss}
        return [part for option, column in named.items() if column for part in (option, column)]

    def judge(self, scored: pd.DataFrame) -> dict[str, float]:
        """The figures of `score`, and of `expected_loss` where there is one, against the answers."""
        answers = pd.read_csv(self.file.with_suffix(".answers.csv"))
        on = [name for name in (self.key, self.period) if name in answers]
        rows = answers.merge(scored, on=on, how="left", validate="one_to_one")
        truth, score = rows[self.outcome], rows["score"]
        figures = {
            "auc": metrics.roc_auc_score(truth, score),
            "precision": metrics.average_precision_score(truth, score),
            "top": truth[score.nlargest(round(len(rows) / 100)).index].sum(),
            "brier": metrics.brier_score_loss(truth, score),
        }
        if "expected_loss" in rows:
            figures["rmse"] = metrics.root_mean_squared_error(rows[self.loss], rows["expected_loss"])
        return figures


TASKS = (
    Task("us_bankruptcy", "company", "bankrupt", "0.925, 0.275, top 35", period="year"),
    Task("polish_bankruptcy", "company", "bankrupt", "0.990, 0.94"),
    Task(
        "loan_loss",
        "loan",
        "default",
        "0.726, 0.345, RMSE 25.05",
        period="issued",
        loss="loss",
        variants=(Variant("0.71", in_thousands="annual_inc"),),
    ),
    Task("card_default", "account", "default", "0.782, 0.558"),
    Task(
        "audit_opinion", "company", "modified", "", period="year", variants=(Variant("0.92, 0.80", _RECORD),)
    ),
    Task("audit_adjustment", "company", "adjusted", "", period="year", variants=(Variant("", _RECORD),)),
)


def add_environment_argument(parser: argparse.ArgumentParser) -> None:
    folder = os.environ.get("FINAUDIT_PEERS") or Path.home() / ".cache" / "finaudit-peers"
    parser.add_argument("--environment", type=Path, default=folder, help="the peers' (or FINAUDIT_PEERS)")


def peers_python(folder: Path) -> Path:
    """The Python of the peers' own environment, which is built the first time."""
    python = folder / "bin" / "python"
    if not any(folder.glob("lib/*/site-packages/autogluon")):
        print(f"Installing the peers in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER_PACKAGES], check=True)
    return python


def our_scores(task: Task, seed: int, out: Path, *more: str) -> tuple[pd.DataFrame, float]:
    """With the seconds that they took."""
    cost = measure(*FINAUDIT, "rank", task.source, *task.options, *more, "--seed", seed, "--out", out)
    return pd.read_csv(out, low_memory=False), cost.seconds


def peer_scores(task: Task, peer: str, python: Path, out: Path) -> tuple[pd.DataFrame, float]:
    identity = [name for name in (task.key, task.period) if name]
    script, dropped = ROOT / "benchmarks" / "ranking_peers.py", filter(None, [*identity, task.loss])
    cost = measure(python, "-I", script, peer, task.source, out, task.outcome, *dropped)
    table = pd.read_csv(task.source)
    blank = table.loc[table[task.outcome].isna(), identity]
    return blank.assign(score=pd.read_csv(out)["score"].to_numpy()), cost.seconds


def run_finaudit(task: Task, seeds: int, out: Path, *more: str) -> dict[str, float]:
    runs = (our_scores(task, seed, out, *more) for seed in range(seeds))
    return (
        pd.DataFrame(task.judge(scores) | {"seconds": seconds} for scores, seconds in runs).mean().to_dict()
    )


def run_variant(task: Task, variant: Variant, seeds: int, out: Path) -> dict[str, float]:
    if column := variant.in_thousands:
        task, table = replace(task, changed=out.with_name("changed.csv")), pd.read_csv(task.file)
        table[column] = table[column].where(table[task.outcome].notna(), table[column] / 1000)
        table.to_csv(task.source, index=False)
    return run_finaudit(task, seeds, out, *variant.options)


def run_peer(task: Task, peer: str, python: Path, out: Path) -> dict[str, float]:
    scores, seconds = peer_scores(task, peer, python, out)
    return task.judge(scores) | {"seconds": seconds}


def rows_of(task: Task, results: dict[str, dict[str, float]]) -> Iterator[list[str]]:
    autogluon = results.get(PEERS["autogluon"])
    targets = {"FinAudit": task.target} | {variant.label: variant.target for variant in task.variants}
    for name, found in results.items():
        ratios = [f"{found[of] / autogluon[of]:.3f}" if autogluon else "" for of in ("brier", "seconds")]
        yield [
            *(task.name, name, f"{found['auc']:.4f}", f"{found['precision']:.4f}", f"{found['top']:g}"),
            f"{found['rmse']:.2f}" if "rmse" in found else "",
            *(f"{found['brier']:.5f}", ratios[0], f"{found['seconds']:.1f}", ratios[1]),
            targets.get(name, ""),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="FinAudit's figures are means over this many")
    parser.add_argument("--tasks", nargs="+", choices=[task.name for task in TASKS])
    parser.add_argument(
        "--peers", nargs="*", choices=PEERS, default=list(PEERS), help="none for FinAudit alone"
    )
    add_environment_argument(parser)
    args = parser.parse_args()

    rows: list[list[str]] = []
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "scores.csv"
        for task in (task for task in TASKS if not args.tasks or task.name in args.tasks):
            print(task.name, file=sys.stderr)
            results = {"FinAudit": run_finaudit(task, args.seeds, out)}
            results |= {each.label: run_variant(task, each, args.seeds, out) for each in task.variants}
            for peer in args.peers:
                results[PEERS[peer]] = run_peer(task, peer, peers_python(args.environment), out)
            rows += rows_of(task, results)
    quality = ["Task", "Model", "AUC", "Average precision", "Cases in top 1%", "RMSE of loss", "Brier"]
    print_table([*quality, "Brier / AutoGluon's", "Seconds", "Time / AutoGluon's", "Target"], rows)


if __name__ == "__main__":
    main()
