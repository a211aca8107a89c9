"""Computing line items, ratios and published scores for every row of a table at once."""

import ast
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.results.words import counted
from scoring.statements.catalogue import DEFINITIONS, MEASURES, items_in
from scoring.statements.formula import function_of, parse
from scoring.statements.items import DERIVATIONS, ITEMS, LOSSES, ItemKind
from scoring.statements.periods import Timeline, values_at
from scoring.statements.units import common_unit, currency_column, scale_of

# The US GDP deflator with 1968 as 100, Ohlson's base: within 6% of the BEA's series from 1979 to 2025,
# which is 0.03 of his score. Stored rankings by distress rest on these values.
_PRICE_INDEX = {1968: 100, 1980: 215, 1990: 320, 2000: 395, 2010: 485, 2020: 575, 2024: 680}
_MAIN_FLOWS = {"revenue", "net_income"}


def _is_growth(formula: str) -> bool:
    return items_in(formula) == ("revenue",)


def _difference(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    # Rounding dust must not pass for a rise, or for a denominator above zero.
    difference = left - right
    return np.where(np.abs(difference) < 1e-13 * np.abs(left), 0.0, difference)


def _or_else(values: np.ndarray, others: np.ndarray | float) -> np.ndarray:
    return np.where(np.isnan(values), others, values)


_OPERATIONS: dict[object, Callable[..., np.ndarray]] = {
    ast.Add: np.add,
    ast.Sub: _difference,
    ast.Mult: np.multiply,
    ast.Div: lambda left, right: left / np.where(right > 0, right, np.nan),
    ast.Gt: lambda left, right: np.heaviside(left - right, 0),
    ast.Lt: lambda left, right: np.heaviside(right - left, 0),
    ast.LtE: lambda left, right: np.heaviside(right - left, 1),
    "abs": np.abs,
    "ln": lambda values: np.log(np.where(values > 0, values, np.nan)),
    "logistic": lambda values: np.exp(-np.logaddexp(0, -values)),
    "first": _or_else,
    "either": lambda left, right: np.where((left == 1) | (right == 1), 1.0, left + right),
    "neutral": lambda values: _or_else(values, 1.0),
    "or_nil": lambda values: _or_else(values, 0.0),
}


def stated_item(dataset: Dataset, name: str) -> np.ndarray:
    """An item as the table states it, for each row's own period and in the common unit."""
    column = dataset.columns.get(dataset.items.get(name))
    if column is None or not pd.api.types.is_numeric_dtype(column):
        return np.full(len(dataset), np.nan)
    return column.to_numpy(float, na_value=np.nan) * scale_of(dataset, name)


class Figures:
    """A table's statements. `figures[name]` is an item, ratio, term or published score for every row.

    Flows are those of the twelve months to each period's end, costs are positive, and blank items are
    derived from others where they can be. Blank is NaN. Arrays are shared: do not write to them.

    In filings, a year to date gives twelve months as the last year plus itself less the same period a year
    earlier, and is annualised where one of those is missing. A formula that an interim report lacks the
    figures for keeps its value from the last report that had them.

    Attributes:
        annualised: The rows whose flows are. With `annualise`, all that are not years.
    """

    def __init__(self, dataset: Dataset, annualise: bool = False) -> None:
        self.dataset = dataset
        self._settled: dict[str, np.ndarray] = {}
        self._lacks: dict[str, np.ndarray] = {}
        self._sourced: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self.timeline = Timeline(dataset)
        self.prior = self.timeline.earlier()
        self._blank = np.full(len(dataset), np.nan)
        self._interim = dataset.filed & (self.timeline.months != 12)
        # All of a row's flows have one basis, or a margin would set a year against a season.
        self.annualised = self._interim & annualise
        for name in dataset.items.keys() & _MAIN_FLOWS if self._interim.any() else ():
            blank = np.isnan(self._for_year(name)) & ~np.isnan(stated_item(dataset, name))
            self.annualised |= self._interim & blank
        self._values = {name: self._for_year(name) for name in ITEMS}
        self._make_costs_positive()
        #: Each derivation that was used: its item, its formula and the rows that it filled.
        self.derived: list[tuple[str, str, np.ndarray]] = []
        for name, formula in DERIVATIONS:
            if not self._is_absent(parse(formula)) and (blank := np.isnan(self[name])).any():
                values = self._as_given(formula)
                if (filled := blank & ~np.isnan(values)).any():
                    self._values[name] = np.where(filled, values, self[name])
                    self.derived.append((name, formula, filled))

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in DEFINITIONS or not self._interim.any():
            return self._named(name)
        if name not in self._settled:
            self._settled[name] = self.compute(name)
        return self._settled[name]

    def _named(self, name: str) -> np.ndarray:
        if name not in self._values:
            self._values[name] = (
                self._as_given(DEFINITIONS[name].expression) if name in DEFINITIONS else self._setting(name)
            )
        return self._values[name]

    def compute(self, formula: str) -> np.ndarray:
        """Any formula in the language of `scoring.statements.formula`."""
        values = self._as_given(formula)
        if not self._interim.any():
            return values
        rows, unlike = self._sources(formula)
        return (np.where(unlike, self._to_date._as_given(formula), values) if unlike.any() else values)[rows]

    def source(self, formula: str, row: int) -> tuple["Figures", int]:
        """The figures and the row that a row's value is evaluated in."""
        if not self._interim[row]:
            return self, row
        rows, unlike = self._sources(formula)
        return self._to_date if unlike[rows[row]] else self, int(rows[row])

    def remark(self, formula: str, row: int) -> str:
        """How a row's value was reached, unless from its own balances and twelve months' flows."""
        figures, source = self.source(formula, row)
        if source != row:
            day = pd.Timestamp(self.timeline.days[source], unit="D")
            return f"as of {day.day} {day:%b %Y}"
        if not (figures.annualised[row] and any(ITEMS[name].is_flow for name in items_in(formula))):
            return ""
        months = counted(self.timeline.months[row], "month")
        return f"from {months}" + ", annualised" * (not _is_growth(formula))

    def _sources(self, formula: str) -> tuple[np.ndarray, np.ndarray]:
        """The row whose value each row takes, and the rows that must compare years to date."""
        if formula not in self._sourced:
            lacking, unlike = self._lacking(parse(formula)), self._unlike(parse(formula))
            # The seasons cancel in growth. For the rest, last year's figures say more than a quarter's.
            wanting = lacking if _is_growth(formula) else lacking | unlike
            last = self.timeline.before(~wanting)
            # A period with no balance sheet is there only to be compared with.
            carried = wanting & self._interim & ~np.isnan(self["total_assets"]) & (last >= 0)
            self._sourced[formula] = np.where(carried, last, np.arange(len(last))), unlike
        return self._sourced[formula]

    def _lacking(self, node: ast.expr) -> np.ndarray:
        """The rows where an input is missing, as against those where a denominator is not above zero."""
        match node:
            case ast.Name(id=name) if name in DEFINITIONS:
                if name not in self._lacks:
                    self._lacks[name] = self._lacking(parse(DEFINITIONS[name].expression))
                return self._lacks[name]
            case ast.Name() | ast.Constant():
                return np.isnan(self.evaluate(node))
            case ast.UnaryOp(operand=operand):
                return self._lacking(operand)
            case ast.Call(args=[argument]) if function_of(node) == "prior":
                return (self.prior < 0) | self._lacking(argument)[self.prior]
        lacking = np.any([self._lacking(operand) for operand in operation_of(node)[1]], axis=0)
        return lacking & np.isnan(self.evaluate(node)) if isinstance(node, ast.Call) else lacking

    def _unlike(self, node: ast.AST) -> np.ndarray:
        """The rows where a formula would set a trailing year against an annualised one."""
        unlike = np.zeros(len(self.prior), bool)
        if isinstance(node, ast.Name) and node.id in DEFINITIONS:
            return self._unlike(parse(DEFINITIONS[node.id].expression))
        for part in ast.iter_child_nodes(node):
            unlike |= self._unlike(part)
        if isinstance(node, ast.Call) and function_of(node) == "prior":
            unlike = unlike[self.prior]
            if any(ITEMS[name].is_flow for name in items_in(ast.unparse(node))):
                unlike |= self.annualised != self.annualised[self.prior]
            unlike &= self.prior >= 0
        return unlike

    @cached_property
    def _to_date(self) -> "Figures":
        return type(self)(self.dataset, annualise=True)

    def _as_given(self, formula: str) -> np.ndarray:
        values = self.evaluate(parse(formula))
        return np.where(np.isinf(values), np.nan, values)

    def evaluate(self, node: ast.expr) -> np.ndarray:
        match node:
            case ast.Name(id=name):
                return self._named(name) if name in DEFINITIONS else self[name]
            case ast.Constant(value=float() | int() as number):
                return np.broadcast_to(float(number), self._blank.shape)
            case ast.UnaryOp(operand=operand):
                return -self.evaluate(operand)
            case ast.Call(args=[argument]) if function_of(node) == "prior":
                return values_at(self.evaluate(argument), self.prior)
        operation, operands = operation_of(node)
        with np.errstate(over="ignore", invalid="ignore"):
            return _OPERATIONS[operation](*map(self.evaluate, operands))

    def _is_absent(self, node: ast.expr) -> bool:
        """Whether a sum or product needs an item that no row has, which saves computing it."""
        if isinstance(node, ast.BinOp):
            return self._is_absent(node.left) or self._is_absent(node.right)
        if isinstance(node, ast.UnaryOp):
            return self._is_absent(node.operand)
        return isinstance(node, ast.Name) and self[node.id] is self._blank

    @cached_property
    def _previous(self) -> np.ndarray:
        return self.timeline.earlier(self.timeline.months)

    @cached_property
    def _last_year(self) -> np.ndarray:
        return self.timeline.last_year()

    def _for_year(self, name: str) -> np.ndarray:
        if name not in self.dataset.items:
            return self._blank
        own = stated_item(self.dataset, name)
        if name in LOSSES.values():
            own = np.abs(own)
        elif LOSSES.get(name) in self.dataset.items:
            # With a column for each, the one that does not apply to a period is blank or nil.
            loss = np.abs(stated_item(self.dataset, LOSSES[name]))
            own = np.where((np.nan_to_num(own) == 0) & (loss > 0), -loss, own)
        if not ITEMS[name].is_flow:
            return own
        months = self.timeline.months
        total = np.where(12 % months == 0, own, np.nan)
        step = own
        for count in range(1, 12 // months.min(initial=12)):
            step = values_at(step, self._previous)
            total += np.where(count * months < 12, step, 0)
        if not self._interim.any():
            return total
        trailing = _or_else(total, values_at(own, self._last_year) + own - values_at(own, self.prior))
        return np.where(self.annualised, own * 12 / months, np.where(self._interim, trailing, own))

    def _make_costs_positive(self) -> None:
        costs = [name for name in self.dataset.items if ITEMS[name].kind is ItemKind.COST]
        if "income_tax" in self.dataset.items:
            # Tax may be a credit, so it is in brackets only where the other expenses are.
            expenses = sum(np.nan_to_num(self[name]) for name in costs if name != "capital_expenditure")
            self._values["income_tax"] = np.where(expenses < 0, -1, 1) * self["income_tax"]
        for name in costs:
            self._values[name] = np.abs(self[name])

    def _setting(self, name: str) -> np.ndarray:
        dataset = self.dataset
        if name == "dollars":
            dollars = np.full(len(dataset), dataset.currency in (None, "USD"))
            if column := currency_column(dataset):
                dollars = dataset.columns[column].isin(("USD", "usd", "$", "US$")).to_numpy()
            return np.where(dollars, common_unit(dataset) or np.nan, np.nan)
        if name == "price_index":
            years = 1970 + np.floor(self.timeline.days / 365.25)
            return np.interp(years, list(_PRICE_INDEX), list(_PRICE_INDEX.values()))
        raise KeyError(name)


def operation_of(node: ast.expr) -> tuple[object, list[ast.expr]]:
    """The operator or function at the top of a formula, and what it works on."""
    if isinstance(node, ast.BinOp):
        return type(node.op), [node.left, node.right]
    if isinstance(node, ast.Compare):
        return type(node.ops[0]), [node.left, *node.comparators]
    assert isinstance(node, ast.Call)
    return function_of(node), node.args


def compute_ratios(dataset: Dataset, names: Iterable[str] = MEASURES) -> pd.DataFrame:
    """One `float64` column per ratio and published score, on the table's index; blank is NaN.

    `names` may also hold line items and terms. A row's values depend only on the same entity's rows of
    that period and earlier ones, so a table of one entity gives the same values as the whole portfolio.
    """
    figures = Figures(dataset)
    return pd.DataFrame({name: figures[name] for name in names}, index=dataset.columns.index)


def basis_of(figures: Figures) -> np.ndarray:
    """How each row's revenue and net income cover twelve months: "year", "trailing year" or "annualised"."""
    basis = np.select(
        [figures.annualised, figures.timeline.months == 12], ["annualised", "year"], "trailing year"
    )
    return np.where(np.isnan(figures["revenue"]) & np.isnan(figures["net_income"]), "", basis)
