"""The user's own signs, from what was typed on a page, sent to the API or given as `--riskier`.

The command line has no Django, so nothing here may import it.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Self

from finaudit.errors import UserError
from finaudit.readers.names import find_name, fold, listed, quoted
from scoring.concerns.catalogue import are_statements
from scoring.concerns.riskier import MOST_SIGNS, Riskier, When
from scoring.errors import DataError
from scoring.statements.catalogue import MEASURES, can_compute
from scoring.statements.measure import Format

if TYPE_CHECKING:
    from finaudit.portfolios.data.schema import Schema
    from scoring.dataset import Dataset

FIGURE, PERCENTAGE, RATIO, DATE, CATEGORY = "figure", "percentage", "ratio", "date", "category"
_OPERATORS = {">=": When.AT_LEAST, "<=": When.AT_MOST, ">": When.OVER, "<": When.UNDER, "=": When.IS}
_WRITTEN = re.compile(r"(.*[^<>=\s])\s*([<>]=?|=)\s*([^<>=]+)")
_IN_WORDS = re.compile(r"(.+)\s+(over|at least|under|at most)\s+(.+)", re.IGNORECASE)


def split(text: str) -> tuple[str, When, str]:
    """
    >>> [" ".join(split(text)) for text in ("int_rate=High", "dti >= 40", "Net debt over 40%", "grade=G")]
    ['int_rate high ', 'dti at least 40', 'Net debt over 40%', 'grade is G']
    """
    if not (found := _WRITTEN.fullmatch(text.strip()) or _IN_WORDS.fullmatch(text.strip())):
        raise UserError(f'{quoted(text)} is no sign. Write COL=high, COL=low, "COL>40" or COL=VALUE.')
    column, operator, limit = found.groups()
    if operator == "=" and (direction := fold(limit)) in (When.HIGH, When.LOW):
        return column, When(direction), ""
    return column, _OPERATORS.get(operator) or When(fold(operator)), limit


@dataclass(frozen=True)
class Subjects:
    """What a sign may be about: a table's columns, and the ratios that its line items allow.

    Attributes:
        kinds: Of each, by name.
        levels: The values of each category, where they are known.
        ratios: The label of each ratio.
    """

    kinds: Mapping[str, str]
    levels: Mapping[str, Collection[str]]
    ratios: Mapping[str, str]

    @classmethod
    def of(
        cls, kinds: Mapping[str, str], items: Iterable[str], levels: Mapping[str, Collection[str]]
    ) -> Self:
        known = frozenset(items)
        ratios = [m for m in MEASURES.values() if m.name not in kinds and can_compute(m.expression, known)]
        ratios = ratios if are_statements(known) else []
        of_ratios = {m.name: PERCENTAGE if m.format is Format.PERCENT else RATIO for m in ratios}
        return cls({**kinds, **of_ratios}, levels, {m.name: m.label for m in ratios})

    @classmethod
    def of_dataset(cls, dataset: "Dataset") -> Self:
        table = dataset.columns
        kinds = {name: PERCENTAGE if name in dataset.percentages else FIGURE for name in table}
        kinds |= dict.fromkeys(table.select_dtypes("datetime"), DATE)
        levels = {name: table[name].cat.categories.tolist() for name in table.select_dtypes("category")}
        return cls.of(kinds | dict.fromkeys(levels, CATEGORY), dataset.items, levels)

    @classmethod
    def of_schema(cls, schema: "Schema") -> Self:
        kinds = {c.name: CATEGORY if c.as_category else c.kind.value for c in schema.columns if c.is_input}
        kinds |= {name: PERCENTAGE for name in schema.percentages if kinds.get(name) == FIGURE}
        return cls.of(kinds, schema.items, {})

    def signs(self, typed: Iterable[tuple[str, str, str]]) -> tuple[Riskier, ...]:
        """From each one's column, `When` and limit. Raises `UserError` or `DataError`."""
        if len(typed := list(typed)) > MOST_SIGNS:
            raise UserError(f"There can be at most {MOST_SIGNS} signs of your own.")
        signs = tuple(dict.fromkeys(self.sign(*each) for each in typed))
        for sign in signs:
            if sign.when == When.HIGH and Riskier(sign.column, When.LOW.value) in signs:
                raise UserError(
                    f"{quoted(sign.column)} cannot be riskier both when high and when low. "
                    "To catch both ends, set a limit at each."
                )
        return signs

    def sign(self, column: str, when: str, limit: str) -> Riskier:
        name, when, limit = find_name(column, list(self.kinds)), When(when), limit.strip()
        if self.kinds[name] == CATEGORY:
            # "Risk=high" names a value of a category as well as it does a direction.
            return self._of_category(name, when, limit if when.has_limit else when.value)
        if when is When.IS:
            raise UserError(f"{quoted(name)} holds no categories. Choose high, low or a limit for it.")
        if when.has_limit != bool(limit):
            needs = "needs a limit" if when.has_limit else "takes no limit. Choose over or under to set one"
            raise UserError(f"{quoted(f'{name} {when}')} {needs}.")
        return Riskier(name, when.value, limit, self._number(name, limit) if limit else None)

    def _of_category(self, name: str, when: When, value: str) -> Riskier:
        levels = sorted(self.levels.get(name, ()))
        same = [level for level in levels or [value] if level and fold(level) == fold(value)]
        if not same or not (when is When.IS or (levels and not when.has_limit)):
            choices = f": {listed(levels, 12)}" if levels else ', with "is"'
            raise UserError(f"{quoted(name)} holds categories, so say which of them is riskier{choices}.")
        return Riskier(name, When.IS.value, same[0])

    def _number(self, name: str, limit: str) -> float:
        from finaudit.readers.values.numbers import parse_number

        kind, about = self.kinds[name], f"The limit of {quoted(name)}"
        if kind == DATE:
            try:
                return (date.fromisoformat(limit) - date(1970, 1, 1)).days
            except ValueError:
                raise UserError(f"{about} is a date. Write it as in 2024-03-31.") from None
        try:
            number = parse_number(limit)
        except DataError:
            number = None
        if number is None:
            raise UserError(f"{about} must be a number, such as 1,250.5, and {quoted(limit)} is none.")
        # Either way round, 40 could stand for 40% or for 4,000%.
        if kind == PERCENTAGE and number and "%" not in limit:
            raise UserError(f"{about} is a percentage. Add the per-cent sign after the number.")
        if kind == FIGURE and "%" in limit:
            raise UserError(
                f"{about} must be written as its values are, without a per-cent sign: "
                f"{100 * number:g} if they run to 100, or {number:g} if they run to 1."
            )
        return number
