"""The one mapping from US GAAP, IFRS and UK tags to line items.

Filers put a total's tag on a part, and a part's tag on the total. So a line with several candidates takes
the one that the filing's other totals confirm, and otherwise the first that is not plainly a part.
"""

import re
from collections.abc import Iterable
from functools import reduce

import numpy as np
import pandas as pd

from scoring.statements.items import ITEMS, ItemKind

# In a candidate, "A + B" needs both, "A | B" is the first that is given, and "A & B" sums those given.
# A name without a prefix is a US GAAP tag.
# fmt: off
_SALES = ("RevenueFromContractWithCustomerExcludingAssessedTax"
          " | RevenueFromContractWithCustomerIncludingAssessedTax")
_RENTS = ("OperatingLeaseLeaseIncome | OperatingLeasesIncomeStatementLeaseRevenue | LeaseIncome"
          " | OperatingLeasesIncomeStatementMinimumLeaseRevenue")
_REVENUE = (
    "Revenues", "ifrs:Revenue", "RevenuesNetOfInterestExpense",
    "InterestIncomeExpenseNet + NoninterestIncome",
    "RegulatedAndUnregulatedOperatingRevenue", "SalesRevenueNet", f"{_SALES} & {_RENTS}", _SALES,
    "RevenueFromContractWithCustomerIncludingAssessedTax",
    "SalesRevenueGoodsNet & SalesRevenueServicesNet & OtherSalesRevenueNet", "SalesRevenueGoodsNet",
    "UtilityRevenue", "RegulatedOperatingRevenue & UnregulatedOperatingRevenue",
    "ElectricUtilityRevenue | ElectricDomesticRegulatedRevenue | ElectricalGenerationRevenue"
    " & GasDomesticRegulatedRevenue",
    "RealEstateRevenueNet", f"{_RENTS} & TenantReimbursements & OtherRealEstateRevenue",
    "OilAndGasRevenue | OilAndGasSalesRevenue & RefiningAndMarketingRevenue"
    " & GasGatheringTransportationMarketingAndProcessingRevenue",
    "NaturalGasProductionRevenue & OilAndCondensateRevenue", "RevenueOilAndGasServices",
    "RevenuesExcludingInterestAndDividends", "SalesRevenueEnergyServices", "CoalProductsAndServicesRevenue",
    "GoldProductsAndServicesRevenue", "RevenueMineralSales", "ContractsRevenue",
    "HealthCareOrganizationRevenue", "HealthCareOrganizationPatientServiceRevenue",
    "PassengerRevenue & CargoAndFreightRevenue",
    "FinancialServicesRevenue", "PremiumsEarnedNet + NetInvestmentIncome",
    "ifrs:RevenueFromContractsWithCustomers & ifrs:RentalIncomeFromInvestmentProperty"
    " & ifrs:RevenueFromInterest & ifrs:InsuranceRevenue",
    "ifrs:RevenueFromSaleOfGoods & ifrs:RevenueFromRenderingOfServices",
    "ifrs:InterestRevenueExpense + ifrs:FeeAndCommissionIncomeExpense",
)
_COST = ("CostOfRevenue", "CostOfGoodsAndServicesSold", "CostOfGoodsSold & CostOfServices", "CostOfGoodsSold",
         "CostOfGoodsAndServiceExcludingDepreciationDepletionAndAmortization", "ifrs:CostOfSales")
_PLANT = (
    "PropertyPlantAndEquipmentNet", "ifrs:PropertyPlantAndEquipment",
    "PropertyPlantAndEquipmentAndFinanceLeaseRightOfUseAssetAfterAccumulatedDepreciationAndAmortization",
    "ifrs:PropertyPlantAndEquipmentIncludingRightofuseAssets", "PublicUtilitiesPropertyPlantAndEquipmentNet",
    "RealEstateInvestmentPropertyNet", "OilAndGasPropertySuccessfulEffortMethodNet",
    "OilAndGasPropertyFullCostMethodNet",
)
_PARENT = "StockholdersEquity | PartnersCapital | MembersEquity | ifrs:EquityAttributableToOwnersOfParent"
_EQUITY = (
    "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest", "ifrs:Equity",
    "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest",
    f"{_PARENT} + MinorityInterest | ifrs:NoncontrollingInterests", _PARENT,
)
# Revenue, as the rest of the income statement implies it.
_FROM_COSTS = "OperatingIncomeLoss + CostsAndExpenses"
_PRETAX = " | ".join(ITEMS["pretax_income"].us_gaap)
_IMPLIED_REVENUE = (
    _FROM_COSTS, *(f"GrossProfit | ifrs:GrossProfit + {cost}" for cost in _COST if "&" not in cost),
    "GrossProfit + CostOfGoodsSold + CostOfServices", "OperatingIncomeLoss + OperatingExpenses",
    f"{_PRETAX} + CostsAndExpenses | BenefitsLossesAndExpenses",
)
# Tried before and after an item's own tags.
_BEFORE = {"short_term_debt": (
    "DebtCurrent",
    "LongTermDebtCurrent | LongTermDebtAndCapitalLeaseObligationsCurrent"
    " & ShortTermBorrowings | CommercialPaper",
)}
_AFTER = {
    "cash": ("CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents",),
    "inventory": ("RetailRelatedInventoryMerchandise", "EnergyRelatedInventory",
                  "InventoryFinishedGoods & InventoryWorkInProcess"
                  " & InventoryRawMaterialsAndSupplies | InventoryRawMaterials"),
    "sga": ("SellingAndMarketingExpense | SellingExpense + GeneralAndAdministrativeExpense",),
    "interest_expense": ("InterestAndDebtExpense", "InterestExpenseDebt"),
    "long_term_debt": ("SeniorLongTermNotes | UnsecuredLongTermDebt | LongTermNotesPayable"
                       " & SecuredLongTermDebt & ConvertibleLongTermNotesPayable",),
    "net_income": ("NetIncomeLossAvailableToCommonStockholdersBasic",),
}
# The FRC's taxonomies, and UK GAAP before them. Their balance sheets have no line for total assets.
_UK_CREDITORS = "CreditorsDueWithinOneYear | CreditorsDueWithinOneYearTotalCurrentLiabilities"
_UK_PREPAID = ("PrepaymentsAccruedIncomeNotExpressedWithinCurrentAssetSubtotal"
               " | PrepaymentsAccruedIncomeNotExpressedWithinCurrentAssetSub-total")
