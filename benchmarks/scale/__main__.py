"""Time every page, endpoint, export, job and command at each size, with 10,000 cases."""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.scale.databases import add_database_argument, databases
from benchmarks.scale.installation import measure_installation
from benchmarks.scale.report import print_report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000], metavar="ROWS")
    add_database_argument(parser)
    parser.add_argument(
        "--slow-up-to",
        type=int,
        default=0,
        metavar="ROWS",
        help="up to this size, also time further jobs, long workbooks, backups and the file commands",
    )
    parser.add_argument("--only", default="", metavar="PATTERN", help="of names of addresses and commands")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="build there, or reuse what was built")
    parser.add_argument("--cpu", action="store_true", help="show CPU time, without a database server's")
    parser.add_argument("--lines", type=int, default=12, help="in each table, if fewer miss a target")
    args = parser.parse_args()
    if args.keep and args.database == "postgresql":
        parser.error("To keep PostgreSQL's databases, give --database the URL of a server.")

    readings = {}
    with tempfile.TemporaryDirectory() as folder, databases(args.database) as database:
        for size in sorted(args.sizes):
            start, url = time.monotonic(), database(f"scale_{size}")
            home = Path(args.keep or folder).resolve() / f"{'postgresql' if url else 'sqlite'}-{size}"
            arguments = (home, url, size, args.only, size <= args.slow_up_to)
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                readings[size] = process.submit(measure_installation, *arguments).result()
            print(f"{size:,} observations took {time.monotonic() - start:.0f} s.", file=sys.stderr)
    print_report(readings, "cpu_seconds" if args.cpu else "seconds", args.lines)


if __name__ == "__main__":
    main()
