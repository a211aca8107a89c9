"""A fitted model: it scores and explains rows without retraining, and is stored without pickle."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from scoring.concerns.beside import columns_beside
from scoring.concerns.signs import OF_STATEMENTS
from scoring.dataset import Dataset
from scoring.evaluation.drift import Reference
from scoring.inputs.families import with_evidence
from scoring.inputs.rows import entity_ids, period_days, previous_rows
from scoring.ranker import Assessment, Muted, Ranker, Reason
from scoring.results.bands import Band, Cutoffs
from scoring.results.explanations import (
    Beside,
    Explanation,
    ScoreChange,
    contributions,
    lacks_of,
    movements,
    reasons_of,
    top_reasons,
)
from scoring.results.report import Drift
from scoring.settings import Method
from scoring.storage import archive


@dataclass(frozen=True, eq=False)
class Scores(Beside[np.ndarray, list[str]]):
    """One entry for each row of a dataset, in its order.

    Attributes:
        score: Between 0 and 1. `Report.meaning` says whether it is a probability or a percentile.
            NaN where a row is not assessed.
        reasons: Up to three in the high and medium bands, and none in the low band. A row that is not
            assessed has one, which says what it lacks.
        predicted: The value of a numeric outcome.
        classes: The probability of each of several classes. Those of the risky ones add up to the score.
    """

    score: np.ndarray
    expected_loss: np.ndarray | None
    band: list[Band]
    reasons: list[tuple[Reason, ...]]
    predicted: np.ndarray | None = None
    classes: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def likeliest(self) -> list[str]:
        """Each row's most probable class, where there are several."""
        names = list(self.classes)
        return [names[place] for place in np.argmax(list(self.classes.values()), axis=0)] if names else []

    @property
    def priority(self) -> np.ndarray:
        """What rows are ranked and banded by."""
        return self.score if self.expected_loss is None else self.expected_loss


@dataclass(frozen=True, eq=False)
class Model:
    """All that a run learnt. It is safe to share between threads.

    A dataset to score needs the columns of the training snapshot (a missing one counts as blank) and each
    entity's earlier rows. A row that trained the model is known by its key and period. Outcomes are read
    only with `Settings.outcome_known_after`, and then only an entity's earlier ones.
    `dataclasses.replace` gives a model with other `cutoffs` or `muted`.

    `beside` holds a model for each concern of statements that this one does not rank by.
    """

    method: Method
    ranker: Ranker
    cutoffs: Cutoffs
    muted: Muted = field(default_factory=dict)
    reference: Reference | None = None
    beside: tuple["Model", ...] = ()
    exposure: str | None = None

    @property
    def concerns(self) -> dict[str, "Model"]:
        """The models of distress and misstatement that it has, itself included."""
        models = {str(getattr(model.ranker, "concern", "")): model for model in (self, *self.beside)}
        return {str(concern): models[concern] for concern in OF_STATEMENTS if concern in models}

    def to_bytes(self) -> bytes:
        return archive.dump(self)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Raises `archive.UnreadableModel`."""
        return archive.load(content)

    def check_drift(self, dataset: Dataset) -> tuple[Self, tuple[Drift, ...]]:
        """Compare a whole portfolio's rows to score with the training rows, before scoring new rows.

        Returns the model to score them with, and the findings. That model differs only in `muted`, which is
        JSON: keep it with the scores, so that one entity on its own is later scored as it was among all.
        """
        if self.reference is None:
            return self, ()
        muted, drift = self.reference.compare(dataset)
        return replace(self, muted=muted), drift

    def score(self, dataset: Dataset) -> Scores:
        return self.scores_of(self.ranker.assess(dataset, self.muted), dataset)

    def scores_of(self, assessment: Assessment, dataset: Dataset) -> Scores:
        rows, assessment = np.arange(len(dataset)), with_evidence(assessment, dataset)
        return Scores(
            assessment.scores,
            assessment.expected_loss,
            self.cutoffs.bands(assessment.priority),
            reasons_of(assessment, rows, self.cutoffs.medium),
            assessment.predicted,
            assessment.classes,
            **columns_beside(self, assessment, dataset, rows),
        )

    def explain(
        self, dataset: Dataset, rows: Sequence[int], *, change: bool = True, beside: bool = True
    ) -> list[Explanation]:
        """Score and explain the rows at these positions. The dataset need hold only their entities.

        `change=False` saves the work of explaining the previous period too, and `beside=False` leaves
        the fields of `Beside` None.
        """
        assessment = self.ranker.assess(dataset, self.muted)
        return self.explanations_of(assessment, dataset, rows, change=change, beside=beside)

    def explanations_of(
        self, assessment: Assessment, dataset: Dataset, rows: Sequence[int], *, change: bool, beside: bool
    ) -> list[Explanation]:
        assessment = with_evidence(assessment, dataset)
        asked = np.arange(len(dataset))[list(rows)]
        before = np.full(len(asked), -1)
        if change:
            before = previous_rows(entity_ids(dataset), period_days(dataset))[asked]
            before[np.isnan(assessment.scores[asked] + assessment.scores[before])] = -1
        needed = np.union1d(asked, before[before >= 0])
        place = {row: position for position, row in enumerate(needed.tolist())}
        parts = assessment.attribute(needed)
        reasons, bands = top_reasons(parts), self.cutoffs.bands(assessment.priority[needed])
        losses, lacks = assessment.expected_loss, lacks_of(assessment, needed)
        others = columns_beside(self, assessment, dataset, asked) if beside else {}

        def since(previous: int, now: int) -> ScoreChange:
            score, moved = float(assessment.scores[previous]), movements(parts, place[previous], now)
            rest = float(assessment.scores[needed[now]]) - score - sum(each.amount for each in moved)
            return ScoreChange(previous, score, round(rest, 12), moved)

        return [
            Explanation(
                row=row,
                score=float(assessment.scores[row]),
                band=bands[place[row]],
                expected_loss=None if losses is None else float(losses[row]),
                base=float(parts.base[place[row]]),
                contributions=contributions(parts, place[row]),
                reasons=lacks.get(place[row], reasons[place[row]]),
                change=since(previous, place[row]) if previous >= 0 else None,
                predicted=None if assessment.predicted is None else float(assessment.predicted[row]),
                classes={name: float(chances[row]) for name, chances in assessment.classes.items()},
                exact=parts.exact,
                **{name: values[number] for name, values in others.items()},
            )
            for number, (row, previous) in enumerate(zip(asked.tolist(), before.tolist(), strict=True))
        ]
