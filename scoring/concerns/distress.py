"""The signs of financial distress. To add one, add a line to its list.

They are the financial indicators of ISA 570, the published scores, and what the market says.
`python -m benchmarks.distress_weights` fits the weights of those that US companies' figures show.
"""

from dataclasses import replace

from scoring.concerns.signs import Financial, Shape, Sign, measure, quoted
from scoring.statements.catalogue import DEFINITIONS as M
from scoring.statements.measure import Format

SAME, AMONG_THEMSELVES, _ = Financial
# Buy-backs can leave a thriving company with negative equity, no reserves and little cash. That is not
# distress.
_EARNS_WELL = "(yearly_return > 0.05) * neutral(ebit > 0)"
# A shop's goods turn into cash over the counter, so its quick assets are low as a matter of course.
_SELLS_FOR_CASH = f"either({_EARNS_WELL}, retailer * (yearly_return > 0))"

# fmt: off
LOSS = Sign(
    measure("net_loss", "A loss", "net_income < 0", "The year ended in a loss{}"),
    "losses", 0.11, 0.2, 1, Shape.FLAG, financial=SAME,
    quotes=quoted("-return_on_assets", " of {} of assets"), peers_did="made a loss")
TWO_LOSSES = Sign(
    measure("net_loss_twice", "Losses two years running", "two_losses", "Losses two years running{}"),
    "losses", 0.16, 0.1, 1, Shape.FLAG, financial=SAME,
    quotes=quoted("-return_on_assets", ", the latest {} of assets"), peers_did="had two such years",
    whole_years=True)
TWO_OUTFLOWS = Sign(
    measure("cash_outflow_twice", "Operating cash outflows two years running",
            "(operating_cash_flow < 0) * (prior(operating_cash_flow) < 0)",
            "Operations used up cash two years running{}"),
    "cash flow", 0.25, 0.05, 1, Shape.FLAG,
    quotes=quoted("-operating_cash_flow / total_assets", ", latterly {} of assets"), peers_did="did so",
    whole_years=True)

LEVERAGE = replace(M["liabilities_to_assets"], format=Format.PERCENT)

_CAPITAL = (
    Sign(LEVERAGE, "debt", 0.29, 0.55, 0.9, financial=AMONG_THEMSELVES),
    Sign(M["long_term_debt_to_assets"], "debt", 0.17, 0.15, 0.5),
    Sign(measure("liabilities_above_assets", "Liabilities exceed assets", "negative_equity",
                 "Liabilities exceed assets{}"),
         "debt", 0.08, 0.05, 1, Shape.FLAG, financial=SAME,
         quotes=quoted("liabilities_to_assets - 1", " by {}"), peers_did="have negative equity"),
    Sign(measure("leverage_change", "Rising liabilities", "change(liabilities_to_assets)"),
         "debt", 0.23, 0, 0.1, financial=AMONG_THEMSELVES,
         quotes=quoted("liabilities_to_assets", "Liabilities {} of assets")),
    Sign(measure("debt_fell_due", "Long-term debt falling due",
                 "(change(long_term_debt) < -0.1 * total_assets)"
                 " * (change(current_liabilities) > 0.1 * total_assets)",
                 "Long-term debt gave way to current liabilities{}"),
         "debt", 0.5, 0.02, 1, Shape.FLAG,
         quotes=quoted("change(current_liabilities) / total_assets", ", which rose by {} of assets"),
         peers_did="saw the same"),
    Sign(M["retained_earnings_to_assets"], "reserves", 0.08, 0.2, -0.2),
    Sign(M["altman_z"], "published scores", 0.14, 3.5, 1.81),
    Sign(M["altman_z_double_prime"], "published scores", 0.08, 3.8, 1.10),
    Sign(M["ohlson_o"], "published scores", 0.1, -3.5, 0),
)

_LIQUIDITY = (
    Sign(M["current_ratio"], "liquidity", 0.08, 1.7, 0.9),
    Sign(M["quick_ratio"], "liquidity", 0.32, 1.1, 0.5, excused=_SELLS_FOR_CASH),
    Sign(M["cash_ratio"], "liquidity", 0.1, 0.35, 0.04),
    Sign(measure("liquid_to_liabilities", "Cash and the like to liabilities",
                 "(current_assets - or_nil(inventory) - receivables) / total_liabilities",
                 "Current assets other than inventory and receivables are {} of liabilities"),
         "liquidity", 0.21, 0.2, 0.03, excused=_SELLS_FOR_CASH),
    Sign(measure("current_ratio_change", "Falling liquidity", "change(current_ratio)"), "liquidity", 0.23, 0,
         -0.6, quotes=quoted("current_ratio", "The current ratio {}", Format.NUMBER)),
)

