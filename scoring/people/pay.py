"""Pay: which columns hold it, and each part against the salary, the total and colleagues."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from scoring.people.features import Derived
from scoring.people.names import spaced

_SALARY = re.compile(r"\b(salary|salaries|wages?|(base|basic|regular) pay|gehalt)\b")
_TOTAL = re.compile(r"\b(total|gross) (pay|payments?|comp|compensation|remuneration|earnings)\b|^total$")
# The headings of any payroll, and whatever calls itself a kind of pay.
_PART = re.compile(
    r"\b(bonus|overtime|commission|allowance|incentive|expense|reimbursement|benefit|severance|pension)"
    r"|(?<!\bnet) (pay|payments?|compensation|remuneration|awards?)$"
)
_NO_AMOUNT = re.compile(r"\b(hours?|rate|grade|band|percent|pct|count|number|days?)\b")
_TEAM = re.compile(r"\b(grade|title|position|role|job|department|dept|division)\b")
_FEWEST_COLLEAGUES = 5


def _named(names: Iterable[str], pattern: re.Pattern[str]) -> list[str]:
    return [name for name in names if pattern.search(spaced(name))]


@dataclass(frozen=True)
class Pay:
    """The pay columns of a table, told from their names.

    Attributes:
        team: A category such as grade or department. `usual` has the median pay at each of its levels.
        every_share: False in models stored up to 0.2.0.dev0, which read no share of stock or options.
    """

    salary: str
    total: str | None
    parts: tuple[str, ...]
    team: str | None
    usual: dict[str, float]
    every_share: bool = False

    @classmethod
    def find(cls, frame: pd.DataFrame, names: Iterable[str], rows: np.ndarray) -> Self | None:
        """None unless `names` has a salary and some other pay. `usual` is learnt from `rows`."""
        kinds = {name: frame[name].dtype.kind for name in names}
        amounts = [name for name in kinds if kinds[name] == "f" and not _NO_AMOUNT.search(spaced(name))]
        total = next(iter(_named(amounts, _TOTAL)), None)
        salary = next((name for name in _named(amounts, _SALARY) if name != total), None)
        parts = tuple(
            name for name in _named(amounts, _PART) if name != salary and not _TOTAL.search(spaced(name))
        )
        if not salary or not (parts or total):
            return None
        team, usual = next((name for name in _named(kinds, _TEAM) if kinds[name] == "O"), None), {}
        if team:
            paid = frame[total or salary].iloc[rows]
            groups = paid[paid > 0].groupby(frame[team], observed=True)
            usual = {
                str(k): float(v) for k, v in groups.median()[groups.size() >= _FEWEST_COLLEAGUES].items()
            }
        return cls(salary, total, parts, team, usual, every_share=True)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.salary, *self.parts, *([self.total] if self.total else [])

    @property
    def features(self) -> tuple[Derived, ...]:
        found = [_against(part, self.salary, share=False) for part in self.parts]
        if self.total:
            paid = [self.salary, *self.parts]
            if not self.every_share:
                paid = [name for name in paid if not re.search(r"\b(stock|option)", spaced(name))]
            found += [_against(part, self.total, share=True) for part in paid]
        if self.team:
            name = self.total or self.salary
            sentence = f"{name} is {{}} times the median for the same {self.team}"
            label = f"{name} against the same {self.team}"
            found.append(Derived(f"pay:{name}/{self.team}", label, (name, self.team), sentence=sentence))
        return tuple(found)

    def read(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        """By each feature's code. A quotient of nothing, or of a missing column, is blank."""

        def values(name: str) -> np.ndarray:
            column = frame.get(name)
            if column is not None and name == self.team:
                return column.astype(str).map(self.usual).to_numpy(float)
            if column is not None and column.dtype.kind == "f":
                return column.to_numpy()
            return np.full(len(frame), np.nan)

        def quotient(above: np.ndarray, below: np.ndarray) -> np.ndarray:
            return above / np.where(below > 0, below, np.nan)

        read = {name: values(name) for name in (*self.columns, self.team) if name}
        return {f.code: quotient(*(read[name] for name in f.columns)) for f in self.features}


def _against(part: str, whole: str, *, share: bool) -> Derived:
    sentence = f"{part} is {{}} {'of' if share else 'times'} {whole}"
    return Derived(
        f"pay:{part}/{whole}", f"{part} to {whole}", (part, whole), sentence=sentence, is_share=share
    )
