"""The standard line items, and how to recognise them from column names."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    BALANCE = "balance"
    FLOW = "flow"
    # A flow that statements print with either sign; ratios use its size.
    COST = "cost"


@dataclass(frozen=True)
class Item:
    """One line item. Each tuple of names is in order of preference."""

    name: str
    label: str
    kind: Kind
    everyday: tuple[str, ...]
    compustat: tuple[str, ...]
    us_gaap: tuple[str, ...]
    ifrs: tuple[str, ...]

    @property
    def is_flow(self) -> bool:
        return self.kind is not Kind.BALANCE


def _item(
    name: str, label: str, kind: Kind, everyday: str, compustat: str = "", us_gaap: str = "", ifrs: str = ""
) -> Item:
    names = tuple(filter(None, everyday.split("; ")))
    return Item(name, label, kind, names, *(tuple(tags.split()) for tags in (compustat, us_gaap, ifrs)))


BALANCE, FLOW, COST = Kind

# fmt: off
ITEMS: Mapping[str, Item] = {item.name: item for item in (
    _item("cash", "Cash", BALANCE,
          "cash and cash equivalents; cash and equivalents; cash at bank; cash at bank and in hand; "
          "cash and bank; bank accounts; cash and short-term investments", "CH CHE",
          "CashAndCashEquivalentsAtCarryingValue Cash CashAndDueFromBanks", "CashAndCashEquivalents"),
    _item("short_term_investments", "Short-term investments", BALANCE,
          "marketable securities; current investments", "IVST",
          "ShortTermInvestments MarketableSecuritiesCurrent "
          "AvailableForSaleSecuritiesDebtSecuritiesCurrent AvailableForSaleSecuritiesCurrent",
          "CurrentInvestments"),
    _item("receivables", "Receivables", BALANCE,
          "accounts receivable; trade receivables; net receivables; accounts receivable net; "
          "receivables net; account receivables; accounts receivables; trade and other receivables; "
          "trade debtors; debtors", "RECT RECTR",
          "AccountsReceivableNetCurrent ReceivablesNetCurrent AccountsNotesAndLoansReceivableNetCurrent",
          "CurrentTradeReceivables TradeAndOtherCurrentReceivables"),
    _item("inventory", "Inventory", BALANCE, "inventories; inventories net; stocks; stock; stock in trade",
          "INVT", "InventoryNet", "Inventories"),
    _item("current_assets", "Current assets", BALANCE, "", "ACT", "AssetsCurrent", "CurrentAssets"),
    _item("ppe", "Property, plant and equipment", BALANCE,
          "net PP&E; PP&E net; net PPE; PPE net; PP&E; net property plant and equipment; "
          "property plant and equipment net; property and equipment net; property and equipment; "
          "property plant equipment; tangible fixed assets; tangible assets; net fixed assets; fixed assets",
          "PPENT", "PropertyPlantAndEquipmentNet", "PropertyPlantAndEquipment"),
    _item("intangibles", "Intangible assets", BALANCE,
          "goodwill and intangible assets; goodwill and intangibles", "INTAN",
          "IntangibleAssetsNetIncludingGoodwill", "IntangibleAssetsAndGoodwill"),
    _item("long_term_investments", "Long-term investments", BALANCE, "non-current investments", "IVAO",
          "LongTermInvestments"),
    _item("noncurrent_assets", "Non-current assets", BALANCE, "long-term assets", "",
          "AssetsNoncurrent", "NoncurrentAssets"),
    _item("total_assets", "Total assets", BALANCE, "balance sheet total", "AT", "Assets", "Assets"),
    _item("payables", "Payables", BALANCE,
          "accounts payable; trade payables; trade and other payables; trade creditors", "AP",
          "AccountsPayableCurrent AccountsPayableTradeCurrent",
          "TradeAndOtherCurrentPayablesToTradeSuppliers TradeAndOtherCurrentPayables"),
    _item("short_term_debt", "Short-term debt", BALANCE,
          "current debt; debt in current liabilities; short-term borrowings; current borrowings; "
          "current portion of long-term debt", "DLC", "DebtCurrent LongTermDebtCurrent ShortTermBorrowings",
          "CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings CurrentPortionOfLongtermBorrowings "
          "ShorttermBorrowings"),
    _item("current_liabilities", "Current liabilities", BALANCE,
          "short-term liabilities; creditors due within one year; creditors within one year; "
          "creditors < 1 year; creditors < 1 yr; creditors due within 1 year; "
          "creditors amounts falling due within one year", "LCT", "LiabilitiesCurrent", "CurrentLiabilities"),
    _item("long_term_debt", "Long-term debt", BALANCE,
          "long-term borrowings; non-current borrowings; long-term loans; LT debt", "DLTT",
          "LongTermDebtNoncurrent LongTermDebtAndCapitalLeaseObligations ConvertibleDebtNoncurrent",
          "NoncurrentPortionOfNoncurrentBorrowings LongtermBorrowings"),
    _item("noncurrent_liabilities", "Non-current liabilities", BALANCE,
          "long-term liabilities; creditors amounts falling due after more than one year; "
          "creditors due after one year; creditors after one year; creditors > 1 year; creditors > 1 yr", "",
          "LiabilitiesNoncurrent", "NoncurrentLiabilities"),
    _item("total_liabilities", "Total liabilities", BALANCE, "", "LT", "Liabilities", "Liabilities"),
    _item("temporary_equity", "Temporary equity", BALANCE, "mezzanine equity", "MIB",
          "TemporaryEquityCarryingAmountIncludingPortionAttributableToNoncontrollingInterests "
          "TemporaryEquityCarryingAmountAttributableToParent "
          "TemporaryEquityCarryingAmount RedeemableNoncontrollingInterestEquityCarryingAmount "
          "TemporaryEquityRedemptionValue RedeemableConvertiblePreferredStockCarryingAmount"),
    _item("preferred_stock", "Preferred stock", BALANCE, "preference shares; preferred equity", "PSTK",
          "PreferredStockValue"),
    _item("retained_earnings", "Retained earnings", BALANCE,
          "retained profits; accumulated profits; profit and loss reserve", "RE",
          "RetainedEarningsAccumulatedDeficit", "RetainedEarnings"),
    _item("accumulated_deficit", "Accumulated deficit", BALANCE,
          "accumulated losses; retained losses; retained deficit"),
    _item("noncontrolling_interest", "Non-controlling interest", BALANCE, "minority interests", "MIBN",
          "MinorityInterest OtherMinorityInterests", "NoncontrollingInterests"),
    _item("equity", "Equity", BALANCE,
          "shareholders equity; stockholders equity; shareholder equity; stockholder equity; book equity; "
          "book value of equity; owners equity; shareholders funds; net assets; net worth", "TEQ SEQ CEQ",
          "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest StockholdersEquity "
          "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest PartnersCapital",
          "Equity EquityAttributableToOwnersOfParent"),
    _item("liabilities_and_equity", "Liabilities and equity", BALANCE,
          "liabilities and shareholders equity; liabilities and stockholders equity; "
          "equity and liabilities", "LSE",
          "LiabilitiesAndStockholdersEquity", "EquityAndLiabilities"),
    _item("working_capital", "Working capital", BALANCE, "net working capital; net current assets", "WCAP"),
    _item("market_value", "Market value", BALANCE,
          "market value of equity; market capitalisation; market capitalization; market cap", "MKVALT"),
    _item("share_price", "Share price", BALANCE, "stock price", "PRCC_F"),
    _item("shares_outstanding", "Shares outstanding", BALANCE,
          "common shares outstanding; number of shares; shares in issue", "CSHO"),
    _item("revenue", "Revenue", FLOW,
          "net sales; sales; net revenue; net revenues; sales revenue; turnover; operating revenue",
          "SALE REVT",
          "Revenues RevenueFromContractWithCustomerExcludingAssessedTax SalesRevenueNet "
          "RevenueFromContractWithCustomerIncludingAssessedTax",
          "Revenue RevenueFromContractsWithCustomers"),
    _item("cost_of_sales", "Cost of sales", COST, "cost of goods sold; cost of revenues", "COGS",
          "CostOfRevenue CostOfGoodsAndServicesSold CostOfGoodsSold", "CostOfSales"),
    _item("gross_profit", "Gross profit", FLOW, "gross income", "GP", "GrossProfit", "GrossProfit"),
    _item("sga", "Selling and administrative expense", COST,
          "SG&A; SG&A expense; SG&A expenses; SGA expense; selling general and administrative; "
          "selling general and administrative expenses; selling and administrative expenses; "
          "SGA expenses; selling general administrative; administrative expenses; "
          "general and administrative expenses", "XSGA",
          "SellingGeneralAndAdministrativeExpense", "SellingGeneralAndAdministrativeExpense"),
    _item("operating_expenses", "Operating expenses", COST, "operating costs; opex", "XOPR",
          "OperatingExpenses", "OperatingExpense"),
    _item("depreciation", "Depreciation and amortisation", COST,
          "depreciation and amortization; D&A; depreciation expense", "DP DPC",
          "DepreciationDepletionAndAmortization DepreciationAndAmortization "
          "DepreciationAmortizationAndAccretionNet Depreciation",
          "DepreciationAndAmortisationExpense AdjustmentsForDepreciationAndAmortisationExpense "
          "DepreciationExpense"),
    _item("ebitda", "EBITDA", FLOW, "", "OIBDP"),
    _item("ebit", "EBIT", FLOW,
          "earnings before interest and taxes; earnings before interest and tax; operating income; "
          "operating profit; net operating income; income from operations", "OIADP",
          "OperatingIncomeLoss", "ProfitLossFromOperatingActivities"),
    _item("operating_loss", "Operating loss", FLOW,
          "loss from operations; loss from operating activities"),
    _item("interest_expense", "Interest expense", COST,
          "interest payable and similar charges; finance cost; interest payable and similar expenses",
          "XINT", "InterestExpense InterestExpenseNonoperating", "InterestExpense FinanceCosts"),
    _item("pretax_income", "Income before tax", FLOW,
          "profit before tax; income before taxes; income before income taxes; earnings before tax; EBT; "
          "profit before taxation; profit before income tax; pre-tax income; pre-tax profit",
          "PI",
          "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest "
          "IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquityMethod"
          "Investments", "ProfitLossBeforeTax"),
    _item("pretax_loss", "Loss before tax", FLOW,
          "loss before taxes; loss before taxation; loss before income tax; loss before income taxes; "
          "pre-tax loss"),
    _item("income_tax", "Income tax", FLOW, "income tax expense; income taxes; tax expense; taxation; "
          "provision for income taxes; tax on profit", "TXT",
          "IncomeTaxExpenseBenefit", "IncomeTaxExpenseContinuingOperations"),
    _item("continuing_income", "Income from continuing operations", FLOW,
          "profit from continuing operations; income before extraordinary items", "IB",
          "IncomeLossFromContinuingOperations", "ProfitLossFromContinuingOperations"),
    _item("net_income", "Net income", FLOW,
          "net profit; net earnings; profit after tax; profit for the year; profit for the period; "
          "profit for the financial year; profit after taxation; net result; net profit/loss; "
          "net profit or loss; net income or loss; net profit after tax; net profit for the year", "NI",
          "NetIncomeLoss ProfitLoss", "ProfitLoss ProfitLossAttributableToOwnersOfParent"),
    _item("net_loss", "Net loss", FLOW,
          "loss for the year; loss for the period; loss for the financial year; loss after tax; "
          "loss after taxation; net loss for the year; net loss for the period"),
    _item("operating_cash_flow", "Operating cash flow", FLOW,
          "cash flow from operations; cash from operations; cash flow from operating activities; "
          "cash flows from operating activities; net cash from operating activities; "
          "net cash provided by operating activities; cash provided by operating activities; "
          "net cash generated from operating activities; cash from operating activities; CFO; OCF", "OANCF",
          "NetCashProvidedByUsedInOperatingActivities "
          "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
          "CashFlowsFromUsedInOperatingActivities"),
    _item("operating_cash_outflow", "Cash used in operations", FLOW,
          "net cash used in operating activities; cash used in operating activities; "
          "net cash used in operations; net cash outflow from operating activities"),
    _item("funds_from_operations", "Funds from operations", FLOW, "FFO", "FOPT"),
    _item("capital_expenditure", "Capital expenditure", COST, "capital expenditures; capex", "CAPX",
          "PaymentsToAcquirePropertyPlantAndEquipment PaymentsToAcquireProductiveAssets",
          "PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities"),
    _item("equity_issued", "Proceeds from shares issued", FLOW,
          "shares issued; stock issued; share issuance; stock issuance; equity issuance; sale of stock",
          "SSTK", "ProceedsFromIssuanceOfCommonStock ProceedsFromIssuanceOrSaleOfEquity "
          "ProceedsFromStockOptionsExercised", "ProceedsFromIssuingShares"),
    _item("debt_issued", "Proceeds from debt issued", FLOW,
          "long-term debt issued; debt issuance; new borrowings; proceeds from borrowings", "DLTIS",
          "ProceedsFromIssuanceOfLongTermDebt ProceedsFromIssuanceOfDebt ProceedsFromConvertibleDebt",
          "ProceedsFromBorrowingsClassifiedAsFinancingActivities"),
    _item("securities_issued", "Securities issued", FLOW, ""),
)}
# fmt: on

#: An item, and the one that names its negative. Statements print a loss with either sign, so its size counts.
LOSSES: Mapping[str, str] = {
    "retained_earnings": "accumulated_deficit",
    "ebit": "operating_loss",
    "pretax_income": "pretax_loss",
    "net_income": "net_loss",
    "operating_cash_flow": "operating_cash_outflow",
}

# Tried in this order, and only where the item is blank, so a given figure is never replaced.
DERIVATIONS: tuple[tuple[str, str], ...] = (
    *((name, f"-{loss}") for name, loss in LOSSES.items()),
    ("total_assets", "liabilities_and_equity"),
    ("total_assets", "current_assets + noncurrent_assets"),
    ("total_liabilities", "current_liabilities + noncurrent_liabilities"),
    ("total_assets", "total_liabilities + equity + or_nil(temporary_equity)"),
    ("total_liabilities", "total_assets - equity - or_nil(temporary_equity)"),
    ("equity", "total_assets - total_liabilities - or_nil(temporary_equity)"),
    ("current_assets", "total_assets - noncurrent_assets"),
    ("current_liabilities", "total_liabilities - noncurrent_liabilities"),
    ("working_capital", "current_assets - current_liabilities"),
    ("market_value", "share_price * shares_outstanding"),
    ("revenue", "gross_profit + cost_of_sales"),
    ("gross_profit", "revenue - cost_of_sales"),
    ("cost_of_sales", "revenue - gross_profit"),
    ("net_income", "pretax_income - income_tax"),
    ("pretax_income", "net_income + income_tax"),
    ("ebit", "ebitda - depreciation"),
    ("ebit", "pretax_income + interest_expense"),
    ("ebitda", "ebit + depreciation"),
    ("depreciation", "ebitda - ebit"),
    ("funds_from_operations", "net_income + depreciation"),
    ("securities_issued", "equity_issued + debt_issued"),
)

_UNIT = r"(?:in|of|usd?|eur|gbp|chf|cad|aud|000s?|thousands?|[mb]illions?|mn|bn|k|m|[$€£'’, ])"
_DECORATION = re.compile(
    rf"^(?:us-?gaap|ifrs(?:-full)?)[:_]"
    rf"|[(\[](?:{_UNIT}++|loss|deficit|accumulated deficit|used in|expense|benefit|net|a/[rp])[)\]]"
    r"|^(?:\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)] +)?(?:less\b:? )?(?=.)"  # "1.", "(a)", "III." and "Less:"
    r"|[(\[](?:(?:note )?\d{1,2}|[a-h])[)\]]$|[¹²³⁴⁵⁶⁷⁸⁹]+$"  # Footnotes
    r"|[ _](?:usd|eur|gbp|[$€£](?:k|m|000)?)$"
)


def _spelling(name: str) -> str:
    plain = _DECORATION.sub("", name.strip().casefold())
    return re.sub(r"[^\w%]|_", "", plain.replace("&", "and").replace("<", "under").replace(">", "over"))


def _spellings() -> dict[str, tuple[str, int]]:
    """Each known spelling, with its item and its place in that item's order of preference."""
    known: dict[str, tuple[str, int]] = {}
    for item in ITEMS.values():
        names = (item.label, item.name, *item.everyday, *item.us_gaap, *item.ifrs, *item.compustat)
        names += tuple(f"{mnemonic}Q" for mnemonic in item.compustat)  # Compustat's quarterly file
        for place, name in enumerate(names):
            bare = _spelling(name).removeprefix("total")
            known.setdefault("total" + bare, (item.name, 2 * place))
            known.setdefault(bare + "total", (item.name, 2 * place))
            known.setdefault(bare, (item.name, 2 * place + 1))
    return known


_SPELLINGS = _spellings()


def item_named(name: str) -> str | None:
    """The item that one column name or statement line stands for.

    >>> item_named("Total Assets ($m)"), item_named("us-gaap:AssetsCurrent"), item_named("Colour")
    ('total_assets', 'current_assets', None)
    """
    found = _SPELLINGS.get(_spelling(name))
    return found[0] if found else None


def recognise(columns: Iterable[str]) -> dict[str, str]:
    """Item to the column that holds it, as `Dataset.items` wants it.

    Of two columns that claim one item, the name that the item lists first wins, whatever their order.
    Short mnemonics (`AT`, `SEQ`) could be anything, so they count only beside another line item.
    """
    claims = sorted(
        (_SPELLINGS[spelling], column) for column in columns if (spelling := _spelling(column)) in _SPELLINGS
    )
    chosen = {item: column for (item, _), column in reversed(claims)}
    if len(chosen) == 1 and len(claims[0][1].strip()) <= 3:
        return {}
    return {item: chosen[item] for item in ITEMS if item in chosen}
