"""How long a colleague waits for a first ranking of 200 rows: alone, behind a feed, behind a wide import."""

import argparse
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.feed import EVERY_SECONDS, Feed
from benchmarks.harness import print_table
from benchmarks.scale.databases import add_database_argument
from benchmarks.served import Server, served

ROWS, COLUMNS = 200, 10


def _table(rows: int, columns: int) -> pd.DataFrame:
    """`columns` counts the key and the outcome, which the first two figures foretell."""
    chance = np.random.default_rng(0)
    figures = chance.normal(size=(rows, columns - 2)).round(3)
    failed = figures[:, 0] - figures[:, 1] + chance.normal(size=rows) > 1.2
    named = pd.DataFrame(figures).add_prefix("figure_")
    known = pd.Series(failed[: rows * 4 // 5], dtype=float)
    return named.assign(company=[f"C{n}" for n in range(rows)], failed=known)


def _first_ranking(server: Server) -> float:
    portfolio, began = server.portfolio(), time.monotonic()
    job = server.post(portfolio, _table(ROWS, COLUMNS), key="company", outcome="failed")
    server.wait_until_ranked(portfolio, job)
    return time.monotonic() - began


def _repeated(server: Server, times: int, lasts: Callable[[], object] = lambda: True) -> list[float]:
    """Colleagues come one after another, for as long as the other work lasts."""
    waits: list[float] = []
    while len(waits) < times and (not waits or lasts()):
        waits.append(_first_ranking(server))
        time.sleep(EVERY_SECONDS)  # for that colleague's own peer groups
    return waits


def _behind_the_feed(server: Server, args: argparse.Namespace) -> list[float]:
    feed, stop = Feed(server, args.entities, outcomes=True), threading.Event()
    with ThreadPoolExecutor() as pool:
        posting = pool.submit(feed.run, stop)
        try:
            time.sleep(2 * EVERY_SECONDS)
            return _repeated(server, args.times)
        finally:
            stop.set()
            posting.result()


def _behind_the_import(server: Server, args: argparse.Namespace) -> list[float]:
    wide = server.portfolio()
    server.upload(wide, _table(args.columns, args.columns), key="company", outcome="failed")
    return _repeated(
        server, 2 * args.times, lambda: server.call("GET", f"{wide}jobs/?active=true")["results"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=50_000, help="that are fed")
    parser.add_argument("--columns", type=int, default=2_000, help="and rows, of the wide import")
    parser.add_argument(
        "--times", type=int, default=3, help="colleagues in a row; twice that behind the import"
    )
    add_database_argument(parser)
    args = parser.parse_args()
    with served(args) as server:
        _first_ranking(server)  # The first loads what the others find loaded.
        server.wait_until_idle("portfolios/1/")
        waits = {
            "Alone": _repeated(server, args.times),
            "Behind the feed": _behind_the_feed(server, args),
            "Behind the wide import": _behind_the_import(server, args),
        }
    alone = median(waits["Alone"])
    print_table(
        ["A first ranking", "Colleagues", "Median s", "Slowest s", "Slowest, times the median alone"],
        [
            [name, len(each), f"{median(each):.1f}", f"{max(each):.1f}", f"{max(each) / alone:.1f}"]
            for name, each in waits.items()
        ],
    )


if __name__ == "__main__":
    main()
