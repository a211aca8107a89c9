"""XBRL facts to statements, without mixing durations or currencies."""

import pandas as pd

from finaudit.readers.report import Finding, Kind
from finaudit.readers.statements.table import statement_table
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.statements.items import ITEMS

_ITEM_TAGS = {
    name: [f"us-gaap:{tag}" for tag in item.us_gaap] + [f"ifrs:{tag}" for tag in item.ifrs]
    for name, item in ITEMS.items()
    # Many filers put these two on a subtotal of "other" lines, and nothing needs them beside the totals.
    if name not in ("noncurrent_assets", "noncurrent_liabilities")
}
# US-GAAP totals that filers often give only in parts: the total, the parts needed, the parts added if given.
_SUMS = (
    ("SalesRevenueNet", "SalesRevenueGoodsNet", "SalesRevenueServicesNet OtherSalesRevenueNet"),
    ("SalesRevenueNet", "SalesRevenueServicesNet", "OtherSalesRevenueNet"),
    ("CostOfGoodsAndServicesSold", "CostOfGoodsSold", "CostOfServices"),
    (
        "SellingGeneralAndAdministrativeExpense",
        "SellingAndMarketingExpense GeneralAndAdministrativeExpense",
        "",
    ),
    ("DebtCurrent", "LongTermDebtCurrent", "ShortTermBorrowings"),
    (ITEMS["equity"].us_gaap[0], "StockholdersEquity", "MinorityInterest"),
)
TAGS = frozenset(
    [tag for tags in _ITEM_TAGS.values() for tag in tags]
    + [f"us-gaap:{tag}" for parts in _SUMS for tag in " ".join(parts).split()]
)
_FLOW_TAGS = frozenset(tag for name, tags in _ITEM_TAGS.items() if ITEMS[name].is_flow for tag in tags)


def table_of_facts(
    facts: pd.DataFrame, periods: pd.DataFrame, companies: pd.DataFrame, notes: list[Finding]
) -> Table:
    """One row for each period, in the currency of most facts. Of repeated facts the last filed counts.

    Args:
        facts: `cik`, `tag`, `end`, `months` (0 for a balance), `currency`, `value` and `filed`.
        periods: `cik`, `end` and `months` of the rows wanted. Of two that end together, the longer is kept.
        companies: `name` and optionally `sic`, indexed by `cik`.
    """
    facts = facts[facts["currency"].str.fullmatch("[A-Z]{3}")].dropna(subset=["end", "value"])
    if facts.empty or periods.empty:
        raise DataError("The SEC file holds no financial statements in US GAAP or IFRS.")
    currency = facts["currency"].mode()[0]
    periods = periods.sort_values(["cik", "end", "months"]).drop_duplicates(["cik", "end"], keep="last")
    found = facts[facts["currency"] == currency].merge(periods, on=["cik", "end"], suffixes=("_of_fact", ""))
    balance = (found["months_of_fact"] == 0) & ~found["tag"].isin(_FLOW_TAGS)
    found = found[balance | (found["months_of_fact"] == found["months"])]
    latest = found.sort_values("filed", kind="stable").drop_duplicates(["cik", "end", "tag"], keep="last")
    amounts = _items(latest.pivot(index=["cik", "end", "months"], columns="tag", values="value"))
    amounts = amounts.dropna(subset=["total_assets", "revenue", "net_income"], how="all")
    if amounts.empty:
        raise DataError("The SEC file holds no total assets, revenue or net income.")

    rows = amounts.index.to_frame(index=False)
    about = pd.DataFrame({"cik": rows["cik"], "period": rows["end"].dt.strftime("%Y-%m-%d")})
    about = about.assign(months=rows["months"]).join(companies, on="cik")
    findings = list(notes)
    if others := sorted(set(facts["currency"]) - {currency}):
        text = f"Amounts are in {currency}. Those in {', '.join(others)} are set aside, never converted."
        findings.append(Finding(Kind.NOTE, text))
    for cik, name in companies["name"].drop(rows["cik"].unique()).items():
        theirs = facts.loc[facts["cik"] == cik, "currency"].mode()
        why = "gives no total assets, revenue or net income for the group as a whole"
        why = f"reports in {theirs[0]}" if len(theirs) and theirs[0] != currency else why
        text = f"{name} (CIK {cik}) {why}, and is set aside."
        findings.append(Finding(Kind.NO_FIGURES, text, key=cik))
    return statement_table(about, amounts, currency, findings)


def _items(by_tag: pd.DataFrame) -> pd.DataFrame:
    by_tag = by_tag.reindex(columns=sorted(TAGS))
    for total, needed, added in (
        [[f"us-gaap:{tag}" for tag in tags.split()] for tags in row] for row in _SUMS
    ):
        parts = by_tag[needed].sum(axis=1, skipna=False) + by_tag[added].sum(axis=1)
        by_tag[total[0]] = by_tag[total[0]].fillna(parts)
    return pd.DataFrame(
        {name: by_tag[tags].bfill(axis=1).iloc[:, 0] for name, tags in _ITEM_TAGS.items() if tags}
    )
