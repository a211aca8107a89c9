"""What a concern and a sign are. Imports no pandas."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from scoring.statements.measure import Format, Measure, MeasureFamily

if TYPE_CHECKING:
    import numpy as np

    from scoring.concerns.readings import Readings


class Concern(StrEnum):
    DISTRESS = "distress"
    MISSTATEMENT = "misstatement"
    OWN = "own"
    UNUSUAL = "unusual"

    @property
    def label(self) -> str:
        labels = {"distress": "Financial distress", "own": "Your own signs", "unusual": "Unusual figures"}
        return labels.get(self, self.capitalize())


#: The concerns that every table of statements is ranked by, side by side.
OF_STATEMENTS = (Concern.DISTRESS, Concern.MISSTATEMENT)
#: The two parts of misstatement.
PARTS = PRESSURE, TRACES = "pressure", "traces"


class Shape(StrEnum):
    """How a sign's value becomes points, which its weight then multiplies."""

    #: Its rank among peers, in standard deviations towards risk.
    RANKED = "ranked"
    #: Its distance beyond what is ordinary among peers, squared, so that only a stark value counts much.
    STARK = "stark"
    #: The value itself, 1 or 0, whoever the peers are.
    FLAG = "flag"


class Financial(StrEnum):
    """What a sign means for a bank or an insurer."""

    SAME = "same"
    #: It counts only against enough others of its own industry.
    AMONG_THEMSELVES = "among themselves"
    NOTHING = "nothing"


@dataclass(frozen=True)
class Sign:
    """Something that warns. A run keeps its signs whole, so changing one changes no stored run.

    Attributes:
        group: Signs of one group make one reason.
        usual, worrying: Stand in for the median and the worst tenth where there are too few peers.
            For a published score `worrying` is its published limit; the rest are rules of thumb.
            For a flag, `usual` is about how often it is raised.
        quotes: The figure that a reason gives in place of the sign's own value. A flag gives it as it
            stands, and any other sign as it moved in a year.
        peers_did: For a flag, what completes "12% of peers".
        excused: A formula. Where it is 1, the sign does not count against a row.
        bounds: The standard deviations between which a ranked sign counts in full.
        beyond: The share that counts of what lies outside them.
        offset: Taken off its points, so that the average peer gets none, as a blank does.
        ordinary: The standard deviations that a stark sign must pass before it counts.
        rescales: Multiplies all points of a row that shows this sign, so that a sign which outweighs the
            rest does not keep the rows without it from the top.
        suffices: A row that raises this flag is assessed, whatever else it lacks.
        paced: A formula that is read in place of the measure's, and serves for less than a year too.
        whole_years: It is blank where the flows are annualised, since it would take a season for a year.
        gives_way_to: The name of a flag that says all that this one does. Where raised, it is the reason.
    """

    measure: Measure
    group: str
    weight: float
    usual: float
    worrying: float
    shape: Shape = Shape.RANKED
    part: str = ""
    financial: Financial = Financial.NOTHING
    quotes: Measure | None = None
    peers_did: str = ""
    excused: str = ""
    bounds: tuple[float, float] = (-1, 2.5)
    beyond: float = 0
    offset: float = 0
    ordinary: float = 1
    rescales: float = 1
    suffices: bool = False
    paced: str = ""
    whole_years: bool = False
    gives_way_to: str = ""

    @property
    def has_limits(self) -> bool:
        """Whether `usual` and `worrying` can stand in for peers. If not, they only give the direction."""
        return True

    @property
    def only_warns(self) -> bool:
        """Whether it says nothing for a row unless it is raised: it then neither assesses nor dilutes."""
        return False

    @property
    def label(self) -> str:
        return self.measure.label

    def read(self, readings: "Readings") -> "np.ndarray":
        """Its value in each row, from that entity's rows alone. Override it to read what no formula can."""
        if self.whole_years:
            return readings.of_whole_years(self.measure.expression)
        return readings.compute(self.paced or self.measure.expression)


def measure(name: str, label: str, formula: str, says: str = "", format: Format = Format.PERCENT) -> Measure:
    """One that has no place in a table of ratios."""
    return Measure(name, label, MeasureFamily.GROWTH, formula, format=format, template=says)


def quoted(formula: str, says: str = "", format: Format = Format.PERCENT) -> Measure:
    """For `Sign.quotes`. The `{}` in `says` becomes "rose from 49 to 77"."""
    return measure("", "", formula, says, format)
