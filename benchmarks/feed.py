"""One observation is posted every three seconds to a large portfolio. What does a day of that cost?"""

import argparse
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import islice

import numpy as np
import pandas as pd

from benchmarks.harness import print_table
from benchmarks.scale.databases import add_database_argument
from benchmarks.served import Server, served
from finaudit.demo.companies import KEY, OUTCOME, PERIOD, generate_companies

EVERY_SECONDS, DAY = 3, 86_400


class Feed:
    """Posts bring a company's next year. With outcomes, every other one brings an earlier year's outcome."""

    def __init__(self, server: Server, entities: int, *, outcomes: bool) -> None:
        self.server, self.portfolio = server, server.portfolio()
        table = generate_companies(entities, 2).table
        first = table[PERIOD] == table[PERIOD].min()
        stored, self._next_year = table[first].copy(), table[~first].drop(columns=OUTCOME)
        self._outcomes = stored[[KEY, PERIOD, OUTCOME]][len(stored) // 2 :] if outcomes else None
        stored.loc[stored.index[len(stored) // 2 :], OUTCOME] = np.nan
        roles = {"key": KEY, "period": PERIOD} | ({"outcome": OUTCOME} if outcomes else {})
        job = server.upload(self.portfolio, stored if outcomes else stored.drop(columns=OUTCOME), **roles)
        server.wait_until_ranked(self.portfolio, job, pause=1)
        self._rows = self._all_rows()
        self._send(next(self._rows))  # The first loads what the others find loaded.
        server.wait_until_idle(self.portfolio)

    def _all_rows(self) -> Iterator[pd.DataFrame]:
        for number in range(len(self._next_year)):
            yield self._next_year.iloc[[number]]
            if self._outcomes is not None:
                yield self._outcomes.iloc[[number % len(self._outcomes)]]

    def _send(self, row: pd.DataFrame) -> float:
        began = time.monotonic()
        self.server.wait_until_ranked(self.portfolio, self.server.post(self.portfolio, row), pause=0.25)
        return time.monotonic() - began

    def run(self, stop: threading.Event, posts: int | None = None) -> list[float]:
        """The seconds until each post was ranked. The next is sent on time, whether or not it was."""
        with ThreadPoolExecutor(32) as pool:
            sent = []
            for row in islice(self._rows, posts):
                sent.append(pool.submit(self._send, row))
                if stop.wait(EVERY_SECONDS):
                    break
            return [each.result() for each in sent]

    def gathered_work(self) -> tuple[float, float]:
        """Run what the posts put off, now. Return its CPU seconds, as often as a day has it, and its bytes.

        The bytes count once, since the next time's snapshot and peer groups take the place of these.
        """
        self.server.wait_until_idle(self.portfolio)
        waiting = self.server.call("GET", f"{self.portfolio}jobs/?state=queued")["results"]
        if not (pauses := [_moment(job["run_after"]) - _moment(job["created_at"]) for job in waiting]):
            return 0, 0
        before = self.server.meters()
        self.server.sql("UPDATE jobs_job SET run_after = created_at WHERE state = 'queued'")
        self.server.wait_until_idle(self.portfolio)
        cost, times = self.server.meters() - before, DAY / min(pauses)
        return cost.cpu_seconds * times, max(0, cost.bytes)


def _moment(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def _line(server: Server, args: argparse.Namespace, outcomes: str) -> list[object]:
    feed = Feed(server, args.entities, outcomes=outcomes == "with")
    before = server.meters()
    waits = feed.run(threading.Event(), args.posts)
    cost = server.meters() - before
    later_cpu, later_bytes = feed.gathered_work()
    return [
        outcomes.capitalize(),
        *(f"{seconds:.1f}" for seconds in (np.median(waits), max(waits))),
        f"{cost.cpu_seconds / cost.seconds:.1%}",
        f"{later_cpu / DAY:.1%}",
        f"{cost.bytes / len(waits) * DAY / EVERY_SECONDS / 1e9:.2f}",
        f"{later_bytes / 1e9:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=50_000)
    parser.add_argument("--posts", type=int, default=12)
    parser.add_argument("--outcomes", choices=["without", "with"], nargs="+", default=["without", "with"])
    add_database_argument(parser)
    args = parser.parse_args()
    with served(args) as server:
        lines = [_line(server, args, outcomes) for outcomes in args.outcomes]
    ranked = ["Median s until ranked", "Slowest"]
    print_table(
        ["Outcomes", *ranked, "Share of a core", "+ gathered work", "GB a day", "+ gathered work"], lines
    )


if __name__ == "__main__":
    main()
