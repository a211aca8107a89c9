"""Choosing and fitting a ranking that needs no "no" outcomes. Nothing here is random."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scoring.concerns.catalogue import SIGNS, are_statements, signs_for
from scoring.concerns.coverage import uses_of
from scoring.concerns.directed import SignRanker
from scoring.concerns.likeness import LikenessRanker
from scoring.concerns.own import own_signs
from scoring.concerns.points import FEWEST_PEERS
from scoring.concerns.readings import Readings
from scoring.concerns.riskier import Riskier
from scoring.concerns.signs import OF_STATEMENTS, Concern, Sign
from scoring.concerns.unusual import UnusualRanker
from scoring.dataset import Dataset
from scoring.errors import DataError
from scoring.options import SettingError
from scoring.ranker import Ranker
from scoring.results.bands import Cutoffs
from scoring.results.report import SignUse
from scoring.results.words import counted, in_a_row

_NEEDS = {
    Concern.DISTRESS: "total assets with total liabilities or net income",
    Concern.MISSTATEMENT: "total assets and net income, with operating cash flow or with two years of "
    "revenue and receivables",
}
_FEWEST_GROUPS = 2
_PERCENTILE = "The score is a percentile among peers of the same or earlier periods, not a probability."
# A client in the worst tenth on every sign, or at the published limits, is high whoever else is there.
_WITHOUT_PEERS = Cutoffs(high=0.9, medium=0.7)
#: For a concern that stands beside the ranking.
AMONG_PEERS = Cutoffs(high=0.95, medium=0.8)


@dataclass(frozen=True)
class NamedRanker:
    """A ranker with its name, a sentence on what it ranks by, and cut-offs where shares make no sense.

    `meaning` is what to call a score: "percentile", or "warning level" with too few peers for ranks.
    """

    ranker: Ranker
    name: str
    sentence: str
    cutoffs: Cutoffs | None = None
    meaning: str = "percentile"
    signs: tuple[SignUse, ...] = ()


def fit_concern(dataset: Dataset, concern: str | None = None, riskier: Sequence[Riskier] = ()) -> NamedRanker:
    """Rank by the user's own signs if there are any, and else by a concern. None chooses by the columns.

    Raises `DataError` if the table cannot show it.
    """
    if concern and concern not in tuple(Concern):
        raise DataError(f'There is no concern "{concern}". Choose one of: {", ".join(Concern)}.')
    if not len(dataset):
        raise DataError("There are no rows to rank.")
    readings = Readings(dataset)
    if riskier or concern == Concern.OWN:
        return _fit_own(readings, riskier)
    by_columns = Concern.DISTRESS if are_statements(dataset.items) else Concern.UNUSUAL
    too_few = concern == Concern.UNUSUAL and len(dataset) < FEWEST_PEERS
    chosen = Concern(concern) if concern and not too_few else by_columns
    if chosen is not Concern.UNUSUAL:
        if fitted := _fit_statements(readings, chosen):
            return fitted
        if concern == chosen:
            if fitted := _fit_beside_the_table(readings, chosen):
                return fitted
            raise DataError(
                f"Ranking by {chosen} needs statement line items, at least {_NEEDS[chosen]}. "
                'Add or map them, or choose the concern "unusual".'
            )
    ranker = UnusualRanker.fit(dataset)
    sentence = "Each observation is ranked by how unusual its figures are, alone and in combination."
    sentence += " What its report discloses counts most." * bool(ranker.variables.warning_weights.any())
    return NamedRanker(ranker, Concern.UNUSUAL.label, f"{sentence} {_PERCENTILE}")


def fit_beside(dataset: Dataset, ranker: Ranker) -> Iterator[NamedRanker]:
    """The concerns of statements that the table shows, but for the one that this ranker ranks by."""
    if are_statements(dataset.items):
        readings = Readings(dataset)
        for concern in OF_STATEMENTS:
            if concern != getattr(ranker, "concern", None) and (fitted := _fit_statements(readings, concern)):
                yield fitted


def _fit_statements(readings: Readings, concern: Concern) -> NamedRanker | None:
    signs = signs_for(concern, readings.dataset.items)
    # Pressure alone would be distress under another name.
    if {sign.part for sign in signs} != {sign.part for sign in SIGNS[concern]}:
        return None
    absent = tuple(sign for sign in SIGNS[concern] if sign not in signs)
    fewest = min(_FEWEST_GROUPS, len({sign.group for sign in signs}))
    signs += _of_families(readings.dataset, concern)
    return _fit_signs(readings, SignRanker(concern, signs, absent, fewest))


def _fit_beside_the_table(readings: Readings, concern: Concern) -> NamedRanker | None:
    """Without statements, by what reports disclose."""
    signs = tuple(replace(sign, part="") for sign in _of_families(readings.dataset, concern))
    absent = tuple(replace(sign, part="") for sign in SIGNS[concern])
    return _fit_signs(readings, SignRanker(concern, signs, absent, 1)) if signs else None


def _of_families(dataset: Dataset, concern: Concern) -> tuple[Sign, ...]:
    return tuple(sign for family in dataset.families for sign in family.signs(concern, dataset))


def _fit_signs(readings: Readings, draft: SignRanker) -> NamedRanker | None:
    if not (ranker := draft.fit(readings)):
        return None
    concern, signs = ranker.concern, ranker.signs
    uses = uses_of(ranker, readings)
    groups: dict[str, dict[str, None]] = {}
    for sign, use in zip(signs, uses, strict=False):
        if use.rows:
            groups.setdefault(sign.part, {})[sign.group] = None
    parts = [f"{part} ({', '.join(own)})" if part else in_a_row(list(own)) for part, own in groups.items()]
    used = f"{sum(use.rows > 0 for use in uses)} of the {len(uses)} signs of {concern.label.lower()}"
    basis = f"{used}: {in_a_row(parts)}"
    if ranker.has_peers:
        sentence = f"Each observation is ranked by {basis}. {_PERCENTILE}"
        return NamedRanker(ranker, concern.label, sentence, signs=uses)
    sentence = (
        f"With fewer than {FEWEST_PEERS} entities there are too few for ranks, so each is held against fixed "
        f"limits on {basis}. The score is a warning level, not a probability."
    )
    return NamedRanker(
        ranker, f"{concern.label}: fixed limits", sentence, _WITHOUT_PEERS, "warning level", uses
    )


def _fit_own(readings: Readings, riskier: Sequence[Riskier]) -> NamedRanker:
    if not riskier:
        raise SettingError("concern", "Ranking by your own signs needs at least one. Say what is riskier.")
    signs = own_signs(readings.dataset, riskier)
    half = math.ceil(len({sign.group for sign in signs}) / 2)
    if not (ranker := SignRanker(Concern.OWN, signs, fewest_groups=half).fit(readings)):
        names = in_a_row(list(dict.fromkeys(sign.measure.label for sign in signs)))
        raise SettingError("riskier", f"No row has a value for half of your own signs: {names}.")
    uses = uses_of(ranker, readings)
    used = in_a_row([use.label for use in uses if use.rows])
    sentence = f"Each observation is ranked by your own signs: {used}. {_PERCENTILE}"
    return NamedRanker(ranker, Concern.OWN.label, sentence, signs=uses)


def fit_likeness(dataset: Dataset, failures: np.ndarray) -> NamedRanker:
    """Rank by likeness to the rows where `failures` is true."""
    if not failures.any():
        raise DataError("Ranking by likeness needs at least one known failure.")
    count = counted(failures.sum(), "known failure")
    sentence = f"Each observation is ranked by its likeness to the {count}. {_PERCENTILE}"
    return NamedRanker(LikenessRanker.fit(dataset, failures), "Likeness to known failures", sentence)
