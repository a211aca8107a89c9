"""A score taken apart, for one row."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from scoring.ranker import Assessment, Attribution, Reason
from scoring.results.bands import Band

REASONS = 3
# Of the strongest reason. Less would name an ordinary value only to fill the place.
_LEAST_SHARE = 0.02
_ROWS_AT_ONCE = 10_000
NOT_ASSESSED = "not_assessed"

Number = TypeVar("Number")
Text = TypeVar("Text")


@dataclass(frozen=True, eq=False, kw_only=True)
class Beside(Generic[Number, Text]):
    """What stands beside a score, for one row or for each. None where the model gives no such thing.

    Attributes:
        coverage: Without outcomes, the share of the possible signs that were computed.
        distress, misstatement: The scores of statements by these concerns. NaN is not assessed.
        pressure, traces: The two parts of misstatement, each scored on its own.
        distress_reason, misstatement_reason: For a concern that the rows are not ranked by, its leading
            reason where it is high, or what the row lacks.
    """

    exposure: Number | None = None
    industry: Text | None = None
    coverage: Number | None = None
    distress: Number | None = None
    misstatement: Number | None = None
    pressure: Number | None = None
    traces: Number | None = None
    distress_reason: Text | None = None
    misstatement_reason: Text | None = None


@dataclass(frozen=True, slots=True)
class Contribution:
    """What a group of related columns adds to a score, in the score's own unit. Negative lowers it."""

    amount: float
    reason: Reason


@dataclass(frozen=True, slots=True)
class ScoreMovement:
    """How much more a group adds to the score than it did a period earlier, and what it said at each."""

    amount: float
    before: Reason
    now: Reason


@dataclass(frozen=True)
class ScoreChange:
    """`previous_score + base_change` and the amounts of `movements` (largest first) add up to the score.

    `base_change` is what no column accounts for: the two rows may be scored by different fold models, or
    ranked among different peers.
    """

    previous_row: int
    previous_score: float
    base_change: float
    movements: tuple[ScoreMovement, ...]


@dataclass(frozen=True)
class Explanation(Beside[float, str]):
    """`base` and the amounts of `contributions` (largest in size first) add up to `score`.

    A row that is not assessed has a NaN score, no contributions, and one reason: what it lacks.

    Attributes:
        row: The position in the dataset.
        reasons: Up to three that raise the score most, whatever the band.
        change: Since the entity's previous period, where the dataset holds one.
        predicted, classes: As in `Scores`.
        exact: False where the contributions are sampled, which a page must say.
    """

    row: int
    score: float
    band: Band
    expected_loss: float | None
    base: float
    contributions: tuple[Contribution, ...]
    reasons: tuple[Reason, ...]
    change: ScoreChange | None
    predicted: float | None = None
    classes: dict[str, float] = field(default_factory=dict)
    exact: bool = True


def reasons_of(
    assessment: Assessment, rows: np.ndarray, least: float, most: int = REASONS
) -> list[tuple[Reason, ...]]:
    """For each of these rows: its reasons if its priority reaches `least`, or what it lacks, or nothing."""
    reasons: list[tuple[Reason, ...]] = [()] * len(rows)
    flagged = np.flatnonzero(assessment.priority[rows] >= least)
    for start in range(0, len(flagged), _ROWS_AT_ONCE):
        places = flagged[start : start + _ROWS_AT_ONCE]
        for place, found in zip(places, top_reasons(assessment.attribute(rows[places]), most), strict=True):
            reasons[place] = found
    for place, lack in lacks_of(assessment, rows).items():
        reasons[place] = lack
    return reasons


def lacks_of(assessment: Assessment, rows: np.ndarray) -> dict[int, tuple[Reason]]:
    """By its place among these rows, what each lacks that is not assessed."""
    if not len(places := np.flatnonzero(np.isnan(assessment.scores[rows]))):
        return {}
    coverage = assessment.coverage
    sentences = coverage.lacks(rows[places]) if coverage else [assessment.lack] * len(places)
    reasons = {sentence: (Reason(NOT_ASSESSED, "Not assessed", sentence),) for sentence in set(sentences)}
    return dict(zip(places.tolist(), map(reasons.__getitem__, sentences), strict=True))


def top_reasons(attribution: Attribution, most: int = REASONS) -> list[tuple[Reason, ...]]:
    """For each row, the groups that raise its score most."""
    amounts = attribution.amounts
    strongest = (-amounts).argsort(axis=1, kind="stable")[:, :most].tolist()
    least = _LEAST_SHARE * amounts.max(axis=1, initial=0)
    return [
        _telling([attribution.describe(row, group) for group in groups if amounts[row, group] > least[row]])
        for row, groups in enumerate(strongest)
    ]


def _telling(reasons: list[Reason]) -> tuple[Reason, ...]:
    """After the strongest, a value that reads the same as its peers' gives no reason to look."""
    return (*reasons[:1], *(each for each in reasons[1:] if not each.value or each.value != each.peer_value))


def contributions(attribution: Attribution, row: int) -> tuple[Contribution, ...]:
    return tuple(
        Contribution(amount, attribution.describe(row, group))
        for group, amount in _largest_first(attribution.amounts[row].tolist())
    )


def movements(attribution: Attribution, before: int, now: int) -> tuple[ScoreMovement, ...]:
    amounts, moved = attribution.amounts, attribution.moved
    changes = moved(before, now) if moved else amounts[now] - amounts[before]
    return tuple(
        ScoreMovement(amount, attribution.describe(before, group), attribution.describe(now, group))
        for group, amount in _largest_first(changes.tolist())
    )


def _largest_first(amounts: list[float]) -> list[tuple[int, float]]:
    return sorted((pair for pair in enumerate(amounts) if pair[1]), key=lambda pair: -abs(pair[1]))
