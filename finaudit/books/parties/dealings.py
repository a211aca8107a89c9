"""What a journal shows of each party: the cash that was paid to it or received from it."""

import numpy as np
import pandas as pd

from finaudit.books.journal.grouping import sum_by
from finaudit.books.journal.lines import Lines
from finaudit.books.parties.likeness import name_words, plain
from finaudit.readers.accounts.items import AccountItem
from finaudit.readers.journal.fields import Field as Line
from finaudit.readers.parties.fields import Field
from finaudit.readers.parties.reading import PartyList
from scoring.errors import DataError


def cash_moves(listed: PartyList, lines: Lines, *, received: bool) -> pd.DataFrame:
    """One row for each line of a payment, or of a receipt.

    Its columns are `party` (a position in the list, or -1), `name` as the journal has it, `day`, `poster`,
    and `amount` in the list's minor units.
    """
    if not lines.has(Line.PARTY):
        raise DataError("The ledger has no column for the vendor or customer.")
    sign, cash = -1 if received else 1, lines.on(AccountItem.CASH)
    if not lines.double_entry:  # a list of payments
        moved = sign * lines.amount > 0
    elif cash.any():
        moved = ~cash & (sign * sum_by(lines.entry, lines.amount * cash) < 0)[lines.entry]
    else:
        raise DataError("The ledger names no account as a bank or cash account, so its payments are unknown.")
    at = np.flatnonzero(moved & (lines.line_party > 0))
    names, party = lines.coded(Line.PARTY)[1], lines.line_party[at]
    return pd.DataFrame(
        {
            "party": _positions(listed.parties, pd.Series(names))[party],
            "name": names[party],
            "day": np.where(lines.dated[at], lines.day[at], np.nan),
            "poster": lines.coded(Line.POSTER)[1][lines.codes(Line.POSTER)[at]],
            "amount": np.rint(sign * lines.amount[at] * 10.0 ** (listed.decimals - lines.decimals)).astype(
                "int64"
            ),
        }
    )


def _positions(parties: pd.DataFrame, written: pd.Series) -> np.ndarray:
    """By key, by the very name, or else by the name without its legal form."""
    found = pd.Series(np.nan, written.index)
    for field, spell in ((Field.KEY, plain), (Field.NAME, plain), (Field.NAME, name_words)):
        own = spell(parties[field])
        own = own[own != ""].drop_duplicates()
        found = found.fillna(spell(written).map(pd.Series(own.index, own)))
    return found.fillna(-1).to_numpy("int64")