_UK_FIXED = "FixedAssets | PropertyPlantEquipment | TangibleFixedAssets"
_UK = {
    "cash": "CashBankOnHand | CashBankInHand | CashCashEquivalents",
    "receivables": "TradeDebtorsTradeReceivables | TradeDebtors | Debtors",
    "inventory": "TotalInventories | StocksInventory",
    "current_assets": "CurrentAssets",
    "ppe": "PropertyPlantEquipment | TangibleFixedAssets",
    "intangibles": "IntangibleAssets | IntangibleFixedAssets",
    "payables": "TradeCreditorsTradePayables | TradeCreditorsWithinOneYear",
    "retained_earnings": "ProfitLossAccountReserve",
    "equity": "Equity | ShareholderFunds | NetAssetsLiabilities"
              " | NetAssetsLiabilitiesIncludingPensionAssetLiability",
    "revenue": "TurnoverRevenue | TurnoverGrossOperatingRevenue",
    "cost_of_sales": "CostSales",
    "gross_profit": "GrossProfitLoss",
    "sga": "AdministrativeExpenses & DistributionCosts",
    "ebit": "OperatingProfitLoss",
    "interest_expense": "InterestPayableSimilarChargesFinanceCosts | InterestPayableSimilarCharges",
    "pretax_income": "ProfitLossOnOrdinaryActivitiesBeforeTax",
    "income_tax": "TaxTaxCreditOnProfitOrLossOnOrdinaryActivities | TaxOnProfitOrLossOnOrdinaryActivities",
    "net_income": "ProfitLoss | ProfitLossForPeriod",
    "operating_cash_flow": "NetCashFlowsFromUsedInOperatingActivities | NetCashFlowFromOperatingActivities",
}
_UK_SHEET = (
    _UK_CREDITORS, f"CurrentAssets & {_UK_PREPAID}", "NetCurrentAssetsLiabilities",
    "TotalAssetsLessCurrentLiabilities",
    f"{_UK_FIXED} & CalledUpShareCapitalNotPaidNotExpressedAsCurrentAsset",
)
# fmt: on


def _uk(candidate: str) -> str:
    return re.sub(r"[\w-]+", r"uk:\g<0>", candidate)


_CANDIDATES = {
    name: (
        *_BEFORE.get(name, ()),
        *item.us_gaap,
        *(f"ifrs:{tag}" for tag in item.ifrs),
        *_AFTER.get(name, ()),
    )
    for name, item in ITEMS.items()
    # Many filers put these two on a subtotal of "other" lines, and nothing needs them beside the totals.
    if name not in ("noncurrent_assets", "noncurrent_liabilities") and (item.us_gaap or item.ifrs)
} | {"revenue": _REVENUE, "cost_of_sales": _COST, "ppe": _PLANT, "equity": _EQUITY}
_CANDIDATES |= {name: (*_CANDIDATES[name], _uk(candidate)) for name, candidate in _UK.items()}
# Two totals agree within this share, and a candidate under this share of another is a part of it.
_AGREES, _PART = 0.005, 0.8
# Gains and shares of associates' profit may stand between costs and operating profit.
_NEAR = 0.05


def _tag(name: str) -> str:
    return name if ":" in name else f"us-gaap:{name}"


#: Every tag that is read, as `us-gaap:Assets`, `ifrs:Assets` or `uk:CurrentAssets`.
TAGS = frozenset(
    _tag(name)
    for candidates in (*_CANDIDATES.values(), _IMPLIED_REVENUE, map(_uk, _UK_SHEET))
    for name in re.findall(r"[\w:-]+", " ".join(candidates))
)


