"""The ratios. To add one, add a line here: storage, pages, exports and models read this table.

Balances are closing balances unless the formula says otherwise, so that a first year has ratios too.
"""

from collections.abc import Mapping

from scoring.statements.measure import Format, Measure, MeasureFamily, Risky

LIQUIDITY, LEVERAGE, PROFITABILITY, EFFICIENCY, ACCRUALS, MARKET, GROWTH, _ = MeasureFamily
LOW, NEITHER, HIGH = Risky
NUMBER, PERCENT, DAYS, _COUNT = Format

# fmt: off
RATIOS: Mapping[str, Measure] = {ratio.name: ratio for ratio in (
    Measure("current_ratio", "Current ratio", LIQUIDITY, "current_assets / current_liabilities", LOW, NUMBER,
            "Current assets are {} times current liabilities", "very liquid", "tight liquidity"),
    Measure("quick_ratio", "Quick ratio", LIQUIDITY, "(current_assets - inventory) / current_liabilities",
            LOW, NUMBER, "Current assets without inventory are {} times current liabilities",
            "very liquid", "tight liquidity"),
    Measure("cash_ratio", "Cash ratio", LIQUIDITY, "cash / current_liabilities", LOW, NUMBER,
            "Cash is {} times current liabilities", "cash-rich", "short of cash"),
    Measure("working_capital_to_assets", "Working capital to assets", LIQUIDITY,
            "working_capital / total_assets", LOW, PERCENT,
            "Working capital is {} of assets", "ample working capital", "little working capital"),
    Measure("cash_flow_to_liabilities", "Operating cash flow to liabilities", LIQUIDITY,
            "operating_cash_flow / total_liabilities", LOW, PERCENT,
            "Operating cash flow is {} of liabilities", "strong cash flow", "weak cash flow"),

    Measure("liabilities_to_assets", "Liabilities to assets", LEVERAGE, "total_liabilities / total_assets",
            HIGH, NUMBER, "Liabilities are {} times assets", "highly leveraged", "lightly leveraged"),
    Measure("debt_to_equity", "Liabilities to equity", LEVERAGE, "total_liabilities / equity", HIGH, NUMBER,
            "Liabilities are {} times equity", "highly leveraged", "lightly leveraged"),
    Measure("long_term_debt_to_assets", "Long-term debt to assets", LEVERAGE, "long_term_debt / total_assets",
            HIGH, PERCENT, "Long-term debt is {} of assets", "heavy long-term debt", "little long-term debt"),
    Measure("current_liabilities_to_assets", "Current liabilities to assets", LEVERAGE,
            "current_liabilities / total_assets", HIGH, PERCENT,
            "Current liabilities are {} of assets", "reliant on short-term credit", "few short-term debts"),
    Measure("interest_cover", "Interest cover", LEVERAGE, "ebit / interest_expense", LOW, NUMBER,
            "EBIT is {} times interest", "interest well covered", "interest barely covered"),
    Measure("ebitda_to_liabilities", "EBITDA to liabilities", LEVERAGE, "ebitda / total_liabilities",
            LOW, PERCENT, "EBITDA is {} of liabilities", "debts well covered", "debts poorly covered"),

    Measure("gross_margin", "Gross margin", PROFITABILITY, "gross_profit / revenue", LOW, PERCENT,
            "Gross profit is {} of revenue", "wide gross margins", "thin gross margins"),
    Measure("operating_margin", "Operating margin", PROFITABILITY, "ebit / revenue", LOW, PERCENT,
            "EBIT is {} of revenue", "wide margins", "thin margins"),
    Measure("net_margin", "Net margin", PROFITABILITY, "net_income / revenue", LOW, PERCENT,
            "Net income is {} of revenue", "wide margins", "thin margins"),
    Measure("return_on_assets", "Return on assets", PROFITABILITY, "net_income / total_assets", LOW, PERCENT,
            "Net income is {} of assets", "high returns", "poor returns"),
    Measure("return_on_equity", "Return on equity", PROFITABILITY, "net_income / equity", LOW, PERCENT,
            "Net income is {} of equity", "high returns", "poor returns"),
    Measure("ebit_to_assets", "EBIT to assets", PROFITABILITY, "ebit / total_assets", LOW, PERCENT,
            "EBIT is {} of assets", "high returns", "poor returns"),
    Measure("retained_earnings_to_assets", "Retained earnings to assets", PROFITABILITY,
            "retained_earnings / total_assets", LOW, PERCENT,
            "Retained earnings are {} of assets", "large reserves", "depleted reserves"),

    Measure("asset_turnover", "Asset turnover", EFFICIENCY, "revenue / total_assets", LOW, NUMBER,
            "Revenue is {} times assets", "fast asset turnover", "slow asset turnover"),
    Measure("receivable_days", "Receivable days", EFFICIENCY, "365 * receivables / revenue", HIGH, DAYS,
            "Receivables are {} days of revenue", "slow to collect", "quick to collect"),
    Measure("inventory_days", "Inventory days", EFFICIENCY, "365 * inventory / cost_of_sales", HIGH, DAYS,
            "Inventory is {} days of cost of sales", "inventory-heavy", "little inventory"),
    Measure("payable_days", "Payable days", EFFICIENCY, "365 * payables / cost_of_sales", HIGH, DAYS,
            "Payables are {} days of cost of sales", "slow to pay", "quick to pay"),
    Measure("sga_to_revenue", "Overheads to revenue", EFFICIENCY, "sga / revenue", HIGH, PERCENT,
            "Selling and administrative expense is {} of revenue", "high overheads", "low overheads"),

    Measure("accruals_to_assets", "Accruals to assets", ACCRUALS,
            "(net_income - operating_cash_flow) / total_assets", HIGH, PERCENT,
            "Net income exceeds operating cash flow by {} of assets",
            "profit ahead of cash", "cash ahead of profit"),
    Measure("soft_assets", "Soft assets", ACCRUALS, "(total_assets - ppe - cash) / total_assets",
            HIGH, PERCENT, "Assets other than cash and PP&E are {} of the total",
            "mostly soft assets", "mostly plant and cash"),
    Measure("receivables_change_to_assets", "Change in receivables to assets", ACCRUALS,
            "change(receivables) / average(total_assets)", HIGH, PERCENT,
            "Receivables changed by {} of assets", "receivables building up", "receivables falling"),
    Measure("inventory_change_to_assets", "Change in inventory to assets", ACCRUALS,
            "change(inventory) / average(total_assets)", HIGH, PERCENT,
            "Inventory changed by {} of assets", "inventory building up", "inventory falling"),

    Measure("market_value_to_liabilities", "Market value to liabilities", MARKET,
            "market_value / total_liabilities", LOW, NUMBER,
            "Market value is {} times liabilities", "highly valued", "valued low against debts"),
    Measure("market_to_book", "Market to book", MARKET, "market_value / equity", LOW, NUMBER,
            "Market value is {} times book equity", "highly valued", "valued low against book"),
    Measure("earnings_yield", "Earnings yield", MARKET, "net_income / market_value", LOW, PERCENT,
            "Net income is {} of market value", "high earnings yield", "low earnings yield"),

    Measure("revenue_growth", "Revenue growth", GROWTH, "change(revenue) / prior(revenue)", NEITHER, PERCENT,
            "Revenue changed by {} in a year", "fast-growing", "shrinking"),
    Measure("asset_growth", "Asset growth", GROWTH, "change(total_assets) / prior(total_assets)",
            NEITHER, PERCENT, "Assets changed by {} in a year", "expanding", "contracting"),
    Measure("market_value_growth", "Market value growth", GROWTH,
            "change(market_value) / prior(market_value)", LOW, PERCENT,
            "Market value changed by {} in a year", "rising in value", "falling in value"),
)}
# fmt: on
