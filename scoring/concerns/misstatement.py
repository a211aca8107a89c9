"""The signs of misstatement: the pressure to misstate, and its traces. To add one, add a line to its part.

No weight is fitted. Each kind of pressure counts about the same, and weak profit most. A trace counts only
beyond what is ordinary among peers, and one balance that is starkly out of line outweighs all pressure.
"""

from dataclasses import replace

from scoring.concerns.distress import LEVERAGE, LOSS, TWO_LOSSES, TWO_OUTFLOWS
from scoring.concerns.signs import PRESSURE, TRACES, Financial, Shape, Sign, measure, quoted
from scoring.statements.catalogue import DEFINITIONS as M
from scoring.statements.measure import Format

SAME, AMONG_THEMSELVES, _ = Financial
_OTHER_ASSETS = "(total_assets - current_assets - ppe)"
# Long-term assets bought with new shares or debt are an acquisition, which distorts the signs that compare
# two balance sheets (Hribar and Collins 2002).
_ACQUIRED = (
    f"(change({_OTHER_ASSETS}) > 0.15 * total_assets)"
    " * (change(total_assets) - net_income > 0.15 * total_assets)"
)

# fmt: off
# The incentives and pressures in the first appendix of ISA 240, as far as statements show them.
_PRESSURE = (
    # Companies that correct their earnings are less profitable and more indebted (Kinney and McDaniel 1989).
    Sign(M["return_on_assets"], "weak profit", 0.35, 0.04, -0.08, financial=AMONG_THEMSELVES),
    replace(LOSS, group="weak profit", weight=0.25),
    replace(TWO_LOSSES, group="weak profit", weight=0.25),
    # Far more companies report a small profit than a small loss (Burgstahler and Dichev 1997). The 1% is
    # from Leuz, Nanda and Wysocki (2003).
    Sign(measure("small_profit", "A profit only just above nil",
                 "(0 <= return_on_assets) * (return_on_assets < 0.01)", "Profit is only just above nil{}"),
         "weak profit", 0.4, 0.08, 1, Shape.FLAG,
         quotes=quoted("return_on_assets", ", at {} of assets"), peers_did="are under 1% too"),
    Sign(measure("cash_flow_to_assets", "Operating cash flow to assets", "operating_cash_flow / total_assets",
                 "Operating cash flow is {} of assets"), "cash flow", 0.25, 0.08, -0.03,
         whole_years=True),
    replace(TWO_OUTFLOWS, weight=0.2),
    # Nearness to covenants (DeFond and Jiambalvo 1994).
    Sign(LEVERAGE, "debt", 0.25, 0.55, 0.9, financial=AMONG_THEMSELVES),
    Sign(M["interest_cover"], "debt", 0.1, 5, 1),
    # Assets that bring little trade (Persons 1995).
    Sign(M["asset_turnover"], "slow turnover", 0.25, 1, 0.25),
    Sign(replace(M["revenue_growth"], name="rapid_growth", label="Rapid growth"),
         "growth or decline", 0.1, 0.04, 0.35, Shape.STARK, financial=SAME),
    Sign(replace(M["revenue_growth"], name="revenue_decline", label="Falling demand"),
         "growth or decline", 0.1, 0.04, -0.2, Shape.STARK, financial=SAME),
)

# Overstated profit must rest somewhere on the balance sheet, so each resting place has its sign.
_TRACES = (
    Sign(M["beneish_m"], "published scores", 0.5, -2.6, -1.78, excused=_ACQUIRED),
    Sign(M["dechow_f"], "published scores", 0.2, 0.7, 1.85, excused=_ACQUIRED),
    Sign(M["accruals_to_assets"], "accruals", 0.3, -0.04, 0.05),
    Sign(measure("excess_receivables", "Receivables outgrowing revenue",
                 "(receivables - prior(receivables) * index(revenue)) / total_assets"),
         "receivables", 0.8, 0, 0.03, quotes=quoted("receivable_days", "Debtor days {}", Format.DAYS)),
    Sign(measure("excess_inventory", "Inventory outgrowing cost of sales",
                 "(inventory - prior(inventory) * index(cost_of_sales)) / total_assets"),
         "inventory", 0.8, 0, 0.03, quotes=quoted("inventory_days", "Inventory days {}", Format.DAYS)),
    Sign(measure("missing_payables", "Payables lagging cost of sales",
                 "(prior(payables) * index(cost_of_sales) - payables) / total_assets"),
         "payables", 0.8, 0, 0.03, quotes=quoted("payable_days", "Creditor days {}", Format.DAYS)),
    Sign(measure("capitalised_costs", "Other long-term assets outgrowing revenue",
                 f"({_OTHER_ASSETS} - prior({_OTHER_ASSETS}) * index(revenue)) / total_assets"),
         "deferred costs", 0.8, 0, 0.05, excused=_ACQUIRED,
         quotes=quoted(f"{_OTHER_ASSETS} / revenue", "Intangible and other long-term assets {} of revenue")),
    Sign(measure("depreciation_slowed", "Slower depreciation",
                 "prior(depreciation_rate) / depreciation_rate"),
         "deferred costs", 0.1, 1, 1.25, quotes=quoted("depreciation_rate", "The rate of depreciation {}")),
    Sign(measure("gross_margin_rise", "A leap in gross margin", "change(gross_margin)"),
         "margin", 0.3, 0, 0.04, quotes=quoted("gross_margin", "Gross margin {}"),
         excused="prior(gross_margin) < 0"),  # Where costs dwarf revenue, any change is a leap.
)
# fmt: on

MISSTATEMENT = (
    *(replace(sign, part=PRESSURE) for sign in _PRESSURE),
    *(replace(sign, part=TRACES, shape=Shape.STARK) for sign in _TRACES),
)
