"""The published scores, and the terms that they are made of."""

from collections.abc import Mapping
from math import inf, nextafter

from scoring.statements.measure import Format, Measure, MeasureFamily, Risky, Zone


def _term(name: str, label: str, expression: str, format: Format = Format.NUMBER, says: str = "") -> Measure:
    return Measure(name, label, MeasureFamily.PUBLISHED, expression, format=format, template=says)


def _score(
    name: str, label: str, expression: str, risky: Risky, *zones: Zone, format: Format = Format.NUMBER
) -> Measure:
    return Measure(name, label, MeasureFamily.PUBLISHED, expression, risky, format, zones=zones)


def _altman_zones(distress: float, safe: float) -> tuple[Zone, ...]:
    return (
        Zone(distress, "Distress zone", True),
        Zone(nextafter(safe, inf), "Grey zone"),
        Zone(inf, "Safe zone"),
    )


PERCENT, COUNT = Format.PERCENT, Format.COUNT

# fmt: off
TERMS: Mapping[str, Measure] = {term.name: term for term in (
    _term("equity_to_liabilities", "Equity to liabilities", "equity / total_liabilities"),

    _term("dsri", "DSRI", "index(receivables / revenue)",
          says="Receivable days are {} times last year's"),
    _term("gmi", "GMI", "prior(gross_margin) / gross_margin"),
    _term("other_assets_share", "Share of other long-term assets",
          "(total_assets - current_assets - ppe) / total_assets", PERCENT),
    _term("aqi", "AQI", "index_or_one(other_assets_share)"),
    _term("sgi", "SGI", "index(revenue)"),
    _term("depreciation_rate", "Depreciation rate", "depreciation / (depreciation + ppe)", PERCENT),
    _term("depi", "DEPI", "neutral(prior(depreciation_rate) / depreciation_rate)"),
    _term("sgai", "SGAI", "neutral(index(sga / revenue))"),
    _term("tata", "TATA", "(first(continuing_income, net_income) - operating_cash_flow) / total_assets"),
    _term("lvgi", "LVGI", "index((long_term_debt + current_liabilities) / total_assets)"),

    _term("ohlson_size", "Size", "ln(total_assets * dollars / price_index)"),
    _term("current_liabilities_to_current_assets", "Current liabilities to current assets",
          "current_liabilities / current_assets"),
    _term("negative_equity", "Liabilities exceed assets", "total_liabilities > total_assets", COUNT),
    _term("funds_to_liabilities", "Funds from operations to liabilities",
          "funds_from_operations / total_liabilities", PERCENT),
    _term("two_losses", "Loss in both years", "(net_income < 0) * (prior(net_income) < 0)", COUNT),
    _term("income_change", "Scaled change in net income",
          "change(net_income) / (abs(net_income) + abs(prior(net_income)))"),

    # In the sum of the working, non-current and financial accruals, debt and investments cancel.
    _term("rsst_accruals", "RSST accruals",
          "change(total_assets - cash - total_liabilities - or_nil(preferred_stock))"
          " / average(total_assets)", PERCENT),
    _term("cash_sales", "Cash sales", "revenue - change(receivables)", COUNT),
    _term("cash_sales_growth", "Growth of cash sales", "change(cash_sales) / prior(cash_sales)", PERCENT),
    _term("roa_change", "Change in return on average assets", "change(net_income / average(total_assets))",
          PERCENT),
    _term("issuance", "Shares or debt were issued",
          "first(securities_issued > 0, either(equity_issued > 0, debt_issued > 0))", COUNT),

    _term("profitable", "Return on assets above zero", "net_income / prior(total_assets) > 0", COUNT),
    _term("cash_generating", "Operating cash flow above zero", "operating_cash_flow > 0", COUNT),
    _term("return_rose", "Return on assets rose", "change(net_income / prior(total_assets)) > 0", COUNT),
    _term("cash_backed", "Operating cash flow above net income", "operating_cash_flow > net_income", COUNT),
    _term("leverage_fell", "Long-term debt to assets fell",
          "change(long_term_debt / average(total_assets)) < 0", COUNT),
    _term("liquidity_rose", "Current ratio rose", "change(current_ratio) > 0", COUNT),
    _term("no_shares_issued", "No shares issued", "first(equity_issued, change(shares_outstanding)) <= 0",
          COUNT),
    _term("margin_rose", "Gross margin rose", "change(gross_margin) > 0", COUNT),
    _term("turnover_rose", "Asset turnover rose", "change(revenue / prior(total_assets)) > 0", COUNT),
)}

PUBLISHED: Mapping[str, Measure] = {score.name: score for score in (
    _score("altman_z", "Altman Z",
           "1.2 * working_capital_to_assets + 1.4 * retained_earnings_to_assets + 3.3 * ebit_to_assets"
           " + 0.6 * market_value_to_liabilities + 1.0 * asset_turnover",
           Risky.LOW, *_altman_zones(1.81, 2.99)),
    _score("altman_z_prime", "Altman Z′ (private)",
           "0.717 * working_capital_to_assets + 0.847 * retained_earnings_to_assets + 3.107 * ebit_to_assets"
           " + 0.420 * equity_to_liabilities + 0.998 * asset_turnover",
           Risky.LOW, *_altman_zones(1.23, 2.90)),
    _score("altman_z_double_prime", "Altman Z″ (other sectors)",
           "6.56 * working_capital_to_assets + 3.26 * retained_earnings_to_assets + 6.72 * ebit_to_assets"
           " + 1.05 * equity_to_liabilities",
           Risky.LOW, *_altman_zones(1.10, 2.60)),
    _score("beneish_m", "Beneish M",
           "-4.84 + 0.920 * dsri + 0.528 * gmi + 0.404 * aqi + 0.892 * sgi + 0.115 * depi - 0.172 * sgai"
           " + 4.679 * tata - 0.327 * lvgi",
           Risky.HIGH, Zone(nextafter(-1.78, inf), "Not flagged"), Zone(inf, "Flagged", True)),
    _score("ohlson_o", "Ohlson O",
           "-1.32 - 0.407 * ohlson_size + 6.03 * liabilities_to_assets - 1.43 * working_capital_to_assets"
           " + 0.0757 * current_liabilities_to_current_assets - 1.72 * negative_equity"
           " - 2.37 * return_on_assets - 1.83 * funds_to_liabilities + 0.285 * two_losses"
           " - 0.521 * income_change",
           Risky.HIGH, Zone(0, "Probability below one half"), Zone(inf, "Probability above one half", True)),
    _score("dechow_f", "Dechow F",
           "logistic(-7.893 + 0.790 * rsst_accruals + 2.518 * receivables_change_to_assets"
           " + 1.191 * inventory_change_to_assets + 1.979 * soft_assets + 0.171 * cash_sales_growth"
           " - 0.932 * roa_change + 1.029 * issuance) / 0.0037",
           Risky.HIGH, Zone(1, "Normal risk"), Zone(1.85, "Above normal risk"),
           Zone(2.45, "Substantial risk", True), Zone(inf, "High risk", True)),
    _score("piotroski_f", "Piotroski F",
           "profitable + cash_generating + return_rose + cash_backed + leverage_fell + liquidity_rose"
           " + no_shares_issued + margin_rose + turnover_rose",
           Risky.LOW, Zone(2, "Weak", True), Zone(8, "Middling"), Zone(inf, "Strong"), format=COUNT),
)}
# fmt: on
