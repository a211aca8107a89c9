"""Choosing and fitting a ranking that needs no "no" outcomes. Nothing here is random."""

from dataclasses import dataclass

import numpy as np

from scoring.bands import Cutoffs
from scoring.concerns.directed import FEWEST_PEERS, DirectedRanker
from scoring.concerns.likeness import LikenessRanker
from scoring.concerns.signs import Concern, default_concern
from scoring.concerns.unusual import UnusualRanker
from scoring.dataset import Dataset
from scoring.errors import DataError
from scoring.ranker import Ranker
from scoring.words import counted

_NEEDS = {
    Concern.DISTRESS: "total assets with total liabilities or net income",
    Concern.MISSTATEMENT: "total assets, revenue and receivables for two years, or net income and operating "
    "cash flow",
}
_RANKS_BY = {
    Concern.DISTRESS: "signs of financial distress: published scores, ratios and trends",
    Concern.MISSTATEMENT: "signs of overstated profit: published scores, accruals and swelling balances",
    Concern.UNUSUAL: "how unusual its figures are, alone and in combination",
}
_PERCENTILE = "The score is a percentile among peers of the same or earlier periods, not a probability."
# A client in the worst tenth on every sign, or at the published limits, is high whoever else is there.
_WITHOUT_PEERS = Cutoffs(high=0.9, medium=0.7)


@dataclass(frozen=True)
class Fitted:
    """A ranker with its name, a sentence on what it ranks by, and cut-offs where shares make no sense.

    `meaning` is what to call a score: "percentile", or "warning level" with too few peers for ranks.
    """

    ranker: Ranker
    name: str
    sentence: str
    cutoffs: Cutoffs | None = None
    meaning: str = "percentile"


def fit_concern(dataset: Dataset, concern: str | None = None) -> Fitted:
    """Rank by a concern; None chooses by the columns. Raises `DataError` if the table cannot show it."""
    if concern and concern not in tuple(Concern):
        raise DataError(f'There is no concern "{concern}". Choose one of: {", ".join(Concern)}.')
    if not len(dataset):
        raise DataError("There are no rows to rank.")
    chosen = Concern(concern or default_concern(dataset.items))
    if chosen is Concern.UNUSUAL and len(dataset) < FEWEST_PEERS:
        chosen = default_concern(dataset.items)
    if chosen is not Concern.UNUSUAL:
        if ranker := DirectedRanker.fit(dataset, chosen):
            return _described(ranker, chosen) if ranker.has_peers else _without_peers(ranker)
        if concern == chosen:
            raise DataError(
                f"Ranking by {chosen} needs statement line items, at least {_NEEDS[chosen]}. "
                'Add or map them, or choose the concern "unusual".'
            )
    return _described(UnusualRanker.fit(dataset), Concern.UNUSUAL)


def _described(ranker: Ranker, concern: Concern) -> Fitted:
    sentence = f"Each observation is ranked by {_RANKS_BY[concern]}. {_PERCENTILE}"
    return Fitted(ranker, concern.label, sentence)


def _without_peers(ranker: DirectedRanker) -> Fitted:
    sentence = (
        f"With fewer than {FEWEST_PEERS} entities there are too few for ranks, so each is judged on "
        f"{_RANKS_BY[ranker.concern]}, against fixed limits. The score is a warning level, not a probability."
    )
    name = f"{ranker.concern.label}: published scores and trends"
    return Fitted(ranker, name, sentence, _WITHOUT_PEERS, "warning level")


def fit_likeness(dataset: Dataset, cases: np.ndarray) -> Fitted:
    """Rank by likeness to the rows where `cases` is true."""
    if not cases.any():
        raise DataError("Ranking by likeness needs at least one known case.")
    count = counted(cases.sum(), "known case")
    sentence = f"Each observation is ranked by its likeness to the {count}. {_PERCENTILE}"
    return Fitted(LikenessRanker.fit(dataset, cases), "Likeness to known cases", sentence)
