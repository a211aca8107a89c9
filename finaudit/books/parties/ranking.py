"""A list's parties, riskiest first, with their reasons."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from finaudit.books.journal.lines import Lines
from finaudit.books.parties.dealings import cash_moves
from finaudit.books.parties.signs import PartyFacts, PartySign, signs_of
from finaudit.readers.parties.fields import Field
from finaudit.readers.parties.reading import PartyList
from scoring.errors import DataError

_UNLISTED = 4


@dataclass(frozen=True, eq=False)
class PartyRanking:
    """`parties` has `rank`, `row`, `key`, `name`, `amount` (minor units), `signs` and `reasons` (lists).

    One that was paid and is not on the list has no row or key. `notes` are about the list as a whole.
    """

    parties: pd.DataFrame
    notes: list[str]


def rank_parties(
    listed: PartyList, ledger: Lines | None = None, staff: PartyList | None = None
) -> PartyRanking:
    notes: list[str] = []
    payments = _payments(listed, ledger, notes)
    evidence = PartyFacts(listed, staff, payments, notes)
    parties = listed.parties[["row", Field.KEY, Field.NAME]].assign(amount=evidence.size)
    signs = signs_of(evidence)
    if payments is not None:
        unlisted = payments[payments["party"] < 0].groupby("name", as_index=False)["amount"].sum()
        unlisted.index += len(parties)
        parties = pd.concat([parties, unlisted.assign(key="")]).astype({"row": "Int64"})
        said = "Was paid " + evidence.money(unlisted["amount"]) + " and is not on the list."
        signs.append(PartySign("Not on the list", _UNLISTED, said))
    tables = [
        pd.DataFrame({"sign": each.name, "weight": each.weight, "reason": each.sentences}) for each in signs
    ]
    hits = pd.concat([pd.DataFrame(columns=["sign", "weight", "reason"]), *tables]).astype({"weight": float})
    by_party = hits.sort_values("weight", ascending=False, kind="stable").groupby(level=0)
    # What is at stake orders parties with like signs, and never outweighs a sign twice as strong.
    points = by_party["weight"].sum().reindex(parties.index, fill_value=0) * (
        1 + parties["amount"].rank(pct=True) / 2
    )
    for name, column in (("signs", "sign"), ("reasons", "reason")):
        found = by_party[column].agg(list).to_dict()
        parties[name] = [found.get(position, []) for position in parties.index]
    parties = parties.iloc[np.lexsort((-parties["amount"], -points))].reset_index(drop=True)
    return PartyRanking(parties.assign(rank=parties.index + 1).astype({"amount": "int64"}), notes)


def _payments(listed: PartyList, ledger: Lines | None, notes: list[str]) -> pd.DataFrame | None:
    """Only for a full list of vendors: an aged list leaves out those who are owed nothing."""
    if ledger is None or listed.customers or len(listed.ages.columns):
        return None
    try:
        payments = cash_moves(listed, ledger, received=False)
    except DataError as error:
        notes.append(f"Payments were not tested. {error}")
        return None
    if not (payments["party"] >= 0).any():
        notes.append("Payments were not tested. No payment in the ledger names a party of this list.")
        return None
    return payments
