"""Topics by non-negative matrix factorisation of tf-idf weights."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

from scoring.text.profile import TextMeasures

TOPICS = 30
_MOST_WORDS, _MOST_REPORTS = 20_000, 2000
_LEAST_ENTITIES = 3
_NAMING_WORDS = 4
# In short texts even these are rare enough to pass for a topic.
_PLAIN = (
    "january february march april may june july august september october november december about above after "
    "again against all also among and any are because been before being below between both but can could did "
    "does during each either for from further had has have her here him his how however into its more most "
    "much must nor not now off once only other our ours out over per same shall she should since some such "
    "than that the their them then there therefore these they this those through thus together too under "
    "until upon very was well were what when where whether which while who whom whose will with within "
    "without would yet you your"
)


@dataclass(frozen=True, eq=False)
class Topics:
    """Once learnt, a report's shares depend on no other report.

    Attributes:
        rarity: The inverse document frequency of each of `words`.
        weights: Topics by `words`, each of length 1. The commonest topic comes first.
    """

    words: tuple[str, ...]
    rarity: np.ndarray
    weights: np.ndarray

    @classmethod
    def learn(cls, profiles: Sequence[TextMeasures], keys: Sequence[str]) -> Self | None:
        """Thirty, or one for every two entities if that is fewer. None where there would be under two."""
        from scipy.sparse import csr_array
        from threadpoolctl import threadpool_limits

        from scoring.text.factorising import factorise

        # Sorted, so that the order of a file's rows changes nothing.
        pairs = sorted(
            ((key, profile) for key, profile in zip(keys, profiles, strict=True) if profile.is_measured),
            key=lambda pair: (pair[0], pair[1].words),
        )
        pairs = pairs[:: -(-len(pairs) // _MOST_REPORTS) or 1]
        words, rarity = _vocabulary(pairs)
        count = min(TOPICS, len({key for key, _ in pairs}) // 2, len(words) // _NAMING_WORDS)
        if count < 2:
            return None
        draft = cls(words, rarity, np.empty(0))
        places, values = zip(*(draft._weighted(profile) for _, profile in pairs), strict=True)
        starts = np.cumsum([0, *map(len, places)], dtype=np.int32)
        matrix = csr_array(
            (np.concatenate(values, dtype=np.float32), np.concatenate(places), starts),
            (len(pairs), len(words)),
        )
        with threadpool_limits(1):
            amounts, weights = factorise(matrix, count)
        lengths = np.linalg.norm(weights, axis=1)
        sizes = amounts.sum(axis=1) * lengths
        # Where many texts are the same, there may be fewer topics than were asked for.
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1e-3)]
        return cls(words, rarity, weights[order] / lengths[order, None]) if len(order) > 1 else None

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def names(self) -> list[str]:
        """Each topic's weightiest words."""
        heaviest = np.argsort(-self.weights, axis=1, kind="stable")[:, :_NAMING_WORDS]
        return [", ".join(self.words[place] for place in places) for places in heaviest]

    def shares(self, profiles: Sequence[TextMeasures]) -> np.ndarray:
        """Reports by topics. A row adds up to 1, or is blank where the text is too short or too foreign."""
        from scipy.optimize import nnls

        weights = np.ascontiguousarray(self.weights.T, float)
        # Least squares on the factor of the Gram matrix has the same solution, at a hundredth of the size.
        factor = np.linalg.cholesky(weights.T @ weights + 1e-9 * np.eye(len(self)))
        inverse = np.linalg.inv(factor)
        shares = np.full((len(profiles), len(self)), np.nan)
        for row, profile in enumerate(profiles):
            places, values = self._weighted(profile)
            if profile.is_measured and len(places):
                amounts = nnls(factor.T, inverse @ (values @ weights[places]))[0]
                shares[row] = amounts / (amounts.sum() or np.nan)
        return shares

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def _weighted(self, profile: TextMeasures) -> tuple[np.ndarray, np.ndarray]:
        places = np.fromiter(map(self._places.get, profile.words.split(), repeat(-1)), np.int32)
        known = places >= 0
        values = profile.counts[known] * self.rarity[places[known]]
        return places[known], values / (np.linalg.norm(values) or 1)


def _vocabulary(pairs: list[tuple[str, TextMeasures]]) -> tuple[tuple[str, ...], np.ndarray]:
    """Words that several entities use, which leaves out their own names, and that not nearly all do."""
    in_reports, in_entities = Counter[str](), Counter[str]()
    last, seen, entities = None, set[str](), 0
    for key, profile in pairs:
        if key != last:
            last, seen, entities = key, set(), entities + 1
        words = set(profile.words.split())
        in_reports.update(words)
        in_entities.update(words - seen)
        seen |= words
    plain = set(_PLAIN.split())
    least = _LEAST_ENTITIES if entities >= 20 else 2
    usable = [
        word
        for word, count in in_entities.items()
        if least <= count <= 0.9 * entities and len(word) > 2 and word.isalpha() and word not in plain
    ]
    chosen = tuple(sorted(usable, key=lambda word: (-in_entities[word], word))[:_MOST_WORDS])
    return chosen, np.log(len(pairs) / np.array([in_reports[word] for word in chosen], float))
