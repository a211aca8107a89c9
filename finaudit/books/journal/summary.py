"""What an examination reports, small enough to store as JSON and to show without loading NumPy."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

LISTED = 100


class ControlState(StrEnum):
    AGREES = "agrees"
    DIFFERS = "differs"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class Control:
    """One check. `items` names the first hundred differences."""

    name: str
    state: ControlState
    finding: str
    items: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Totals:
    """Amounts are exact decimal text. `repeats` counts lines equal to an earlier one in every field."""

    lines: int
    entries: int
    debits: str
    credits: str
    net: str
    negative: int
    zero: int
    repeats: int
    dates: str
    double_entry: bool

    def facts(self) -> list[tuple[str, str]]:
        sides = ("Debits", "Credits") if self.double_entry else ("Positive amounts", "Negative amounts")
        signs = [("Total", self.net), ("Negative lines", f"{self.negative:,}")]
        return [
            ("Lines", f"{self.lines:,}"),
            ("Entries", f"{self.entries:,}"),
            *zip(sides, (self.debits, self.credits), strict=True),
            *([] if self.double_entry else signs),
            ("Zero lines", f"{self.zero:,}"),
            ("Exact repeats", f"{self.repeats:,}"),
            *([("Dates", self.dates)] if self.dates else []),
        ]


@dataclass(frozen=True)
class Digit:
    digits: int
    count: int
    expected: float
    z: float


@dataclass(frozen=True)
class DigitTest:
    """`verdict` is blank where data that follow the law would fail by chance more than once in a hundred.

    `spikes` are the digits with the largest significant excess, largest first.
    """

    name: str
    side: str
    count: int
    deviation: float
    verdict: str
    fewest_for_verdict: int
    table: list[Digit]
    spikes: list[Digit]


@dataclass(frozen=True)
class TallyOfTest:
    key: str
    name: str
    purpose: str
    lines: int
    entries: int
    not_run: str


@dataclass(frozen=True)
class JournalSummary:
    """What fits on a page. `assumed` says what stood in for settings that were not given.

    `flagged` counts entries, which make up `findings`. `habits` are findings about the books as a whole.
    """

    totals: Totals
    controls: list[Control]
    tests: list[TallyOfTest]
    digits: list[DigitTest]
    flagged: int
    materiality: str
    assumed: list[str]
    findings: int = 0
    flagged_lines: int = 0
    habits: list[str] = field(default_factory=list)

    @property
    def differences(self) -> list[Control]:
        return [control for control in self.controls if control.state is ControlState.DIFFERS]

    @property
    def any_control_run(self) -> bool:
        return any(control.state is not ControlState.NOT_RUN for control in self.controls)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`."""
        parts: dict[str, Any] = {
            "totals": Totals(**data["totals"]),
            "controls": [
                Control(**control | {"state": ControlState(control["state"])}) for control in data["controls"]
            ],
            "tests": [TallyOfTest(**test) for test in data["tests"]],
            "digits": [
                DigitTest(
                    **test | {part: [Digit(**digit) for digit in test[part]] for part in ("table", "spikes")}
                )
                for test in data["digits"]
            ],
        }
        return cls(**data | parts)
