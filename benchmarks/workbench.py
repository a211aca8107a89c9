"""“Compare all” beside one AutoGluon run, and tuned `xgboost` beside a grid search, on the blank rows."""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.harness import FINAUDIT, measure, print_table
from benchmarks.ranking import TASKS, add_environment_argument, peers_python, run_peer

TUNED = ("--model", "xgboost", "--tuning", "halving")


def main() -> None:
    tasks = {task.name: task for task in TASKS if task.target}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=tasks, default=list(tasks), help="to tune on")
    add_environment_argument(parser)
    args = parser.parse_args()
    python = peers_python(args.environment)

    with tempfile.TemporaryDirectory() as scratch:
        out, task = Path(scratch) / "scores.csv", tasks["us_bankruptcy"]
        print("Comparing all models", file=sys.stderr)
        # The time includes reading the file and a whole ranking with the default model.
        ours = measure(*FINAUDIT, "rank", task.file, *task.options, "--compare", "--out", out).seconds
        theirs = run_peer(task, "autogluon", python, out)["seconds"]
        print_table(
            ["Task", "Compare all, seconds", "AutoGluon, seconds", "Time / AutoGluon's", "Target"],
            [[task.name, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}", "under 1"]],
        )

        rows = []
        for task in (tasks[name] for name in args.tasks):
            print(f"Tuning on {task.name}", file=sys.stderr)
            seconds = measure(*FINAUDIT, "rank", task.file, *task.options, *TUNED, "--out", out).seconds
            auc = task.judge(pd.read_csv(out, low_memory=False))["auc"]
            grid = run_peer(task, "grid_search", python, out)
            quality = f"{auc:.4f}", f"{grid['auc']:.4f}", f"{auc - grid['auc']:+.4f}"
            cost = f"{seconds:.1f}", f"{grid['seconds']:.1f}", f"{seconds / grid['seconds']:.2f}"
            rows.append([task.name, *quality, *cost, "−0.003, 0.33"])
    titles = ["Task", "Tuned AUC", "Grid search's AUC", "Difference", "Seconds", "Grid search's seconds"]
    print_table([*titles, "Time / grid search's", "Target"], rows)


if __name__ == "__main__":
    main()
