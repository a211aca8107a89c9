"""Tagged facts to statements: what each filing says about each period, without mixing lengths."""

import numpy as np
import pandas as pd

from finaudit.readers.filings.tags import line_items
from scoring.statements.items import ITEMS
from scoring.statements.periods import DAYS_IN_MONTH, SLACK_DAYS

#: A statement is one filing's flows for a period, or with `months` 0 its balances on a day.
PERIOD = ["key", "end", "months"]
FILING = ["key", "filing", "form", "filed", "name", "sic"]
#: In `role`: the period that a filing is for, and one that it compares with. Any other has "".
OWN, COMPARED = "own", "compared"
_MAIN_FLOWS = ["revenue", "net_income", "operating_cash_flow"]
_MAIN_BALANCES = ["total_assets", "liabilities_and_equity", "current_assets"]
_MONTHS_TO_DATE = {"Q1": 3, "Q2": 6, "Q3": 9, "H1": 6, "M9": 9, "Q4": 12, "FY": 12, "CY": 12}
_LONGEST = 24


def statements_of(facts: pd.DataFrame) -> pd.DataFrame:
    """A row for each statement: `FILING`, `end`, `months`, `role` and the line items.

    `facts` are of one currency, and have the columns that `table_of_facts` describes.
    """
    facts = facts[facts["months"].between(0, _LONGEST)]
    place = ["filing", "end", "months"]
    by_tag = facts.drop_duplicates([*place, "tag"]).pivot(index=place, columns="tag", values="value")
    found = line_items(by_tag).reset_index()
    instant = found["months"] == 0
    for name in found.columns.intersection(list(ITEMS)):
        found[name] = found[name].where(instant != ITEMS[name].is_flow)
    # Equity and cash are also given for days on which there is no balance sheet.
    found = found[found[_MAIN_FLOWS + _MAIN_BALANCES].notna().any(axis=1)]
    filings = facts.drop_duplicates("filing").set_index("filing", drop=False)
    periods = _periods(found, filings)
    found = found.merge(periods, on=place, how="outer").fillna({"role": ""})
    return found.join(filings[[name for name in FILING if name != "filing"]], on="filing")


def _periods(found: pd.DataFrame, filings: pd.DataFrame) -> pd.DataFrame:
    """Each filing's own year or year to date, and the periods that it compares with."""
    found = found[["filing", "end", "months"]].assign(earns=found[_MAIN_FLOWS[:2]].notna().any(axis=1))
    form = filings["form"].str.removesuffix("/A")
    stated = filings["fp"].map(_MONTHS_TO_DATE).where(~form.str.match("10-K|[24]0-F"), 12)
    # A quarterly report may give twelve-month figures too, and those are no financial years.
    interim = form.str.startswith("10-Q") | (form == "10-KT") | (stated < 12)
    stated = stated.where(~interim | (stated < 12))

    latest = found.groupby("filing")["end"].transform("max")
    own_end = found["filing"].map(filings["period"])
    own_end = own_end.where((found["end"] == own_end).groupby(found["filing"]).transform("any"), latest)
    own = found[found["end"] == own_end]
    expected, short = own["filing"].map(stated), own["filing"].map(interim)
    own = own.assign(fits=~short | (own["months"] < 12), expected=own["months"] == expected)
    own = own[own["fits"] | (own["filing"].map(form) == "10-KT")]
    own = own.sort_values(["earns", "fits", "expected", "months"]).drop_duplicates("filing", keep="last")
    alone = own["filing"].map(stated).fillna(own["filing"].map(interim).map({True: 3, False: 12}))
    own["months"] = own["months"].where(own["months"] > 0, alone).astype(int)

    others = found[found["months"] > 0].merge(own, on="filing", suffixes=("", "_own"))
    days = (others["end_own"] - others["end"]).dt.days
    year_before = (others["months"] == others["months_own"]) & (
        np.abs(days - 12 * DAYS_IN_MONTH) <= SLACK_DAYS
    )
    sheets = pd.MultiIndex.from_frame(found.loc[found["months"] == 0, ["filing", "end"]])
    whole_year = (others["months"] == 12) & pd.MultiIndex.from_frame(others[["filing", "end"]]).isin(sheets)
    annual = (others["months_own"] >= 12) | others["filing"].map(form).str.endswith("T")
    compared = others[year_before | (whole_year & annual & (days > 0))]
    periods = pd.concat([own.assign(role=OWN), compared.assign(role=COMPARED)])
    return periods[["filing", "end", "months", "role"]]
