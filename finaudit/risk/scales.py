"""What each kind of score is called, and how it is written."""

from dataclasses import dataclass

from finaudit.web import formats


@dataclass(frozen=True)
class Scale:
    """Scores are stored between 0 and 1, and shown between 0 and 100.

    Attributes:
        start: What the base of an explanation stands for.
    """

    meaning: str
    sign: str
    start: str
    sentence: str

    @property
    def heading(self) -> str:
        return self.meaning.capitalize()

    def text(self, score: float | None) -> str:
        """Never rounded to a certainty that the model did not give."""
        if score is None:
            return formats.BLANK
        if self.sign and not 0.001 <= score <= 0.999:
            return "<0.1%" if score < 0.001 else ">99.9%"
        return formats.number(100 * score, 1) + self.sign

    def points(self, difference: float | None) -> str:
        return formats.signed(None if difference is None else 100 * difference, 1)


SCALES = [
    Scale(
        "probability",
        "%",
        "A typical entity",
        "Of 100 entities with a probability of 20%, about 20 have the outcome.",
    ),
    Scale(
        "percentile",
        "",
        "With no sign either way",
        "A percentile of 95 is riskier than 95 of 100 peers. It is not a probability.",
    ),
    Scale(
        "warning level",
        "",
        "With no sign either way",
        "A warning level runs from 0 to 100 and rests on fixed limits, not on peers. It is no probability.",
    ),
]


def scale_of(meaning: str) -> Scale:
    return next(scale for scale in SCALES if scale.meaning == meaning)
