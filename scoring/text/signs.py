"""Disclosures as signs of a concern. No weight is fitted, since no public reports come with outcomes."""

from dataclasses import dataclass

import numpy as np

from scoring.concerns.readings import Readings
from scoring.concerns.signs import PRESSURE, TRACES, Concern, Financial, Shape, Sign, measure
from scoring.text.disclosures import DISCLOSURES
from scoring.text.features import REPORT


@dataclass(frozen=True)
class DisclosureSign(Sign):
    @property
    def only_warns(self) -> bool:
        return True

    def read(self, readings: Readings) -> np.ndarray:
        dataset = readings.dataset
        answers = (family.shown(self.measure.name, dataset) for family in dataset.families)
        return next((found for found in answers if found is not None), np.full(len(dataset), np.nan))


def _sign(name: str, part: str = "", *, weight: float = 0, suffices: bool = True) -> DisclosureSign:
    label, phrase = DISCLOSURES[name].label, DISCLOSURES[name].phrase
    said = measure(REPORT + name, f"{label} in the report", "0", f"The report discloses {phrase}")
    return DisclosureSign(
        *(said, label.lower(), weight or DISCLOSURES[name].weight, 0, 1, Shape.FLAG, part, Financial.SAME),
        peers_did="do so",
        suffices=suffices,
    )


# A report that admits the very thing that is looked for belongs near the top, whatever its figures.
SIGNS = {
    Concern.DISTRESS: (_sign("going_concern_doubt"), _sign("modified_opinion", weight=1, suffices=False)),
    Concern.MISSTATEMENT: (
        _sign("going_concern_doubt", PRESSURE, weight=1, suffices=False),
        _sign("material_weakness", TRACES),
        _sign("restatement", TRACES),
        _sign("modified_opinion", TRACES),
        _sign("auditor_change", TRACES, suffices=False),
    ),
}
