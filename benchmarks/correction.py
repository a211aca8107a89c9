"""One correction, and saving the bands, among a million observations: the wait, and the bytes that stay."""

import argparse
import time
from collections.abc import Callable

import pandas as pd

from benchmarks.harness import print_table
from benchmarks.scale.databases import add_database_argument
from benchmarks.served import Server, served
from finaudit.demo.companies import KEY, OUTCOME, PERIOD, generate_companies

YEARS = 6


def _line(server: Server, portfolio: str, name: str, change: Callable[[], int]) -> list[object]:
    before = server.meters()
    began = time.monotonic()
    server.wait_until_ranked(portfolio, change(), pause=0.05)
    seconds = time.monotonic() - began
    server.wait_until_idle(portfolio)
    return [name, f"{seconds:.1f}", f"{(server.meters() - before).bytes / 1e6:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    add_database_argument(parser)
    args = parser.parse_args()
    table = generate_companies(args.rows // (YEARS - 1), YEARS).table[: args.rows]  # Some fail early.
    scored, known = (table[rows] for rows in (table[OUTCOME].isna(), table[OUTCOME].notna()))
    with served(args) as server:
        portfolio = server.portfolio()
        job = server.upload(portfolio, table, key=KEY, period=PERIOD, outcome=OUTCOME)
        server.wait_until_ranked(portfolio, job, pause=2)
        server.wait_until_idle(portfolio)

        def correct(rows: pd.DataFrame, number: int) -> Callable[[], int]:
            row = rows.iloc[[number]]
            return lambda: server.post(portfolio, row[[KEY, PERIOD]].assign(Cash=row["Cash"] * 2 + 1))

        def save_bands() -> int:
            [top] = server.call("GET", f"{portfolio}scores/?page_size=1")["results"]
            bands = {"high": top["score"] / 3, "medium": top["score"] / 10}
            return server.call("POST", f"model-runs/{top['model_run']}/bands/", json=bands)["id"]

        changes = {
            "The first correction": correct(scored, 0),
            "Another correction": correct(scored, len(scored) // 2),
            "Saving the bands": save_bands,
            "Correcting a row that has an outcome": correct(known, 0),
        }
        lines = [_line(server, portfolio, name, change) for name, change in changes.items()]
    print_table(["Change", "Seconds until the ranking shows it", "MB kept"], lines)


if __name__ == "__main__":
    main()
