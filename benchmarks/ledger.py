"""`finaudit ledger` against pandas reading the same file, queries of its lines, false alarms, and plants."""

import re
import sys
import tempfile
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from benchmarks.harness import FINAUDIT, measure, print_table, shared_data
from benchmarks.ledger_plants import find_plants, plant
from finaudit.demo.journal import generate_journal

SEEDS = range(100, 110)
PUBLIC = (
    "client/journal.csv.gz",
    "payments/corporate_payments.csv.gz",
    "quickbooks/journal.csv",
    "quickbooks/general_ledger.xlsx",
    "audit_files/*",
)
_READ = "import sys, pandas; pandas.read_csv(sys.argv[1])"


def write_files(folder: Path, lines: int, payments: Path) -> None:
    """A generated journal, and copies of a real year's payments, each with its own vendors and invoices."""
    generate_journal(lines // 2).to_csv(folder / "journal.csv", index=False)
    year = pd.read_csv(payments, dtype="str", keep_default_na=False)
    for n, start in enumerate(range(0, lines, len(year)), 1):
        copy = year.assign(VendorNum=f"{n}" + year["VendorNum"], InvNum=f"{n}" + year["InvNum"])
        copy.head(lines - start).to_csv(folder / "payments.csv", index=False, header=n == 1, mode="a")


def speed(name: str, path: Path, runs: int) -> list[str]:
    """Whole processes, each as the best of its runs."""
    commands = [(sys.executable, "-c", _READ, path), (*FINAUDIT, "ledger", path, "--out", f"{path}.out.csv")]
    reads, tests = zip(*([measure(*command) for command in commands] for _ in range(runs)), strict=True)
    peer, own = (min(cost.seconds for cost in costs) for costs in (reads, tests))
    memory = (f"{max(cost.megabytes for cost in costs):,.0f} MB" for costs in (reads, tests))
    return [name, f"{peer:.2f} s", f"{own:.2f} s", f"{own / peer:.1f}", *memory]


def flagged_share(path: Path, out: Path) -> list[str]:
    said = measure(*FINAUDIT, "ledger", path, "--out", out).output
    lines, flagged = (
        int(re.findall(p, said)[0].replace(",", "")) for p in (r"Lines +([\d,]+)", r"([\d,]+) flagged")
    )
    return [f"{path.parent.name}/{path.name}", f"{lines:,}", f"{flagged:,}", f"{flagged / lines:.1%}"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    args, source = parser.parse_args(), shared_data() / "payments" / "corporate_payments.csv.gz"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(write_files, folder, args.lines, source).result()
        print_table(
            [
                f"{args.lines:,} lines",
                "pandas.read_csv",
                "finaudit ledger",
                "Ratio",
                "pandas' memory",
                "Memory",
            ],
            [
                speed("Generated journal, every test", folder / "journal.csv", args.runs),
                speed("Real payments, repeated", folder / "payments.csv", args.runs),
            ],
        )
        print(measure(sys.executable, "-m", "benchmarks.ledger_queries", folder / "journal.csv").output)
        files = [path for pattern in PUBLIC for path in sorted(shared_data().glob(pattern))]
        shares = [flagged_share(path, folder / "flagged.csv") for path in files]
        print_table(["Public ledger", "Lines", "Flagged", "Share"], shares)
    payments = pd.read_csv(source, dtype="str", keep_default_na=False)
    found = pd.concat([find_plants(payments, plant(payments, seed)).assign(seed=seed) for seed in SEEDS])
    by_seed = found.groupby("seed")["found"].sum()
    print_table(
        ["Planted in the real payments", "In the top 1%"],
        [
            *(
                (kind, f"{rows.sum()} of {len(rows)}")
                for kind, rows in found.groupby("kind", sort=False)["found"]
            ),
            (
                f"Of twenty, over {len(SEEDS)} seeds",
                f"{by_seed.min()} to {by_seed.max()}, mean {by_seed.mean():.1f}",
            ),
        ],
    )


if __name__ == "__main__":
    main()
