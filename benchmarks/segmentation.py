"""Choosing k and segmenting us_bankruptcy.csv, beside the plain recipe on the same prepared rows.

The plain recipe is scikit-learn's KMeans on all rows, for k from 2 to 20, with ten reference sets each.
FinAudit's time also covers computing and scaling the ratios, the stability test and the names.

Then generated tables of 2,000 rows and columns, through `finaudit segment` and as the application's job.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from benchmarks.harness import FINAUDIT, measure, print_table, shared_data
from clustering.choice import centres
from clustering.segmentation import segment
from finaudit.cli.reading import add_reading_arguments, read_observations
from scoring.dataset import Dataset

WIDE = 2_000


def plain_recipe(points: np.ndarray) -> int:
    """Tibshirani's gap statistic and rule, then the final fit. Returns k."""
    rng, ks = np.random.default_rng(0), range(2, 21)
    gaps, errors = [], []
    for k in ks:
        noise = (rng.uniform(points.min(axis=0), points.max(axis=0), points.shape) for _ in range(10))
        reference = np.log(
            [KMeans(k, random_state=0).fit(each.astype(points.dtype)).inertia_ for each in noise]
        )
        gaps.append(reference.mean() - np.log(KMeans(k, random_state=0).fit(points).inertia_))
        errors.append(reference.std() * np.sqrt(1.1))
    chosen = next((k for at, k in enumerate(ks[:-1]) if gaps[at] >= gaps[at + 1] - errors[at + 1]), ks[-1])
    KMeans(chosen, random_state=0).fit(points)
    return chosen


def companies(rows: int | None) -> Dataset:
    parser = argparse.ArgumentParser()
    add_reading_arguments(parser)
    file = shared_data() / "tasks" / "us_bankruptcy.csv"
    dataset = read_observations(parser.parse_args([str(file), "--id", "company", "--period", "year"])).dataset
    return dataset.take(np.random.default_rng(0).permutation(len(dataset))[:rows]) if rows else dataset


def wide_tables() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """By name, the values and each row's true group. With the key, they have the most columns allowed."""
    rng = np.random.default_rng(0)
    truth, noise = rng.integers(0, 5, WIDE), rng.normal(size=(WIDE, WIDE - 1))
    amounts = np.exp(5 + 0.4 * rng.normal(size=(5, WIDE - 1))[truth] + 0.6 * noise)
    amounts[rng.random(amounts.shape) < 0.03] = np.nan
    return {"Amounts in five groups, 3% blank": (amounts, truth), "Noise": (noise, 0 * truth)}


def job_seconds(path: Path) -> float:
    """Import the file into a new installation beside it, and give the CPU time of the job that groups it."""
    import django

    os.environ.pop("DATABASE_URL", None)
    os.environ.update(DJANGO_SETTINGS_MODULE="finaudit.settings", FINAUDIT_HOME=str(path.with_suffix("")))
    django.setup()
    from django.core.files import File
    from django.core.management import call_command

    from finaudit.accounts.models import User
    from finaudit.jobs.runner import claim, run, run_pending
    from finaudit.peers.services import request_segmentation
    from finaudit.portfolios.imports.uploads import upload_file
    from finaudit.portfolios.services import create_portfolio

    call_command("migrate", verbosity=0)
    user = User.objects.create_user("benchmark@example.com")
    portfolio = create_portfolio(user=user, name="Benchmark")
    with path.open("rb") as file:
        upload_file(user=user, portfolio=portfolio, file=File(file), confirm=True)
    while portfolio.jobs.active().filter(kind__startswith="portfolios.") and (job := claim()):
        run(job, in_worker=False)
    portfolio.jobs.active().delete()
    portfolio.refresh_from_db()
    request_segmentation(user=user, portfolio=portfolio)
    start = time.process_time()
    run_pending()
    assert portfolio.segmentations.filter(state="active")
    return time.process_time() - start


def measure_wide() -> None:
    rows = []
    for name, (values, truth) in wide_tables().items():
        with tempfile.TemporaryDirectory() as folder:
            path, out = Path(folder, "wide.csv"), Path(folder, "groups.csv")
            pd.DataFrame(values.round(3)).add_prefix("figure_").rename(index="E{}".format).to_csv(
                path, index_label="id"
            )
            command = measure(*FINAUDIT, "segment", path, "--id", "id", "--out", out).cpu_seconds
            job = float(measure(sys.executable, "-m", "benchmarks.segmentation", "--job", path).output)
            groups = pd.read_csv(out)["peer_group"]
        rows.append(
            [
                name,
                groups.nunique(),
                f"{adjusted_rand_score(truth, groups):.3f}",
                f"{command:.1f}",
                f"{job:.1f}",
            ]
        )
    header = ["k", "Agreement with the truth", "CPU s, command (target: 15)", "CPU s, job (target: 15)"]
    print_table([f"{WIDE:,} rows by {WIDE:,} columns", *header], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, help="use a sample of this size, and skip the wide tables")
    parser.add_argument("--job", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.job:
        return print(job_seconds(args.job))
    dataset = companies(args.rows)

    start = time.perf_counter()
    found = segment(dataset)
    ours = time.perf_counter() - start
    points = found.space.points
    start = time.perf_counter()
    plain_k = plain_recipe(points)
    plain = time.perf_counter() - start

    inertia = ((points - centres(points, found.numbers)[found.numbers - 1]) ** 2).sum()
    ten_starts = KMeans(found.k, n_init=10, random_state=0).fit(points).inertia_
    print_table(
        [
            f"{len(dataset):,} rows",
            "k",
            "Seconds",
            "Speed (target: 5×)",
            "Inertia / ten-start KMeans (target: 1.02)",
        ],
        [
            ["FinAudit", found.k, f"{ours:.1f}", f"{plain / ours:.1f}×", f"{inertia / ten_starts:.4f}"],
            ["Plain recipe", plain_k, f"{plain:.1f}", "1×", ""],
        ],
    )
    print_table(["Peer group", "Rows"], [[group.name, f"{group.rows:,}"] for group in found.groups])
    if not args.rows:
        measure_wide()


if __name__ == "__main__":
    main()
