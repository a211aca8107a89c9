"""Journals that show each amount as a rise or fall of its account. That entries balance gives the sides."""

import numpy as np
import pandas as pd

from finaudit.readers.accounts.unsigned import usual_sides
from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.readers.journal.texts import codes_of, text_of
from finaudit.readers.names import quoted
from finaudit.readers.report import ReadingReport, Remark, RemarkKind

_SAMPLE, _MOST_ASKED, _NEARLY_ALL = 20_000, 5, 0.9


class NetPostings:
    """The net amount of each account in each entry, both given as codes."""

    def __init__(self, entry: np.ndarray, account: np.ndarray, amount: np.ndarray) -> None:
        self.count = int(account.max()) + 1
        pairs, distinct = pd.factorize(entry * self.count + account)
        net = np.zeros(len(distinct), "int64")
        np.add.at(net, pairs, amount)
        self.entry, self.account = np.divmod(distinct[net != 0], self.count)
        self.amount = net[net != 0]

    def spread(self, side: np.ndarray) -> np.ndarray:
        """The known sides (1 or -1), and those of the accounts that then must balance an entry."""
        while not side.all():
            known = side[self.account]
            rest = self._by_entry(self.amount * known)[self.entry]
            alone = (known == 0) & (self._by_entry(known == 0)[self.entry] == 1)
            vote = np.where(
                alone & (np.abs(rest) == np.abs(self.amount)), -np.sign(rest) * np.sign(self.amount), 0
            )
            if not (votes := np.sign(np.bincount(self.account, vote, self.count)).astype("int64")).any():
                break
            side = side + votes
        return side

    def balanced(self, side: np.ndarray) -> float:
        """The share of the entries that balance, an unknown side being taken as written."""
        nets = self._by_entry(self.amount * np.where(side == 0, 1, side)[self.account])
        return float((nets == 0).mean()) if len(nets) else 1.0

    def _by_entry(self, values: np.ndarray) -> np.ndarray:
        sums = np.zeros(self.entry.max(initial=-1) + 1, "int64")
        np.add.at(sums, self.entry, values)
        return sums


def give_sides(lines: pd.DataFrame, mapping: JournalMapping, report: ReadingReport) -> None:
    """Make debits positive, where the entries balance by the accounts' sides and not as they are written."""
    if not {Field.ENTRY, Field.ACCOUNT} <= set(lines) or Field.CONTRA in lines:
        return
    head = lines[Field.AMOUNT].iloc[:_SAMPLE].groupby(text_of(lines[Field.ENTRY].iloc[:_SAMPLE]))
    if not (head.size() > 1).mean() >= _NEARLY_ALL or (head.sum() == 0).mean() >= _NEARLY_ALL:
        return
    account, labels = pd.factorize(text_of(lines[Field.ACCOUNT]).fillna(""))
    entry = codes_of(lines[Field.ENTRY])[0].astype("int64")
    postings = NetPostings(pd.factorize(entry)[0], account, lines[Field.AMOUNT].to_numpy())
    first = lines.iloc[np.unique(account, return_index=True)[1]]
    names = text_of(first.get(Field.ACCOUNT_NAME, first[Field.ACCOUNT])).fillna("").tolist()
    kinds = text_of(first.get(Field.ACCOUNT_TYPE, pd.Series("", first.index))).fillna("").tolist()
    usual, doubt = usual_sides(names, kinds)
    side = postings.spread(np.where(doubt, 0, usual))
    side = postings.spread(np.where(side == 0, usual, side))
    if postings.balanced(side) < _NEARLY_ALL:
        side = _asked_sides(postings, labels.tolist(), mapping)
    if (side < 0).any():
        lines[Field.AMOUNT] *= np.where(side == 0, 1, side)[account]
        note = (
            "Amounts are written as rises of their accounts. Each account's side makes its entries balance."
        )
        report.add(Remark(RemarkKind.NOTE, note))


def _asked_sides(postings: NetPostings, labels: list[str], mapping: JournalMapping) -> np.ndarray:
    """The sums show which accounts are on opposite sides, but not which of these is the debit."""
    side, uses = np.zeros(postings.count, "int64"), np.bincount(postings.account, minlength=postings.count)
    circles: list[tuple[int, np.ndarray]] = []
    while len(circles) < _MOST_ASKED and (uses * (side == 0)).any():
        seed = int((uses * (side == 0)).argmax())
        before, side = side, postings.spread(side + (np.arange(len(side)) == seed))
        circles.append((seed, side != before))
    if postings.balanced(side) < _NEARLY_ALL:
        return np.abs(side)
    for seed, members in circles:
        text = (
            "The entries balance only if each amount is a rise of its account, with no sign for credits. "
            f"On which side does {quoted(labels[seed])} rise?"
        )
        choices = {"debit": "Debit", "credit": "Credit", "neither": "Neither: take the amounts as written"}
        if (
            chosen := mapping.answer(f"side of {labels[seed]}".replace("=", " "), text, choices)
        ) == "neither":
            return np.abs(side)
        side[members] *= 1 if chosen == "debit" else -1
    return side
