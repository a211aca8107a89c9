"""Time every page, endpoint, export, job and command at each size, with 10,000 cases."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.scale.databases import add_database_argument, databases
from benchmarks.scale.installation import Installation
from benchmarks.scale.metering import Reading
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

    with tempfile.TemporaryDirectory() as folder, databases(args.database) as database:
        installations = []
        for size in sorted(args.sizes):
            url = database(f"scale_{size}")
            home = Path(args.keep or folder).resolve() / f"{'postgresql' if url else 'sqlite'}-{size}"
            installations.append(Installation(home, url, size, args.only, size <= args.slow_up_to))
        readings = {each.size: _alone(each, each.build) for each in installations}
        for size, reading in _pages(installations):
            readings[size].append(reading)
        for each in installations:
            readings[each.size] += _alone(each, each.time_the_rest)
    print_report(readings, "cpu_seconds" if args.cpu else "seconds", args.lines)


def _alone(installation: Installation, work: Callable[[], list[Reading]]) -> list[Reading]:
    print(f"{installation.size:,} observations: {work.__name__.replace('_', ' ')}", file=sys.stderr)
    with installation.process() as process:
        return process.submit(work).result()


def _pages(installations: list[Installation]) -> Iterator[tuple[int, Reading]]:
    """Each page at one size straight after the other, so that a busy moment slows them alike."""
    with ExitStack() as stack:
        servers = {each: stack.enter_context(each.process()) for each in installations}
        for name in servers[installations[0]].submit(installations[0].page_names).result():
            for each, server in servers.items():
                yield from ((each.size, found) for found in server.submit(each.time_page, name).result())


if __name__ == "__main__":
    main()
