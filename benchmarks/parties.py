"""Pairing the parties of a list must not grow with the square: 10,000 against 100,000, with planted twins."""

import time
from random import Random

import pandas as pd

from benchmarks.harness import print_table
from finaudit.books.parties.ranking import rank_parties
from finaudit.readers.parties.fields import PartyMapping
from finaudit.readers.parties.reading import read_parties
from finaudit.readers.table import Table

SIZES, RUNS, PAIRS = (10_000, 100_000), 3, 100
_SYLLABLES = [start + end for start in "bcdfghklmnprstvw" for end in ("a", "en", "i", "or", "ul")]
_TRADES = ("Haulage", "Foods", "Print", "Timber", "Systems", "Cleaning")


def vendors(size: int) -> tuple[pd.DataFrame, set[str]]:
    """The list, and the keys of its planted pairs: half share a bank account, and half all but a name."""
    rng = Random(size)

    def word() -> str:
        return "".join(rng.choices(_SYLLABLES, k=4)).title()

    rows = [
        {
            "Vendor ID": f"V{number}",
            "Vendor name": f"{word()} {rng.choice(_TRADES)} Ltd",
            "Address": f"{rng.randint(1, 200)} {word()} Road",
            "VAT number": f"GB{rng.randint(2 * 10**8, 10**9 - 1)}",
            "Sort code": str(rng.randint(200_000, 999_999)),
            "Bank account": str(rng.randint(2 * 10**7, 10**8 - 1)),
        }
        for number in range(size)
    ]
    planted = rng.sample(rows, 2 * PAIRS)
    for number, (one, other) in enumerate(zip(planted[::2], planted[1::2], strict=True)):
        if number % 2:
            other |= {name: one[name] for name in ("Sort code", "Bank account")}
        else:
            other["Vendor name"] = one["Vendor name"][:3] + one["Vendor name"][4:]
    return pd.DataFrame(rows), {row["Vendor ID"] for row in planted}


def main() -> None:
    results, first = [], 0.0
    for size in SIZES:
        frame, planted = vendors(size)
        listed, seconds = read_parties(Table.from_frame(frame), PartyMapping()), []
        for _ in range(RUNS):
            began = time.process_time()
            parties = rank_parties(listed).parties
            seconds.append(time.process_time() - began)
        flagged, first = set(parties["key"][parties["signs"].str.len() > 0]), first or min(seconds)
        found = f"{len(flagged & planted)} of {len(planted)}"
        results.append(
            [f"{size:,}", f"{min(seconds):.2f}", f"{min(seconds) / first:.1f}", found, len(flagged - planted)]
        )
    print_table(
        ["Parties", "CPU seconds", "Times the first", "Planted parties flagged", "Others flagged"], results
    )


if __name__ == "__main__":
    main()