_SIGNS = (
    Sign(M["return_on_assets"], "losses", 0.08, 0.04, -0.08, financial=AMONG_THEMSELVES,
         paced="yearly_return"),
    LOSS,
    TWO_LOSSES,
    Sign(measure("loss_against_equity", "Losses that would soon use up equity",
                 "(net_income < 0) * (equity + 2 * net_income < 0)",
                 "Equity would not cover two more years of this loss{}"),
         "losses", 0.08, 0.08, 1, Shape.FLAG, financial=SAME,
         quotes=quoted("-return_on_assets", ", which is {} of assets"), peers_did="are so placed"),
    Sign(measure("loss_without_liquid_assets", "A loss that liquid assets cannot cushion",
                 "(net_income < 0) * (current_assets - or_nil(inventory) < total_liabilities)",
                 "A loss for the year{}"),
         "losses", 0.46, 0.15, 1, Shape.FLAG,
         quotes=quoted("(current_assets - or_nil(inventory)) / total_liabilities",
                       ", while liquid assets cover {} of liabilities"),
         peers_did="are so placed"),
    Sign(measure("net_loss_before", "A loss the year before", "prior(net_income) < 0",
                 "The year before ended in a loss{}"),
         "losses", 0.27, 0.2, 1, Shape.FLAG, financial=SAME, gives_way_to=TWO_LOSSES.measure.name,
         quotes=quoted("-prior(return_on_assets)", " of {} of assets"), peers_did="made a loss then"),
    Sign(measure("return_change", "Falling return on assets", "change(return_on_assets)"),
         "losses", 0.08, 0, -0.08, financial=SAME, quotes=quoted("return_on_assets", "Return on assets {}")),
    Sign(measure("ebit_change", "Falling operating profit", "change(ebit_to_assets)"),
         "decline", 0.08, 0, -0.08, quotes=quoted("ebit_to_assets", "EBIT {} of assets")),
    Sign(measure("gross_margin_fall", "Falling gross margin", "change(gross_margin)"),
         "decline", 0.11, 0, -0.05, quotes=quoted("gross_margin", "Gross margin {}")),
    *(replace(sign, excused=_EARNS_WELL) for sign in _CAPITAL),
    Sign(M["piotroski_f"], "published scores", 0.1, 5, 2),
    Sign(M["ebitda_to_liabilities"], "debt service", 0.08, 0.2, -0.03),
    Sign(M["interest_cover"], "debt service", 0.15, 5, 1),
    Sign(M["cash_flow_to_liabilities"], "cash flow", 0.2, 0.15, -0.03, whole_years=True),
    TWO_OUTFLOWS,
    *(replace(sign, excused=sign.excused or _EARNS_WELL) for sign in _LIQUIDITY),
    Sign(measure("payable_days_rise", "Slower payment of creditors", "change(payable_days)"), "creditors",
         0.1, 0, 20, quotes=quoted("payable_days", "Creditor days {}", Format.DAYS)),
    Sign(M["revenue_growth"], "decline", 0.17, 0.04, -0.15, financial=SAME),
    Sign(M["asset_growth"], "decline", 0.27, 0.04, -0.15, financial=SAME),
    # Prices move before the accounts do.
    Sign(M["market_value_to_liabilities"], "market value", 1.71, 2, 0.4, financial=AMONG_THEMSELVES,
         rescales=0.56),
    Sign(M["market_value_growth"], "market value", 1.05, 0.03, -0.5, financial=SAME),
    Sign(M["earnings_yield"], "losses", 0.7, 0.04, -0.3, financial=SAME),
)
# fmt: on

# Strength in one respect hardly makes up for weakness in another, and the worst tenth fail about alike.
DISTRESS = tuple(replace(sign, bounds=(0, 1.3), beyond=0.1, offset=0.32) for sign in _SIGNS)
