"""What a model reads of financial statements: ratios and sizes in place of amounts, and their changes."""

import ast
import math
from collections.abc import Mapping
from dataclasses import dataclass

from scoring.features.blanks import causes_of
from scoring.features.feature import BLANK, Feature, with_verb
from scoring.ranker import Reason
from scoring.statements.catalogue import DEFINITIONS, MEASURES, can_compute, in_sentence, label_of, sources_of
from scoring.statements.formula import function_of, parse
from scoring.statements.measure import Format, Measure, MeasureFamily, movement

_SIZES = {
    "total_assets": "Size",
    "revenue": "Size",
    "market_value": MeasureFamily.MARKET,
    "net_income": MeasureFamily.PROFITABILITY,
    "total_liabilities": "Size",
}
# More yearly changes than these add noise faster than signal.
_CHANGING = (
    *("return_on_assets", "gross_margin", "liabilities_to_assets", "current_ratio"),
    *("receivable_days", "inventory_days", "asset_turnover", "market_value_to_liabilities"),
)
# Quotients that help a model but have no place in a table of ratios.
_QUOTIENTS = (
    ("market_value", "total_assets", MeasureFamily.MARKET),
    ("market_value", "current_liabilities", MeasureFamily.MARKET),
    ("ebit", "market_value", MeasureFamily.MARKET),
    ("revenue", "market_value", MeasureFamily.MARKET),
    ("current_liabilities", "total_liabilities", MeasureFamily.LEVERAGE),
    ("long_term_debt", "total_liabilities", MeasureFamily.LEVERAGE),
    ("current_liabilities", "revenue", MeasureFamily.LIQUIDITY),
    ("current_assets", "total_assets", MeasureFamily.LIQUIDITY),
    ("gross_profit", "total_assets", MeasureFamily.PROFITABILITY),
    ("net_income", "total_liabilities", MeasureFamily.PROFITABILITY),
)
# fmt: off
_LONGER_VIEW = (
    Measure("market_value_growth_two_years", "Market value growth in two years", MeasureFamily.MARKET,
            "market_value / prior(prior(market_value)) - 1", format=Format.PERCENT,
            template="Market value changed by {} in two years"),
    Measure("revenue_growth_two_years", "Revenue growth in two years", MeasureFamily.GROWTH,
            "revenue / prior(prior(revenue)) - 1", format=Format.PERCENT,
            template="Revenue changed by {} in two years"),
    Measure("asset_growth_two_years", "Asset growth in two years", MeasureFamily.GROWTH,
            "total_assets / prior(prior(total_assets)) - 1", format=Format.PERCENT,
            template="Assets changed by {} in two years"),
    Measure("return_on_assets_two_years", "Return on assets over two years", MeasureFamily.PROFITABILITY,
            "(net_income + prior(net_income)) / total_assets", format=Format.PERCENT,
            template="Net income of the last two years is {} of assets"),
)
# What is left of a total stands in for cash and for interest, which many tables lack.
_REMAINDERS = (
    Measure("other_current_assets_to_assets", "Cash and other current assets to assets",
            MeasureFamily.LIQUIDITY, "(current_assets - inventory - receivables) / total_assets",
            format=Format.PERCENT,
            template="Current assets other than inventory and receivables are {} of assets"),
    Measure("charges_to_liabilities", "Charges below EBIT to liabilities", MeasureFamily.LEVERAGE,
            "(ebit - net_income) / total_liabilities", format=Format.PERCENT,
            template="Interest, tax and other charges below EBIT are {} of liabilities"),
)
# fmt: on


@dataclass(frozen=True, kw_only=True)
class Amount(Feature):
    """A line item, which stands for the entity's size. Its subclasses are free of the unit."""

    formula: str
    family: str

    @property
    def years_back(self) -> int:
        return _years_back(parse(self.formula))


@dataclass(frozen=True, kw_only=True)
class Ratio(Amount):
    measure: Measure

    def show(self, value: float) -> str:
        return self.measure.show(value)

    def say(self, value: float) -> str:
        return self.measure.sentence(value)

    def say_blank(self) -> str:
        return self.say(math.nan)

    def say_peers(self, value: float) -> str:
        return f"portfolio: {self.measure.phrase(self.peer, beside=value)}"

    def blank_because(self, cause: int) -> Reason:
        """`cause` is a place in `causes_of` its formula."""
        sentence = f"{self.say_blank()} because {causes_of(self.formula)[cause].words}"
        return Reason(self.code, self.label, sentence, self.columns, BLANK, self.peer_value)


@dataclass(frozen=True, kw_only=True)
class RatioChange(Ratio):
    def show(self, value: float) -> str:
        return super().show(value).replace("%", " points")

    def say(self, value: float) -> str:
        return f"{self.measure.label} {movement(value, self.show(abs(value)))} in a year"

    def say_peers(self, value: float) -> str:
        return f"portfolio: {movement(self.peer, self.show(abs(self.peer)))}"

    def say_blank(self) -> str:
        return f"{self.measure.label} cannot be compared with a year earlier"


def account_features(items: Mapping[str, str], unit: str) -> list[Amount]:
    """Every candidate for a table with these line items. Some may prove blank in all its rows."""
    given = frozenset(items)

    def ratio(kind: type[Ratio], measure: Measure, label: str, formula: str) -> Ratio:
        columns = tuple(items[item] for item in sources_of(formula, given))
        return kind(
            measure.name, label, columns, formula=formula, family=measure.family.value, measure=measure
        )

    # Ohlson's score needs the unit of the amounts, which a model run does not keep.
    measures = [m for m in MEASURES.values() if m.name != "ohlson_o"]
    measures += [*_LONGER_VIEW, *_REMAINDERS, *(_quotient(*parts) for parts in _QUOTIENTS)]
    measures = [measure for measure in measures if can_compute(measure.expression, given)]
    if "total_assets" in items:
        read = {
            item
            for m in measures
            if m.family is not MeasureFamily.PUBLISHED
            for item in sources_of(m.expression, given)
        }
        unread = sorted(given - read - {"total_assets", "share_price", "shares_outstanding"})
        measures += [_quotient(item, "total_assets", MeasureFamily.EFFICIENCY) for item in unread]
    features: list[Amount] = [ratio(Ratio, m, m.label, m.expression) for m in measures]
    features += [
        ratio(RatioChange, m, f"{m.label}, change", f"change({m.name})")
        for m in measures
        if m.name in _CHANGING
    ]
    for item, family in _SIZES.items():
        if item in items:
            name = items[item]
            features.append(Amount(item, name, (name,), unit=unit, formula=item, family=str(family)))
    return features


def _quotient(above: str, below: str, family: MeasureFamily) -> Measure:
    label = f"{label_of(above)} to {in_sentence(below)}"
    template = f"{with_verb(label_of(above))} {{}} of {in_sentence(below)}"
    return Measure(
        f"{above}_to_{below}", label, family, f"{above} / {below}", format=Format.PERCENT, template=template
    )


def _years_back(node: ast.AST) -> int:
    if isinstance(node, ast.Name):
        return _years_back(parse(DEFINITIONS[node.id].expression)) if node.id in DEFINITIONS else 0
    looks_back = isinstance(node, ast.Call) and function_of(node) == "prior"
    return looks_back + max(map(_years_back, ast.iter_child_nodes(node)), default=0)
