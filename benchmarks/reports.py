"""Topics of discussions.parquet, beside the usual recipe: 31 LDA topics with scikit-learn's defaults.

Each runs as a whole process, from the file to a table of shares. FinAudit's also measures style, change and
disclosures. A report is right if its five nearest other filers of the year, by cosine and weighted by it,
vote for its industry.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import FINAUDIT, measure, print_table, shared_data


def usual_recipe(source: str, out: str) -> None:
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.feature_extraction.text import CountVectorizer

    counts = CountVectorizer(
        stop_words="english", token_pattern="[a-z]{3,}", min_df=5, max_df=0.9
    ).fit_transform(pd.read_parquet(source)["text"])
    shares = LatentDirichletAllocation(31, random_state=0).fit_transform(counts)
    pd.DataFrame(shares).add_prefix("topic_").to_csv(out, index=False)


def right_industries(reports: pd.DataFrame, shares: np.ndarray) -> float:
    unit = shares / np.linalg.norm(shares, axis=1, keepdims=True)
    years, filers, industries = (pd.factorize(reports[name])[0] for name in ("year", "cik", "industry"))
    right = []
    for row, likeness in enumerate(unit @ unit.T):
        others = np.flatnonzero((years == years[row]) & (filers != filers[row]))
        nearest = others[np.argsort(-likeness[others], kind="stable")[:5]]
        right.append(np.bincount(industries[nearest], likeness[nearest]).argmax() == industries[row])
    return float(np.mean(right))


def main() -> None:
    source = shared_data() / "reports" / "discussions.parquet"
    reports = pd.read_parquet(source, columns=["cik", "year", "industry"])
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "topics.csv"
        options = ("--id", "cik", "--period", "year", "--text", "text", "--out", out)
        commands = {
            "31 LDA topics": (sys.executable, "-m", "benchmarks.reports", source, out),
            "FinAudit": (*FINAUDIT, "reports", source, *options),
        }
        results = {}
        for name, command in commands.items():
            cost = measure(*command)
            results[name] = (
                cost,
                right_industries(reports, pd.read_csv(out).filter(regex="^topic_").to_numpy()),
            )
    usual = results["31 LDA topics"][0]
    print_table(
        [
            f"{len(reports)} discussions",
            "Industry right (target: 70%)",
            "Seconds",
            "CPU seconds",
            "Time (target: 0.5)",
        ],
        [
            [
                name,
                f"{right:.1%}",
                f"{cost.seconds:.1f}",
                f"{cost.cpu_seconds:.1f}",
                f"{cost.seconds / usual.seconds:.2f}",
            ]
            for name, (cost, right) in results.items()
        ],
    )


if __name__ == "__main__":
    usual_recipe(*sys.argv[1:]) if len(sys.argv) > 1 else main()
