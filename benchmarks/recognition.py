"""How much of a ranking's success on audit_opinion comes from recognising companies that it learnt from.

The companies are dealt into five groups. Each group's blank rows are scored with all outcomes given, and
again with that group's own earlier outcomes withheld. Neither model is given the companies' keys as a column.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from benchmarks.harness import print_table
from benchmarks.ranking import PEERS, TASKS, add_environment_argument, our_scores, peer_scores, peers_python

GROUPS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", choices=PEERS, default="autogluon")
    add_environment_argument(parser)
    args = parser.parse_args()
    python, task = peers_python(args.environment), next(t for t in TASKS if t.name == "audit_opinion")
    table = pd.read_csv(task.file)
    group = dict(zip(table[task.key], pd.factorize(table[task.key])[0] % GROUPS, strict=True))

    with tempfile.TemporaryDirectory() as scratch:
        out, withheld = Path(scratch) / "scores.csv", replace(task, changed=Path(scratch) / "task.csv")
        rows = []
        for name, score in {
            "FinAudit": lambda given: our_scores(given, 0, out)[0],
            PEERS[args.peer]: lambda given: peer_scores(given, args.peer, python, out)[0],
        }.items():
            parts = []
            for number in range(GROUPS):
                outcome = table[task.outcome].mask(table[task.key].map(group) == number)
                table.assign(**{task.outcome: outcome}).to_csv(withheld.source, index=False)
                scored = score(withheld)
                parts.append(scored[scored[task.key].map(group) == number])
            results = task.judge(score(task)), task.judge(pd.concat(parts))
            rows.append([name, *(f"{found['auc']:.3f} / {found['precision']:.3f}" for found in results)])
    print_table(["AUC / average precision", "Companies it learnt from", "Companies it never saw"], rows)


if __name__ == "__main__":
    main()
