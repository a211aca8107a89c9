"""The standard line items, and how to recognise them from column names."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache


class ItemKind(Enum):
    BALANCE = "balance"
    FLOW = "flow"
    # A flow that statements print with either sign; ratios use its size.
    COST = "cost"


@dataclass(frozen=True)
class Item:
    """One line item. Each tuple of names is in order of preference."""

    name: str
    label: str
    kind: ItemKind
    everyday: tuple[str, ...]
    compustat: tuple[str, ...]
    us_gaap: tuple[str, ...]
    ifrs: tuple[str, ...]

    @property
    def is_flow(self) -> bool:
        return self.kind is not ItemKind.BALANCE


def _item(
    name: str,
    label: str,
    kind: ItemKind,
    everyday: str,
    compustat: str = "",
    us_gaap: str = "",
    ifrs: str = "",
) -> Item:
    names = tuple(filter(None, everyday.split("; ")))
    return Item(name, label, kind, names, *(tuple(tags.split()) for tags in (compustat, us_gaap, ifrs)))


BALANCE, FLOW, COST = ItemKind

# fmt: off
ITEMS: Mapping[str, Item] = {item.name: item for item in (
    _item("cash", "Cash", BALANCE,
          "cash and cash equivalents; cash and equivalents; cash at bank; cash at bank and in hand; "
          "cash and bank; bank accounts; cash and short-term investments; cash and cash equivalent; "
          "cash at bank and on hand; cash in hand and at bank; cash and bank balances; bank and cash; "
          "bank balances and cash; cash in bank; cash balance; cash and short-term deposits", "CH CHE",
          "CashAndCashEquivalentsAtCarryingValue Cash CashAndDueFromBanks", "CashAndCashEquivalents"),
    _item("short_term_investments", "Short-term investments", BALANCE,
          "marketable securities; current investments; current asset investments", "IVST",
          "ShortTermInvestments MarketableSecuritiesCurrent "
          "AvailableForSaleSecuritiesDebtSecuritiesCurrent AvailableForSaleSecuritiesCurrent",
          "CurrentInvestments"),
    _item("receivables", "Receivables", BALANCE,
          "accounts receivable; trade receivables; net receivables; accounts receivable net; "
          "receivables net; account receivables; accounts receivables; trade and other receivables; "
          "trade debtors; trade accounts receivable; trade receivables net; debtors control account; "
          "sales ledger control; trade and other debtors; debtors and prepayments; debtors; "
          "debtors amounts falling due within one year; debtors due within one year", "RECT RECTR",
          "AccountsReceivableNetCurrent ReceivablesNetCurrent AccountsNotesAndLoansReceivableNetCurrent",
          "CurrentTradeReceivables TradeAndOtherCurrentReceivables"),
    _item("inventory", "Inventory", BALANCE,
          "inventories; inventories net; stocks; stock; stock in trade; stock and work in progress; "
          "stocks and work in progress; stock and WIP; merchandise inventory; stock on hand; inventory asset",
          "INVT", "InventoryNet", "Inventories"),
    _item("current_assets", "Current assets", BALANCE, "", "ACT", "AssetsCurrent", "CurrentAssets"),
    _item("ppe", "Property, plant and equipment", BALANCE,
          "net PP&E; PP&E net; net PPE; PPE net; PP&E; net property plant and equipment; "
          "property plant and equipment net; property and equipment net; property and equipment; "
          "property plant equipment; tangible fixed assets; tangible assets; net fixed assets; "
          "fixed assets net; plant and equipment; tangibles",
          "PPENT", "PropertyPlantAndEquipmentNet", "PropertyPlantAndEquipment"),
    _item("intangibles", "Intangible assets", BALANCE,
          "goodwill and intangible assets; goodwill and intangibles; intangible fixed assets", "INTAN",
          "IntangibleAssetsNetIncludingGoodwill", "IntangibleAssetsAndGoodwill"),
    _item("long_term_investments", "Long-term investments", BALANCE,
          "non-current investments; fixed asset investments", "IVAO", "LongTermInvestments"),
    # All non-current assets in British accounts, and only the tangible ones in American.
    _item("fixed_assets", "Fixed assets", BALANCE, ""),
    _item("noncurrent_assets", "Non-current assets", BALANCE, "long-term assets", "",
          "AssetsNoncurrent", "NoncurrentAssets"),
    _item("total_assets", "Total assets", BALANCE, "balance sheet total", "AT", "Assets", "Assets"),
    _item("capital_employed", "Total assets less current liabilities", BALANCE, ""),
    _item("payables", "Payables", BALANCE,
          "accounts payable; trade payables; trade and other payables; trade creditors; "
          "trade accounts payable; accounts payables; creditors control account; purchase ledger control; "
          "trade and other creditors", "AP",
          "AccountsPayableCurrent AccountsPayableTradeCurrent",
          "TradeAndOtherCurrentPayablesToTradeSuppliers TradeAndOtherCurrentPayables"),
    _item("short_term_debt", "Short-term debt", BALANCE,
          "current debt; debt in current liabilities; short-term borrowings; current borrowings; "
          "current portion of long-term debt; short-term loans; bank loans and overdrafts; "
          "loans within one year; bank loans within one year; borrowings within one year", "DLC",
          "DebtCurrent LongTermDebtCurrent ShortTermBorrowings",
          "CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings CurrentPortionOfLongtermBorrowings "
          "ShorttermBorrowings"),
    _item("current_liabilities", "Current liabilities", BALANCE,
          "short-term liabilities; creditors within one year; short-term creditors; current creditors; "
          "liabilities within one year", "LCT", "LiabilitiesCurrent", "CurrentLiabilities"),
    _item("long_term_debt", "Long-term debt", BALANCE,
          "long-term borrowings; non-current borrowings; long-term loans; LT debt; long-term loan; "
          "long-term bank loans; loans after one year; bank loans after one year; bank loan after one year; "
          "borrowings after one year; debt after one year; long-term debt net of current portion; "
          "long-term debt less current portion; term loans; long-term notes payable; "
          "notes payable long-term", "DLTT",
          "LongTermDebtNoncurrent LongTermDebtAndCapitalLeaseObligations ConvertibleDebtNoncurrent",
          "NoncurrentPortionOfNoncurrentBorrowings LongtermBorrowings"),
    # British accounts show provisions beside these creditors, so they are not all that is non-current.
    _item("long_term_creditors", "Creditors due after one year", BALANCE, "long-term creditors"),
    _item("provisions", "Provisions for liabilities", BALANCE,
          "provisions for liabilities and charges; provision for liabilities"),
    _item("noncurrent_liabilities", "Non-current liabilities", BALANCE,
          "long-term liabilities; liabilities after one year", "",
          "LiabilitiesNoncurrent", "NoncurrentLiabilities"),
    _item("total_liabilities", "Total liabilities", BALANCE, "", "LT", "Liabilities", "Liabilities"),
    _item("temporary_equity", "Temporary equity", BALANCE, "mezzanine equity", "MIB",
          "TemporaryEquityCarryingAmountIncludingPortionAttributableToNoncontrollingInterests "
          "TemporaryEquityCarryingAmountAttributableToParent "
          "TemporaryEquityCarryingAmount RedeemableNoncontrollingInterestEquityCarryingAmount "
          "TemporaryEquityRedemptionValue RedeemableConvertiblePreferredStockCarryingAmount"),
    _item("issued_capital", "Share capital", BALANCE,
          "called up share capital; issued share capital; ordinary share capital; "
          "common stock; capital stock", "CSTK"),
    _item("preferred_stock", "Preferred stock", BALANCE, "preference shares; preferred equity", "PSTK",
          "PreferredStockValue"),
    _item("retained_earnings", "Retained earnings", BALANCE,
          "retained profits; accumulated profits; profit and loss reserve; profit and loss reserves; "
          "profit and loss account; profit and loss account reserve; revenue reserves; retained reserves; "
          "accumulated earnings; accumulated surplus; retained profit carried forward; "
          "retained earnings carried forward", "RE",
          "RetainedEarningsAccumulatedDeficit", "RetainedEarnings"),
    _item("accumulated_deficit", "Accumulated deficit", BALANCE,
          "accumulated losses; retained losses; retained deficit"),
    _item("noncontrolling_interest", "Non-controlling interest", BALANCE, "minority interests", "MIBN",
          "MinorityInterest OtherMinorityInterests", "NoncontrollingInterests"),
    _item("equity", "Equity", BALANCE,
          "shareholders equity; stockholders equity; shareholder equity; stockholder equity; book equity; "
          "book value of equity; owners equity; shareholders funds; capital and reserves; "
          "equity shareholders funds; shareholder funds; members equity; members funds; partners equity; "
          "share capital and reserves; net assets; net worth; total assets less total liabilities; "
          "equity attributable to owners of the company; equity attributable to owners of the parent",
          "TEQ SEQ CEQ",
          "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest StockholdersEquity "
          "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest PartnersCapital",
          "Equity EquityAttributableToOwnersOfParent"),
    _item("net_liabilities", "Net liabilities", BALANCE, "shareholders deficit; stockholders deficit"),
    _item("liabilities_and_equity", "Liabilities and equity", BALANCE,
          "liabilities and shareholders equity; liabilities and stockholders equity; "
          "equity and liabilities; liabilities and owners equity; liabilities and capital; "
          "shareholders equity and liabilities; liabilities and members equity", "LSE",
          "LiabilitiesAndStockholdersEquity", "EquityAndLiabilities"),
    _item("working_capital", "Working capital", BALANCE,
          "net working capital; net current assets; current assets less current liabilities", "WCAP"),
    _item("net_current_liabilities", "Net current liabilities", BALANCE, ""),
    _item("market_value", "Market value", BALANCE,
          "market value of equity; market capitalisation; market capitalization; market cap", "MKVALT"),
    _item("share_price", "Share price", BALANCE, "stock price", "PRCC_F"),
    _item("shares_outstanding", "Shares outstanding", BALANCE,
          "common shares outstanding; number of shares; shares in issue", "CSHO"),
    _item("revenue", "Revenue", FLOW,
          "net sales; sales; net revenue; net revenues; sales revenue; turnover; operating revenue; "
          "net turnover; sales turnover; trading income; sales income; revenue from operations",
          "SALE REVT",
          "Revenues RevenueFromContractWithCustomerExcludingAssessedTax SalesRevenueNet "
          "RevenueFromContractWithCustomerIncludingAssessedTax",
          "Revenue RevenueFromContractsWithCustomers"),
    _item("cost_of_sales", "Cost of sales", COST,
          "cost of goods sold; cost of revenues; cost of goods; cost of sale; costs of sales; direct costs",
          "COGS",
          "CostOfRevenue CostOfGoodsAndServicesSold CostOfGoodsSold", "CostOfSales"),
    _item("gross_profit", "Gross profit", FLOW, "gross income", "GP", "GrossProfit", "GrossProfit"),
    _item("gross_loss", "Gross loss", FLOW, ""),
    _item("sga", "Selling and administrative expense", COST,
          "SG&A; SG&A expense; SG&A expenses; SGA expense; selling general and administrative; "
          "selling general and administrative expenses; selling and administrative expenses; "
          "SGA expenses; selling general administrative; administrative expenses; "
          "general and administrative expenses; administrative costs; general and administrative; "
          "G&A; G&A expenses; administrative overheads; distribution and administrative expenses", "XSGA",
          "SellingGeneralAndAdministrativeExpense", "SellingGeneralAndAdministrativeExpense"),
    _item("operating_expenses", "Operating expenses", COST, "operating costs; opex; overheads", "XOPR",
          "OperatingExpenses", "OperatingExpense"),
    _item("depreciation", "Depreciation and amortisation", COST,
          "depreciation and amortization; D&A; depreciation expense; depreciation charge; "
          "depreciation and amortization expense; depreciation of tangible fixed assets; depn", "DP DPC",
          "DepreciationDepletionAndAmortization DepreciationAndAmortization "
          "DepreciationAmortizationAndAccretionNet Depreciation",
          "DepreciationAndAmortisationExpense AdjustmentsForDepreciationAndAmortisationExpense "
          "DepreciationExpense"),
    _item("ebitda", "EBITDA", FLOW, "", "OIBDP"),
    _item("ebit", "EBIT", FLOW,
          "earnings before interest and taxes; earnings before interest and tax; operating income; "
          "operating profit; net operating income; income from operations; PBIT; "
          "profit before interest and tax; profit from operations; operating result; "
          "profit from operating activities; results from operating activities; operating earnings", "OIADP",
          "OperatingIncomeLoss", "ProfitLossFromOperatingActivities"),
    _item("operating_loss", "Operating loss", FLOW,
          "loss from operations; loss from operating activities"),
    _item("interest_expense", "Interest expense", COST,
          "interest payable and similar charges; finance costs; finance cost; "
          "interest payable and similar expenses; "
          "interest expenses; finance expense; finance expenses; interest cost; interest costs; "
          "interest charges; interest expense net; finance charges; interest payable",
          "XINT", "InterestExpense InterestExpenseNonoperating", "InterestExpense FinanceCosts"),
    _item("pretax_income", "Income before tax", FLOW,
          "profit before tax; income before income taxes; earnings before tax; EBT; "
          "profit before income tax; pre-tax income; pre-tax profit; "
          "PBT; net profit before tax; net income before tax; earnings before income tax; NPBT; "
          "income before provision for income taxes; result before tax; profit for the year before tax",
          "PI",
          "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest "
          "IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquityMethod"
          "Investments", "ProfitLossBeforeTax"),
    _item("pretax_loss", "Loss before tax", FLOW,
          "loss before income tax; pre-tax loss; net loss before tax"),
    _item("income_tax", "Income tax", FLOW, "income tax expense; income taxes; tax expense; taxation; "
          "provision for income taxes; tax on profit; tax on loss; tax charge; corporation tax; "
          "corporation tax expense; corporation tax charge; tax for the year", "TXT",
          "IncomeTaxExpenseBenefit", "IncomeTaxExpenseContinuingOperations"),
    _item("continuing_income", "Income from continuing operations", FLOW,
          "profit from continuing operations; income before extraordinary items", "IB",
          "IncomeLossFromContinuingOperations", "ProfitLossFromContinuingOperations"),
    _item("net_income", "Net income", FLOW,
          "net profit after tax; profit after tax; profit for the year; profit for the period; "
          "profit for the financial year; profit for the financial period; net income after tax; PAT; NPAT; "
          "profit for the year after tax; net profit for the year; net profit for the period; net profit; "
          "net earnings; net result; net profit/loss; net profit or loss; net income or loss; "
          "result for the year", "NI",
          "NetIncomeLoss ProfitLoss", "ProfitLoss ProfitLossAttributableToOwnersOfParent"),
    _item("net_loss", "Net loss", FLOW,
          "loss for the year; loss for the period; loss for the financial year; loss after tax; "
          "net loss after tax; net loss for the year; net loss for the period"),
    _item("operating_cash_flow", "Operating cash flow", FLOW,
          "cash flow from operations; cash from operations; cash flow from operating activities; "
          "cash flows from operating activities; net cash from operating activities; "
          "net cash provided by operating activities; cash provided by operating activities; "
          "net cash generated from operating activities; cash from operating activities; CFO; OCF; "
          "net cash inflow from operating activities; net cash flow from operating activities; "
          "net cash flows from operating activities; operating cash flows", "OANCF",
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

#: The line items to which the unit of the amounts does not apply.
NO_AMOUNTS = ("share_price", "shares_outstanding")

#: An item, and the one that names its negative. Statements print a loss with either sign, so its size counts.
LOSSES: Mapping[str, str] = {
    "retained_earnings": "accumulated_deficit",
    "equity": "net_liabilities",
    "working_capital": "net_current_liabilities",
    "gross_profit": "gross_loss",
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
    ("total_assets", "capital_employed + current_liabilities"),
    ("total_liabilities", "current_liabilities + noncurrent_liabilities"),
    ("total_assets", "total_liabilities + equity + or_nil(temporary_equity)"),
    ("total_assets", "fixed_assets + current_assets"),
    ("total_assets", "current_liabilities + long_term_creditors + or_nil(provisions) + equity"),
    ("total_liabilities", "total_assets - equity - or_nil(temporary_equity)"),
    ("total_liabilities", "current_liabilities + long_term_creditors + or_nil(provisions)"),
    ("equity", "total_assets - total_liabilities - or_nil(temporary_equity)"),
    ("current_assets", "total_assets - noncurrent_assets"),
    ("current_liabilities", "total_liabilities - noncurrent_liabilities"),
    ("noncurrent_liabilities", "long_term_creditors + or_nil(provisions)"),
    ("ppe", "fixed_assets"),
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
    rf"|[(\[](?:{_UNIT}++|loss(?:es)?|deficit|accumulated (?:deficit|losses)|used in|expense|benefit|net"
    r"|credit|charge|liabilities|outflow|a/[rp])[)\]]"
    # "1.", "(a)", "III.", an account's code and "Less:"
    r"|^(?:\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)] +|(?!19|20\d\d\b)\d{3,6} [-–·] )?(?:less\b:? )?(?=.)"
    r"|[(\[](?:(?:note )?\d{1,2}|[a-h])[)\]]$|[¹²³⁴⁵⁶⁷⁸⁹]+$"  # Footnotes
    r"|,? \(?(?:net of|less) (?:an? )?(?:allowance|accumulated).*"
    r"|[ _](?:usd|eur|gbp|[$€£](?:k|m|['’]?000s?)?)$"
)
# Wordings that mean the same wherever they stand, so that each name is listed once.
_SAME = {
    r"p ?and ?l": "profit and loss",
    r"profit ?/ ?loss(?= (?:before|after|for))": "profit",
    r"admin(?:istration)?": "administrative",
    r"exps?": "expenses",
    r"tax(?:ation|es)": "tax",
    r"amortization": "amortisation",
    r"a/c": "account",
    r"a/r(?=,? net)": "accounts receivable",
    r"on ordinary activities|amounts(?= falling| due)": "",
    r"^(?:total for|sub-?total)": "total",
    r"(?:(?:falling )?due )?(?:within|under|(?:in )?less than) ?(?:(?:one|1|a) ?(?:year|yr)|12 months)": (
        "within one year"
    ),
    r"(?:(?:falling )?due )?(?:after|over|(?:after |in )?(?:more|greater) than) ?"
    r"(?:(?:one|1|a) ?(?:year|yr)|12 months)": "after one year",
}
_WORDING = re.compile("|".join(rf"\b({pattern})\b" for pattern in _SAME))
_MEANINGS = tuple(_SAME.values())


def _spelling(name: str) -> str:
    return _plain(name[:300])


@lru_cache(maxsize=16384)
def _plain(name: str) -> str:
    plain = _DECORATION.sub("", name.strip().casefold())
    plain = plain.replace("&", " and ").replace("<", " under ").replace(">", " over ").replace("_", " ")
    plain = _WORDING.sub(lambda found: _MEANINGS[(found.lastindex or 1) - 1], " ".join(plain.split()))
    return re.sub(r"[^\w%]", "", plain)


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
    beside = {"intangibles", "long_term_investments"} & chosen.keys() and "ppe" not in chosen
    if beside and "total" not in chosen.get("fixed_assets", "total").casefold():
        chosen["ppe"] = chosen.pop("fixed_assets")  # With intangibles apart, these are the tangible ones.
    return {item: chosen[item] for item in ITEMS if item in chosen}
