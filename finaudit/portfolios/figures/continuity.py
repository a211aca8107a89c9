"""Whether a file's rows follow on from the stored ones: the same year ends, lengths and unit."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from finaudit.portfolios.data.rows import FIGURES, ObservationRows
from finaudit.portfolios.data.schema import Schema
from finaudit.readers.names import quoted
from finaudit.readers.observations import year_ends
from finaudit.readers.questions import Answers, ask
from scoring.statements.items import ITEMS, NO_AMOUNTS

_SAME_YEARS, _OTHER_UNIT = "same_years", "other_unit"
# How far, in powers of ten, growth or decline may take a change of unit from exactly a thousandfold.
_SLACK = 0.7


@dataclass
class Continuity:
    """`follow` changes each batch as the answers say. `settle` then asks what they leave open.

    Attributes:
        lengths_stated: The file gives each period's length, so none was assumed.
    """

    schema: Schema
    answers: Answers
    lengths_stated: bool = False
    _years: list[str] = field(default_factory=list)
    _lengths: list[tuple[str, object, int]] = field(default_factory=list)
    _units: dict[str, str] = field(default_factory=dict)

    def follow(
        self, stored: ObservationRows, given: ObservationRows, key_of: dict[int, str], *, units: bool
    ) -> None:
        """In place. Without `units`, the whole file is in doubt and no single entity is."""
        if not len(stored):
            return
        stored = stored.in_order()
        if self.schema.period_name and not self.schema.filed:
            self._follow_years(stored, given, key_of)
            if not self.lengths_stated and any(ITEMS[item].is_flow for item in self.schema.items):
                self._follow_lengths(stored, given, key_of)
        if units and not self.schema.filed:
            self._follow_units(stored, given, key_of)

    def settle(self) -> list[str]:
        """Notes on what was changed. Raises `Unsettled`."""
        notes = []
        if self._years:
            text = f"{_some(self._years)} Are these the same financial years?"
            choices = {"same": "Yes: keep the stored year ends", "other": "No: the year end has changed"}
            if ask(self.answers, _SAME_YEARS, text, choices) == "same":
                notes.append("The file's years were given the stored year ends.")
        if self._lengths and year_ends.takes_own_length(self.answers, *self._lengths[0], len(self._lengths)):
            notes += [
                f"{quoted(key)} has {months} months to {end}." for key, end, months in self._lengths[:10]
            ]
        if self._units:
            text = f"{_some(list(self._units.values()))} Is that another unit?"
            choices = {
                "convert": "Yes: bring the line items to the stored unit",
                "keep": "No: they are right",
            }
            done = "converted" if ask(self.answers, _OTHER_UNIT, text, choices) == "convert" else "kept"
            notes += [f"{found} They are {done}, as chosen." for found in list(self._units.values())[:10]]
        return notes

    @property
    def adjusted(self) -> bool:
        return bool(
            (self._years and self._said(_SAME_YEARS, "same"))
            or (self._lengths and self._said(year_ends.SETTING, "own"))
            or (self._units and self._said(_OTHER_UNIT, "convert"))
        )

    def _said(self, setting: str, value: str) -> bool:
        return list(self.answers.get(setting, ())) == [value]

    def _follow_years(self, stored: ObservationRows, given: ObservationRows, key_of: dict[int, str]) -> None:
        """A bare 2024 does not say when it ends, so beside 30 June 2024 it may be that year."""
        last = np.maximum(np.searchsorted(stored.entity_ids, given.entity_ids, side="right") - 1, 0)
        doubtful = (stored.entity_ids[last] == given.entity_ids) & (stored.months[last] == 12)
        doubtful &= (given.months == 12) & (_month(given.ends) != _month(stored.ends[last]))
        rows = np.flatnonzero(doubtful & (stored.find(given) < 0)).tolist() if doubtful.any() else []
        rows = [row for row in rows if given.labels[row].isdigit() or stored.labels[last[row]].isdigit()]
        if not rows:
            return
        by_year = {
            (stored.entity_ids[at], stored.ends[at].item().year): at
            for at in np.flatnonzero(stored.months == 12)
        }
        taken = defaultdict(set)
        for entity, end in zip(given.entity_ids.tolist(), given.ends.tolist(), strict=True):
            taken[entity].add(end)
        for row in rows:
            entity, year = int(given.entity_ids[row]), given.ends[row].item().year
            model = by_year.get((entity, year), last[row])
            end = stored.ends[model].item()
            end = (pd.Timestamp(end) + pd.DateOffset(years=year - end.year)).date()
            if end in taken[entity]:
                continue
            self._years.append(
                f"For {quoted(key_of[entity])}, the file's year {given.labels[row]} would end on "
                f"{given.ends[row]}, and a stored year ends on {stored.ends[model]}."
            )
            if self._said(_SAME_YEARS, "same"):
                taken[entity].add(end)
                given.ends[row] = end
                given.labels[row] = str(year) if stored.labels[model].isdigit() else end.isoformat()

    def _follow_lengths(
        self, stored: ObservationRows, given: ObservationRows, key_of: dict[int, str]
    ) -> None:
        at, others = stored.find(given), given.find(stored) < 0
        lengths = year_ends.odd_lengths(
            *(
                np.concatenate([getattr(given, n), getattr(stored, n)[others]])
                for n in ("entity_ids", "ends", "months")
            )
        )[: len(given)]
        for row in np.flatnonzero(lengths):
            if at[row] < 0:
                self._lengths.append((key_of[given.entity_ids[row]], given.ends[row], int(lengths[row])))
            if (
                self._said(year_ends.SETTING, "own")
                if at[row] < 0
                else stored.months[at[row]] == lengths[row]
            ):
                given.months[row] = lengths[row]

    def _follow_units(self, stored: ObservationRows, given: ObservationRows, key_of: dict[int, str]) -> None:
        amounts = [FIGURES + c.position for c in self.schema.columns if c.item and c.item not in NO_AMOUNTS]
        if len(amounts) < 3:
            return
        last = np.maximum(np.searchsorted(stored.entity_ids, given.entity_ids, side="right") - 1, 0)
        at = stored.find(given)
        model = np.where(at < 0, last, at)
        rows = np.flatnonzero(stored.entity_ids[model] == given.entity_ids)
        with np.errstate(all="ignore"):
            digits = np.log10(
                np.abs(given.numbers[rows][:, amounts] / stored.numbers[model[rows]][:, amounts])
            )
        known = np.isfinite(digits).sum(axis=1)
        for power in (3, -3, 6, -6):
            near = (np.abs(digits - power) < _SLACK).sum(axis=1)
            for row in rows[(near >= 3) & (near >= 0.7 * known)]:
                key, period = key_of[given.entity_ids[row]], stored.labels[model[row]]
                when = f" for {period}" if period else ""
                size = f"about {10**power:,} times" if power > 0 else f"about 1/{10**-power:,} of"
                self._units[key] = f"The amounts of {quoted(key)} are {size} those stored{when}."
                if self._said(_OTHER_UNIT, "convert"):
                    given.numbers[row, amounts] = (given.numbers[row, amounts] / 10.0**power).round(9)


def _month(ends: np.ndarray) -> np.ndarray:
    """A year of 52 or 53 weeks may end a few days into the next month."""
    return (ends - np.timedelta64(8, "D")).astype("datetime64[M]").astype(np.int64) % 12


def _some(sentences: list[str]) -> str:
    more = f" The same goes for {len(sentences) - 3:,} more." if sentences[3:] else ""
    return " ".join(sentences[:3]) + more
