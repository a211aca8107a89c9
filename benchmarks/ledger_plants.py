"""Twenty irregular payments of several kinds, drawn at random for a list of real ones."""

import numpy as np
import pandas as pd

from finaudit.books.examining.examination import examine
from finaudit.books.journal.lines import Lines
from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.table import Table

# Below this, a plant cannot be told from the thousands of repeats that the real file already has.
SMALLEST = 2_000


def plant(payments: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Rows with the payments' columns and a `kind`."""
    chance = np.random.default_rng(seed)
    amounts = payments["Amount"].astype(float)
    by_vendor = amounts.groupby(payments["VendorNum"]).agg(["size", "median"])
    regulars = by_vendor[(by_vendor["size"] >= 10) & (by_vendor["median"] > 0)]
    sizeable = payments[amounts >= SMALLEST]
    year = pd.date_range(payments["Date"].min(), payments["Date"].max())
    rows: list[tuple[str, ...]] = []

    def new(kind: str, *parts: float, vendor: str = "", weekend: bool = False) -> None:
        vendor = vendor or chance.choice(regulars.index if chance.random() < 0.7 else by_vendor.index)
        days = year[(year.day_of_week >= 5) == weekend]
        day = f"{days[chance.integers(len(days))]:%Y-%m-%d}"
        rows.extend((kind, vendor, day, f"{chance.integers(10**5, 10**7)}", f"{part:.2f}") for part in parts)

    def again(kind: str, days: int = 0, suffix: str = "") -> None:
        vendor, day, invoice, amount = sizeable.iloc[chance.integers(len(sizeable))]
        rows.append(
            (
                kind,
                vendor,
                f"{pd.Timestamp(day) + pd.Timedelta(days=days):%Y-%m-%d}",
                invoice + suffix,
                amount,
            )
        )

    def limit() -> int:
        return int(chance.choice([5_000, 10_000, 25_000, 50_000]))

    for _ in range(3):
        again("Duplicate")
        again("Near-duplicate", int(chance.integers(1, 15)), chance.choice(["", "A", "-1"]))
        new("Round amount", chance.integers(2, 30) * 5_000)
        new("Just under a limit", limit() * chance.uniform(0.98, 0.9999))
        vendor = chance.choice(regulars.index)
        new("Out of line for the vendor", regulars["median"][vendor] * chance.uniform(20, 100), vendor=vendor)
    new("Split under a limit", *limit() * chance.uniform(0.8, 0.99, 3))
    for _ in range(2):
        new("Weekend", chance.uniform(10_000, 80_000), weekend=True)
    return pd.DataFrame(rows, columns=["kind", *payments.columns])


def find_plants(payments: pd.DataFrame, planted: pd.DataFrame) -> pd.DataFrame:
    """Each plant's kind, and whether its finding ranks within 1% of the number of lines, by default."""
    table = Table.from_frame(pd.concat([payments, planted.drop(columns="kind")]))
    journal = read_journal(table, JournalMapping())
    lines = Lines(journal.lines, journal.decimals)
    rank = examine(lines, {}).ranking.finding[lines.entry[len(payments) :]]
    return planted[["kind"]].assign(found=(rank > 0) & (rank <= len(lines) // 100))
