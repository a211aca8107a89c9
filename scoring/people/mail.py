"""Messages matched to the rows of a table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.inputs.families import Family
from scoring.inputs.rows import entity_ids, period_days, row_ids
from scoring.people.facts import Counted
from scoring.people.features import ACTIVITY, LINKS
from scoring.people.messages import Messages
from scoring.people.names import contact_counts
from scoring.people.network import Network


@dataclass(frozen=True, eq=False)
class Mail(Family):
    """Nothing is counted until a model asks.

    Attributes:
        people: The sorted `entity_ids` of the table; a person is a position in it.
        owners: For each address, its person or -1.
        rows: The sorted `row_ids` of the table. `person` and `spans` go with it.
        spans: For each row, the first month of its period and the month after it; None without periods.
        replaces: The user's columns that count contact with known failures.
    """

    messages: Messages
    people: np.ndarray
    owners: np.ndarray
    rows: np.ndarray
    person: np.ndarray
    spans: np.ndarray | None
    replaces: tuple[str, ...]

    def freeze(self, dataset: Dataset, rows: np.ndarray, *, selected: bool) -> Counted:
        return Counted.of(ACTIVITY, self.rows, self.by_row(Network.activity))

    def from_cases(self, failures: np.ndarray) -> Counted:
        known = np.isin(self.people, failures)
        return Counted.of(LINKS, self.rows, self.by_row(lambda network: network.links(known)))

    def supersedes(self, column: str) -> bool:
        return column in self.replaces

    @cached_property
    def network(self) -> Network:
        """Of all the messages, whenever they were sent."""
        return Network(self.messages, self.owners, len(self.people))

    def by_row(self, count: Callable[[Network], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        """What `count` gives for each row's person, from the messages of the row's period."""
        results: dict[str, np.ndarray] = {}
        for rows, network in self._periods:
            for code, values in count(network).items():
                results.setdefault(code, np.empty(len(self.rows)))[rows] = values[self.person[rows]]
        return results

    @cached_property
    def _periods(self) -> list[tuple[np.ndarray, Network]]:
        if self.spans is None:
            return [(np.arange(len(self.rows)), self.network)]
        months = self.messages.local_times.astype("datetime64[M]")
        spans, span = np.unique(self.spans.astype(np.int64), axis=0, return_inverse=True)
        return [
            (
                np.flatnonzero(span == number),
                replace(self.network, messages=self.messages.where((months >= start) & (months < end))),
            )
            for number, (start, end) in enumerate(spans.astype("datetime64[M]"))
        ]


def address_book(keys: pd.Series, emails: pd.Series | None) -> dict[str, str]:
    """Address to key, from each row's addresses joined by ";". A key that is an address is one too.

    An address that several people share says nothing about any of them, and is left out.
    """
    listed = (
        keys.str.lower().where(keys.str.contains("@"), "")
        + ";"
        + ("" if emails is None else emails.fillna(""))
    )
    pairs = pd.DataFrame({"key": keys, "address": listed.str.split(";")}).explode("address").drop_duplicates()
    pairs = pairs[pairs["address"] != ""].drop_duplicates("address", keep=False)
    return dict(zip(pairs["address"], pairs["key"], strict=True))


def with_mail(
    dataset: Dataset, messages: Messages, book: Mapping[str, str], outcome_name: str = ""
) -> Dataset:
    """The dataset with its people's messages. `book` leads from an address to a key."""
    entities = entity_ids(dataset)
    people, person = np.unique(entities, return_inverse=True)
    person_of = dict(zip(dataset.keys.tolist(), person.tolist(), strict=True))
    owners = np.array([person_of.get(book.get(address), -1) for address in messages.addresses], np.int64)
    ids = row_ids(entities, period_days(dataset))
    order, spans = np.argsort(ids), None
    if dataset.period_end is not None and dataset.period_months is not None:
        # Whole months, so that nothing after a period's end counts. A single day looks back a year.
        ends = (period_days(dataset) + 1).astype("datetime64[D]").astype("datetime64[M]")
        spans = np.column_stack([ends - dataset.period_months.replace(0, 12).to_numpy(int), ends])[order]
    replaces = contact_counts(dataset.columns, outcome_name)
    mail = Mail(messages, people, owners, ids[order], person[order], spans, replaces)
    others = (family for family in dataset.families if not isinstance(family, Mail))
    return replace(dataset, families=(*others, mail))
