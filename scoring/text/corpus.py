"""Reports side by side: what needs another year's report, a list of words, or other entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from scoring.text.change import rewritten
from scoring.text.disclosures import DISCLOSURES
from scoring.text.measures import TEXT_MEASURES
from scoring.text.profile import TextMeasures
from scoring.text.tone import OWN_TONE, Tone

# A year after a change of year end may be this much shorter or longer.
_YEAR_DAYS = (270, 560)


@dataclass(frozen=True, eq=False)
class Corpus:
    """`days` are the ends of the reports' periods, as from `scoring.inputs.rows.period_days`."""

    keys: Sequence[str]
    days: np.ndarray
    profiles: Sequence[TextMeasures]
    tone: Tone = OWN_TONE

    @classmethod
    def of(cls, reports: Sequence[tuple[str, date | None, TextMeasures]], tone: Tone = OWN_TONE) -> Self:
        days = np.array([end or date(1970, 1, 1) for _, end, _ in reports], "datetime64[D]").astype(np.int64)
        return cls([report[0] for report in reports], days, [report[2] for report in reports], tone)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def last_year(self) -> np.ndarray:
        """The position of the same entity's report of the year before, or -1."""
        found, seen = np.full(len(self), -1), dict[str, list[int]]()
        for now in np.argsort(self.days, kind="stable").tolist():
            earlier = seen.setdefault(self.keys[now], [])
            gaps = self.days[now] - self.days[earlier]
            if ((gaps >= _YEAR_DAYS[0]) & (gaps <= _YEAR_DAYS[1])).any():
                found[now] = earlier[np.abs(gaps - 365).argmin()]
            earlier.append(now)
        return found

    @cached_property
    def measures(self) -> pd.DataFrame:
        """A column for each of `TEXT_MEASURES`, and one of 0 or 1 for each of `DISCLOSURES`."""
        lists = {f"{name}_tone": frozenset(words) for name, words in vars(self.tone).items() if words}
        listed = frozenset[str]().union(*lists.values())
        rows = []
        for profile, before in zip(self.profiles, self.last_year.tolist(), strict=True):
            row = profile.style | {name: float(name in profile.disclosures) for name in DISCLOSURES}
            if profile.is_measured:
                counts = zip(profile.words.split(), profile.counts.tolist(), strict=True)
                toned = [pair for pair in counts if pair[0] in listed]
                for name, words in lists.items():
                    row[name] = sum(count for word, count in toned if word in words) / row["words"]
                if before >= 0 and profile.is_comparable_with(self.profiles[before]):
                    row["rewritten"] = rewritten(profile.fingerprint, self.profiles[before].fingerprint)
            rows.append(row)
        return pd.DataFrame(rows, columns=[*TEXT_MEASURES, *DISCLOSURES], dtype=float)
