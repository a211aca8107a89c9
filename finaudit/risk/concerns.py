"""How one observation stands by each concern, for its page, the API and a case alike."""

from dataclasses import dataclass, replace
from math import isnan
from typing import TYPE_CHECKING, Any, Self

from finaudit.risk.scales import scale_of
from scoring.concerns.signs import Concern

if TYPE_CHECKING:
    from scoring.dataset import Dataset
    from scoring.model import Model

_REASONS_OF_A_PART = 3


@dataclass(frozen=True)
class Part:
    """The pressure or the traces of misstatement. The traces do not apply to a bank or an insurer."""

    name: str
    score: float | None
    reasons: list[str]
    applies: bool = True

    @property
    def text(self) -> str:
        return scale_of("percentile").text(self.score)


@dataclass(frozen=True)
class Judgement:
    """Cases keep these as JSON, so a field may be added only with a default.

    Attributes:
        ranks: The ranking is by this concern.
        score: None where it is not assessed. Its one reason then says what it lacks.
        computed, missing: The signs that apply to it; those that could not be computed, with the cause.
    """

    concern: str
    ranks: bool
    score: float | None
    meaning: str
    band: str
    reasons: list[str]
    parts: list[Part]
    computed: list[str]
    missing: dict[str, str]

    @classmethod
    def from_json(cls, kept: dict[str, Any]) -> Self:
        return replace(cls(**kept), parts=[Part(**part) for part in kept["parts"]])

    @property
    def label(self) -> str:
        return Concern(self.concern).label

    @property
    def text(self) -> str:
        return scale_of(self.meaning).text(self.score)

    @property
    def possible(self) -> int:
        return len(self.computed) + len(self.missing)

    @property
    def sentence(self) -> str:
        if self.score is None:
            return f"{self.label} was not assessed."
        parts = ", ".join(f"{part.name} {part.text}" for part in self.parts if part.score is not None)
        return f"{self.label} was {self.band}, with a {self.meaning} of {self.text}{parts and f' ({parts})'}."


def judgements(model: "Model", dataset: "Dataset", row: int) -> tuple[Judgement, ...]:
    """One for each concern that the model has the signs of, beginning with the one that it ranks by."""
    from scoring.concerns.coverage import signs_of
    from scoring.concerns.directed import SignRanker
    from scoring.concerns.readings import Readings

    found, readings = [], Readings(dataset)
    for each in (model, *model.beside):
        if not isinstance(ranker := each.ranker, SignRanker):
            continue
        alone = replace(each, beside=())
        [explained] = alone.explanations_of(ranker.judge(readings), dataset, [row], change=False, beside=True)
        raising = [step.reason for step in explained.contributions if step.amount > 0]
        signs = signs_of(ranker, readings, row)
        parts = [
            Part(
                name,
                _or_none(getattr(explained, name)),
                [reason.sentence for reason in raising if reason.part == name][:_REASONS_OF_A_PART],
                applies=any(ranker.signs[place].label in signs for place in own),
            )
            for name, own in ranker.parts.items()
        ]
        found.append(
            Judgement(
                concern=str(ranker.concern),
                ranks=each is model,
                score=_or_none(explained.score),
                meaning="percentile" if ranker.has_peers else "warning level",
                band=str(explained.band),
                reasons=[reason.sentence for reason in explained.reasons],
                parts=[] if isnan(explained.score) else parts,
                computed=[label for label, cause in signs.items() if not cause],
                missing={label: cause for label, cause in signs.items() if cause},
            )
        )
    return tuple(found)


def _or_none(score: float) -> float | None:
    return None if isnan(score) else float(score)
