"""Messages between people and the addresses that belong to nobody, and what is counted from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from scoring.people.messages import Copy, Messages

_DAMPING = 0.85
_STEPS = 40
# A domain is the organisation's if this share of the people use it: one private address makes none so.
_INTERNAL_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Network:
    """The first `people` nodes are people, and then comes one for each address.

    Every count is of messages, and nobody is their own recipient. A result for a person who is in no
    message is NaN, and so is a share of nothing.

    Attributes:
        owners: For each address, its person or -1.
    """

    messages: Messages
    owners: np.ndarray
    people: int

    @cached_property
    def nodes(self) -> np.ndarray:
        """The node of each address."""
        return np.where(self.owners >= 0, self.owners, self.people + np.arange(len(self.owners))).astype(
            np.int32
        )

    @cached_property
    def senders(self) -> np.ndarray:
        return self.nodes[self.messages.senders]

    @cached_property
    def reached(self) -> sparse.csr_array:
        """Messages by nodes: 1 for a recipient, at however many of their addresses."""
        delivered, recipients = self.messages.delivered, self.nodes[self.messages.recipients]
        others = recipients != self.senders[delivered]
        shape = len(self.messages), self.people + len(self.owners)
        cells = np.ones(others.sum(), bool), (delivered[others], recipients[others])
        return sparse.csr_array(cells, shape).astype(np.int32)

    @cached_property
    def traffic(self) -> sparse.csr_array:
        """Senders by recipients: the number of messages."""
        cells = (
            np.ones(len(self.senders), np.int32),
            (self.senders, np.arange(len(self.senders), dtype=np.int32)),
        )
        return sparse.csr_array(cells, self.reached.shape[::-1]) @ self.reached

    @cached_property
    def reached_people(self) -> sparse.csr_array:
        return self.reached[:, : self.people]

    @cached_property
    def sent(self) -> np.ndarray:
        return self._by_sender(np.ones(len(self.senders)))

    @cached_property
    def received(self) -> np.ndarray:
        return self.reached_people.sum(axis=0).astype(float)

    @cached_property
    def external(self) -> np.ndarray:
        """For each node, whether it is outside the organisation. An address without a domain is inside."""
        parts = [address.partition("@")[2] for address in self.messages.addresses]
        domains, domain = np.unique(np.array(parts, object), return_inverse=True)
        owned = self.owners >= 0
        users = np.bincount(np.unique([domain[owned], self.owners[owned]], axis=1)[0], minlength=len(domains))
        enough = min(max(2, _INTERNAL_SHARE * len(np.unique(self.owners[owned]))), users.max())
        own = tuple(f".{name}" for name in domains[users >= enough])
        outside = np.array([bool(name) and not f".{name}".endswith(own) for name in domains], bool)
        return np.concatenate([np.zeros(self.people, bool), outside[domain]])

    def activity(self) -> dict[str, np.ndarray]:
        """What each person's mail shows, by the codes of `features.ACTIVITY`."""
        writes = self.traffic > 0
        either = writes + writes.T
        contacts = either.sum(axis=1)[: self.people].astype(float)
        blind = np.zeros(len(self.senders))
        blind[self.messages.delivered[self.messages.copies == Copy.BCC]] = 1
        late = self.messages.out_of_hours()
        return self._of_those_present(
            sent=self.sent,
            received=self.received,
            contacts=contacts,
            reciprocity=_share(writes.multiply(writes.T).sum(axis=1)[: self.people], contacts),
            external=_share(self._by_sender(self.reached @ self.external > 0), self.sent),
            bcc=_share(self._by_sender(blind), self.sent * blind.any()),
            out_of_hours=_share(self._by_sender(late == 1), self._by_sender(~np.isnan(late))),
            centrality=_page_rank(sparse.csr_array(either))[: self.people],
        )

    def links(self, failures: np.ndarray) -> dict[str, np.ndarray]:
        """Each person's mail with the people where `failures` is true. Their own entry is never read."""
        among = self.reached_people @ failures
        from_case = np.append(failures, False)[np.minimum(self.senders, self.people)]
        # A failure among the recipients is company only for the others.
        together = np.where(failures, (among > 1) @ self.reached_people, (among > 0) @ self.reached_people)
        return self._of_those_present(
            to_cases=_share(self._by_sender(among > 0), self.sent),
            from_cases=_share(from_case @ self.reached_people, self.received),
            with_cases=_share(together, self.received),
        )

    def _by_sender(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self.senders, weights, self.people)[: self.people]

    def _of_those_present(self, **results: np.ndarray) -> dict[str, np.ndarray]:
        present = self.sent + self.received > 0
        return {code: np.where(present, values, np.nan) for code, values in results.items()}


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


def _page_rank(ties: sparse.csr_array) -> np.ndarray:
    """PageRank (Page and others 1999) on mutual ties, where the mean of the nodes that have any is 1."""
    ties, degrees = ties.astype(float), ties.sum(axis=1)
    ranks = start = (degrees > 0).astype(float)
    for _ in range(_STEPS):
        ranks = (1 - _DAMPING) * start + _DAMPING * (ties @ (ranks / np.maximum(degrees, 1)))
    return ranks.round(9)