def line_items(by_tag: pd.DataFrame) -> pd.DataFrame:
    """A column for each line item, from a column for each tag. A row is one statement of one filing.

    The further column `revenue_agrees` is 1 where the statement's costs and profit confirm its revenue, 0
    where they do not, and blank where it has no such totals.
    """
    blank = np.full(len(by_tag), np.nan)
    given = {str(tag): values.to_numpy(float) for tag, values in by_tag.items()}

    def value(candidate: str) -> np.ndarray:
        if "&" in candidate:
            parts = np.array([value(part) for part in candidate.split("&")])
            return np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))
        if "+" in candidate:
            return np.sum([value(part) for part in candidate.split("+")], axis=0)
        return _first(given.get(_tag(name.strip()), blank) for name in candidate.split("|"))

    options = {name: np.array([value(c) for c in candidates]) for name, candidates in _CANDIDATES.items()}
    # A cost is tagged with either sign, and the same filer's sign may change between filings.
    options |= {name: np.abs(values) for name, values in options.items() if ITEMS[name].kind is ItemKind.COST}
    items = {name: _first(values) for name, values in options.items()}

    for name, values in _uk_totals(*(value(_uk(candidate)) for candidate in _UK_SHEET)).items():
        items[name] = _first([items[name], values])

    implied = np.array([value(candidate) for candidate in _IMPLIED_REVENUE])
    revenue = _total(options["revenue"], implied)
    # A filer's own tag may hold the total, and leave the standard ones to its lesser lines.
    from_costs = value(_FROM_COSTS)
    lesser = ~(revenue >= from_costs / 2) & (from_costs > 0) & ~_agrees(revenue, implied)
    items["revenue"] = np.where(lesser, from_costs, revenue)
    near = _agrees(revenue, implied, _NEAR)
    items["revenue_agrees"] = np.where((near | (from_costs > 0)) & ~lesser, near, np.nan)
    items["cost_of_sales"] = _total(options["cost_of_sales"], [items["revenue"] - items["gross_profit"]])

    items["long_term_debt"] = _total(options["long_term_debt"], [])
    assets = _first([items["total_assets"], items["liabilities_and_equity"]])
    items["ppe"] = _total(np.where(options["ppe"] > assets, np.nan, options["ppe"]), [])
    rest = assets - items["total_liabilities"]
    balancing = [rest, rest - items["temporary_equity"]]
    items["equity"] = _first([*_confirmed(options["equity"], balancing), items["equity"]])
    # The tag for all liabilities is often put on those that are not current, or on the foot of the sheet.
    liabilities = items["total_liabilities"]
    partial = _agrees(assets, [liabilities + items["current_liabilities"] + items["equity"]])
    foot = (liabilities == assets) & (items["equity"] != 0)
    misplaced = (partial | foot | (liabilities < items["current_liabilities"])) & ~np.isnan(items["equity"])
    items["total_liabilities"] = np.where(
        misplaced & ~_agrees(items["equity"], balancing), np.nan, liabilities
    )
    return pd.DataFrame(items, index=by_tag.index)


def _uk_totals(
    creditors: np.ndarray,
    current: np.ndarray,
    net_current: np.ndarray,
    employed: np.ndarray,
    fixed: np.ndarray,
) -> dict[str, np.ndarray]:
    """Creditors are printed in brackets, and some filers tag that as a sign. The subtotals tell."""
    implied = current - net_current
    owed = _first([_confirmed(-creditors, [implied]), creditors, np.where(implied >= 0, implied, np.nan)])
    summed = np.nan_to_num(fixed) + current
    stated = np.where(employed + owed < current, np.nan, employed + owed)
    return {"current_liabilities": owed, "total_assets": _first([stated, summed])}


def _first(candidates: Iterable[np.ndarray]) -> np.ndarray:
    return reduce(lambda found, other: np.where(np.isnan(found), other, found), candidates)


def _agrees(values: np.ndarray, totals: Iterable[np.ndarray], share: float = _AGREES) -> np.ndarray:
    close = (np.abs(values - total) <= share * np.abs(total) for total in totals)
    return reduce(np.logical_or, close, np.zeros(values.shape, bool))


def _confirmed(candidates: np.ndarray, totals: Iterable[np.ndarray]) -> np.ndarray:
    return np.where(_agrees(candidates, totals), candidates, np.nan)


def _total(candidates: np.ndarray, totals: Iterable[np.ndarray]) -> np.ndarray:
    """Of the confirmed candidates, or else of all, the first that is not a part of another."""

    def whole(values: np.ndarray) -> np.ndarray:
        sizes = np.abs(values)
        return _first(np.where(sizes >= _PART * np.fmax.reduce(sizes), values, np.nan))

    return _first([whole(_confirmed(candidates, totals)), whole(candidates)])
