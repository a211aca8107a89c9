import math

import pandas as pd
import pytest

from finaudit.readers.filings.tags import TAGS, line_items

FEES = "RevenueFromContractWithCustomerExcludingAssessedTax"


def read(**values):
    tagged = {f"us-gaap:{tag}": value for tag, value in values.items()}
    assert tagged.keys() <= TAGS
    return line_items(pd.DataFrame([tagged])).iloc[0]


@pytest.mark.parametrize(
    ("tagged", "revenue"),
    [
        ({FEES: 600, "RevenuesNetOfInterestExpense": 3600}, 3600),
        ({FEES: 600, "InterestIncomeExpenseNet": 2800, "NoninterestIncome": 800}, 3600),
        ({FEES: 50, "OperatingLeaseLeaseIncome": 950}, 1000),
        ({FEES: 60, "RevenueFromContractWithCustomerIncludingAssessedTax": 100}, 100),
        ({"ElectricUtilityRevenue": 700, "GasDomesticRegulatedRevenue": 300}, 1000),
        ({"RefiningAndMarketingRevenue": 900}, 900),
        ({"RealEstateRevenueNet": 400}, 400),
        ({"Revenues": 20, "SalesRevenueNet": 1000}, 1000),
        ({"Revenues": 1100, "SalesRevenueNet": 1000, "GrossProfit": 400, "CostOfRevenue": 600}, 1000),
        ({"OtherSalesRevenueNet": 30, "OperatingIncomeLoss": 100, "CostsAndExpenses": 900}, 1000),
    ],
)
def test_revenue_is_the_total(tagged, revenue):
    assert read(**tagged)["revenue"] == revenue


def test_revenue_is_checked_against_costs_and_profit():
    totals = {"OperatingIncomeLoss": 100, "CostsAndExpenses": 900}
    assert read(Revenues=1000, **totals)["revenue_agrees"] == 1
    assert read(Revenues=1400, **totals)["revenue_agrees"] == 0
    assert math.isnan(read(Revenues=1400)["revenue_agrees"])


def test_plant_is_the_largest_that_the_assets_can_hold():
    plant = {"PropertyPlantAndEquipmentNet": 70, "PublicUtilitiesPropertyPlantAndEquipmentNet": 22_000}
    assert read(Assets=33_000, **plant)["ppe"] == 22_000
    assert read(Assets=500, **plant)["ppe"] == 70


def test_parts_are_added_where_there_is_no_total_and_costs_count_by_their_size():
    found = read(InventoryFinishedGoods=70, InventoryRawMaterials=30, InterestExpense=-5)
    assert found[["inventory", "interest_expense"]].tolist() == [100, 5]


def test_equity_is_the_one_that_balances():
    both = {
        "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest": 15,
        "StockholdersEquity": 400,
    }
    assert read(Assets=1000, Liabilities=600, **both)["equity"] == 400
    assert read(StockholdersEquity=380, MinorityInterest=20)["equity"] == 400


@pytest.mark.parametrize("liabilities", [350, 1000])
def test_the_tag_for_all_liabilities_on_another_line_is_not_believed(liabilities):
    found = read(Assets=1000, Liabilities=liabilities, LiabilitiesCurrent=250, StockholdersEquity=400)
    assert math.isnan(found["total_liabilities"])
