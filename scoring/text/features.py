"""The features of a report's text, and how a reason speaks of them."""

from dataclasses import dataclass

from scoring.people.features import Derived
from scoring.text.disclosures import DISCLOSURES
from scoring.text.measures import TEXT_MEASURES
from scoring.text.topics import Topics

REPORT = "report:"
"""Begins the code of every feature that is made from a report's text."""
_STYLE, _TONE, _TOPICS = "The report's style", "The report's tone", "The report's topics"


@dataclass(frozen=True)
class TextFeature(Derived):
    def say_blank(self) -> str:
        return f"{self.label}: no report to tell it from"


@dataclass(frozen=True)
class Disclosed(TextFeature):
    @property
    def warning_weight(self) -> float:
        return DISCLOSURES[self.code.removeprefix(REPORT)].weight

    def show(self, value: float) -> str:
        return "yes" if value >= 0.5 else "no"

    def say(self, value: float) -> str:
        return self.sentence if value else f"{self.label}: none found in the report"

    def say_peers(self, value: float) -> str:
        return f"most of the portfolio: {self.peer_value}"


def _group(name: str, label: str) -> str:
    return _TONE if name.endswith("_tone") else label if name == "rewritten" else _STYLE


#: In the order of `Corpus.measures`.
MEASURED = (
    *(
        TextFeature(
            REPORT + name,
            each.label,
            (_group(name, each.label),),
            sentence=each.sentence,
            is_share=each.is_share,
        )
        for name, each in TEXT_MEASURES.items()
    ),
    *(
        Disclosed(REPORT + name, each.label, (each.label,), sentence=f"The report discloses {each.phrase}")
        for name, each in DISCLOSURES.items()
    ),
)
DISTANCE = TextFeature(
    f"{REPORT}distance_from_industry",
    "Distance from the industry's topics",
    (_TOPICS,),
    sentence="{} of the report's topics differ from its industry's",
    is_share=True,
)


def topic_features(topics: Topics) -> tuple[TextFeature, ...]:
    return tuple(
        TextFeature(
            f"{REPORT}topic_{number}",
            f"Topic {number}: {name}",
            (_TOPICS,),
            sentence=f"{{}} of the report is about “{name}”",
            is_share=True,
        )
        for number, name in enumerate(topics.names, 1)
    )
