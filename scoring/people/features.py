"""The features of pay and mail, and how a reason speaks of them."""

from dataclasses import dataclass

from scoring.features.feature import Feature, show_number

MAIL = "mail:"
"""Begins the code of every feature that is made from messages."""


@dataclass(frozen=True)
class Derived(Feature):
    """`sentence` has `{}` where the value goes."""

    sentence: str = ""
    is_share: bool = False

    @property
    def warning_weight(self) -> float:
        """Above 0 for a yes or no whose yes warns, however many peers share it."""
        return 0

    def show(self, value: float) -> str:
        if not self.is_share:
            return show_number(value)
        return f"{value + 0:.{1 if 0 < abs(value) < 0.1 else 0}%}".replace("-", "−")

    def say(self, value: float) -> str:
        return self.show(value).join(self.sentence.rsplit("{}", 1))

    def say_blank(self) -> str:
        return (
            f"{self.label}: {'no messages to count' if self.code.startswith(MAIL) else 'cannot be computed'}"
        )


def _mail(
    code: str, label: str, sentence: str, *, share: bool = True, group: str = ""
) -> tuple[str, Derived]:
    return code, Derived(MAIL + code, label, (group or label,), sentence=sentence, is_share=share)


ACTIVITY = dict(
    [
        _mail("sent", "Messages sent", "Sent {} messages", share=False),
        _mail("received", "Messages received", "Received {} messages", share=False),
        _mail("contacts", "Distinct contacts", "Has {} distinct contacts", share=False),
        _mail("reciprocity", "Two-way contacts", "Mail goes both ways with {} of contacts"),
        _mail("external", "Sent outside", "{} of sent messages go outside the organisation"),
        _mail("bcc", "Sent with a blind copy", "{} of sent messages have a blind copy"),
        _mail("out_of_hours", "Sent out of hours", "{} of messages are sent out of hours"),
        _mail("centrality", "Centrality", "Is {} times as central as the average address", share=False),
    ]
)

_GROUP = "Links to persons of interest"
LINKS = dict(
    [
        _mail(
            "to_cases",
            "Sent to persons of interest",
            "{} of sent messages go to persons of interest",
            group=_GROUP,
        ),
        _mail(
            "from_cases",
            "Received from persons of interest",
            "{} of received messages come from persons of interest",
            group=_GROUP,
        ),
        _mail(
            "with_cases",
            "Received with persons of interest",
            "{} of received messages also go to persons of interest",
            group=_GROUP,
        ),
    ]
)
