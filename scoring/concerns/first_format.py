"""Distress and misstatement as 0.1.0 and 0.2.0.dev0 stored them, with only the names of their signs.

Those runs are read as today's rankers, with the signs that they had, and give the scores that they gave.
"""

from dataclasses import replace

from scoring.concerns.directed import SignRanker
from scoring.concerns.norms import Norms
from scoring.concerns.points import DirectedPeriod
from scoring.concerns.signs import Concern, Financial, Shape, Sign, measure
from scoring.statements.catalogue import DEFINITIONS
from scoring.statements.measure import Format

# fmt: off
_MEASURES = {**DEFINITIONS} | {trend.name: trend for trend in (
    measure("return_change", "Change in return on assets", "change(return_on_assets)",
            "Return on assets changed by {} of assets in a year"),
    measure("leverage_change", "Change in liabilities to assets", "change(liabilities_to_assets)",
            "Liabilities to assets changed by {} in a year", Format.NUMBER),
    measure("liquidity_change", "Change in current ratio", "change(current_ratio)",
            "The current ratio changed by {} in a year", Format.NUMBER),
    measure("margin_change", "Change in gross margin", "100 * change(gross_margin)",
            "Gross margin changed by {} percentage points in a year", Format.NUMBER),
    measure("slower_depreciation", "Slower depreciation", "prior(depreciation_rate) / depreciation_rate",
            "Last year's depreciation rate was {} times this year's", Format.NUMBER),
    measure("excess_receivables", "Receivables beyond revenue growth",
            "(receivables - prior(receivables) * index(revenue)) / total_assets",
            "Receivables beyond what revenue growth explains are {} of assets"),
    measure("excess_inventory", "Inventory beyond growth in cost of sales",
            "(inventory - prior(inventory) * index(cost_of_sales)) / total_assets",
            "Inventory beyond what growth in cost of sales explains is {} of assets"),
    measure("missing_payables", "Payables short of revenue growth",
            "(prior(payables) * index(revenue) - payables) / total_assets",
            "Payables fall short of what revenue growth implies by {} of assets"),
    measure("excess_deferred_costs", "Other long-term assets beyond revenue growth",
            "(total_assets - current_assets - ppe"
            " - prior(total_assets - current_assets - ppe) * index(revenue)) / total_assets",
            "Intangible and other long-term assets beyond what revenue growth explains are {} of assets"),
)}
# Group, weight, usual and worrying. No name stood in both concerns.
_SIGNS = {
    "altman_z": ("published", 0.5, 3.5, 1.81),
    "altman_z_double_prime": ("published", 0.5, 3.8, 1.10),
    "ohlson_o": ("published", 0.5, -3.5, 0),
    "piotroski_f": ("published", 0.3, 5, 2),
    "market_value_to_liabilities": ("market cover", 3, 2, 0.4),
    "market_value_growth": ("market trend", 2, 0.03, -0.5),
    "earnings_yield": ("profitability", 2, 0.04, -0.3),
    "return_on_assets": ("profitability", 1, 0.04, -0.08),
    "net_margin": ("profitability", 0.3, 0.04, -0.08),
    "retained_earnings_to_assets": ("profitability", 0.2, 0.2, -0.2),
    "liabilities_to_assets": ("leverage", 1, 0.55, 0.9),
    "interest_cover": ("debt service", 0.5, 5, 1),
    "cash_flow_to_liabilities": ("debt service", 0.5, 0.15, -0.03),
    "current_ratio": ("liquidity", 0.7, 1.7, 0.9),
    "cash_ratio": ("liquidity", 0.5, 0.35, 0.04),
    "current_liabilities_to_assets": ("liquidity", 0.5, 0.25, 0.6),
    "revenue_growth": ("trend", 0.3, 0.04, -0.15),
    "asset_growth": ("trend", 0.4, 0.04, -0.15),
    "return_change": ("trend", 0.2, 0, -0.08),
    "leverage_change": ("trend", 0.4, 0, 0.1),
    "liquidity_change": ("trend", 0.2, 0, -0.6),
    "beneish_m": ("published", 1, -2.6, -1.78),
    "dechow_f": ("published", 0.4, 0.7, 1.85),
    "accruals_to_assets": ("accruals", 1, -0.04, 0.05),
    "soft_assets": ("accruals", 0.1, 0.55, 0.85),
    "excess_receivables": ("receivables", 0.7, 0, 0.03),
    "dsri": ("receivables", 0.5, 1, 1.25),
    "excess_inventory": ("inventory", 1, 0, 0.03),
    "excess_deferred_costs": ("deferred costs", 1, 0, 0.05),
    "slower_depreciation": ("deferred costs", 0.3, 1, 1.25),
    "missing_payables": ("payables", 0.7, 0, 0.03),
    "margin_change": ("margin", 0.5, 0, 4),
}
# fmt: on


def directed_ranker(
    concern: Concern, names: tuple[str, ...], periods: tuple[DirectedPeriod, ...]
) -> SignRanker:
    shape = Shape.STARK if concern is Concern.MISSTATEMENT else Shape.RANKED
    signs = tuple(
        Sign(_MEASURES[name], *_SIGNS[name], shape, financial=Financial.SAME, bounds=(-1, 9), ordinary=0)
        for name in names
    )
    periods = tuple(
        replace(each, norms=Norms.of_portfolio(signs, each.signs, each.signs.medians)) if each.signs else each
        for each in periods
    )
    return SignRanker(concern, signs, periods=periods)
