"""The type of a SAF-T account: by the national account that it maps to, or else as the file states it.

The main groups of these charts were compared with public programs, but for Lithuania's and the later classes
of Luxembourg's. Their finer groups and the official texts were not checked.
"""

import re
from itertools import pairwise

from finaudit.readers.audit_files.charts import NORWAY, PORTUGAL, chart_of, type_in
from finaudit.readers.audit_files.elements import ElementTexts

_AUSTRIA = chart_of(  # Einheitskontenrahmen
    {
        "Fixed assets": "0",
        "Intangible assets": "01",
        "Non-current assets": "08 09",
        "Inventory": "1",
        "Current assets": "2",
        "Trade receivables": "20 21",
        "Bank": "27 28",
        "Current liabilities": "3",
        "Long-term provisions": "30",
        "Trade payables": "33",
        "Revenue": "40 41 42 43 44",
        "Other income": "4 8",
        "Cost of sales": "5",
        "Expenses": "6 7",
        "Depreciation": "70",
        "Interest expense": "828 829 83",
        "Tax expense": "85",
        "Equity": "9",
        "Retained earnings": "86 87 88 89 939 989",
    }
)
_LUXEMBOURG = chart_of(  # Plan comptable normalisé
    {
        "Equity": "1",
        "Retained earnings": "14",
        "Long-term provisions": "18",
        "Long-term liabilities": "19",
        "Short-term debt": "1921 1931 1941",
        "Non-current assets": "2",
        "Intangible assets": "20 21",
        "Fixed assets": "22",
        "Inventory": "3",
        "Trade receivables": "40",
        "Current assets": "41 42 481 50",
        "Current liabilities": "4",
        "Trade payables": "44",
        "Bank": "51",
        "Expenses": "6",
        "Cost of sales": "60 71",
        "Depreciation": "63",
        "Interest expense": "655",
        "Tax expense": "67",
        "Other income": "65 7",
        "Revenue": "70",
    }
)
_ROMANIA = chart_of(  # Order 1802 of 2014
    {
        "Equity": "1",
        "Retained earnings": "117 12",
        "Long-term provisions": "15",
        "Long-term liabilities": "16",
        "Fixed assets": "2",
        "Intangible assets": "20 280 290",
        "Non-current assets": "26 296",
        "Inventory": "3",
        "Current liabilities": "4 419",
        "Trade payables": "40",
        "Trade receivables": "41 491",
        "Current assets": "409 4424 4426 461 471 5",
        "Bank": "51 53",
        "Short-term debt": "519",
        "Expenses": "6 605",
        "Cost of sales": "60 71",
        "Interest expense": "666",
        "Depreciation": "6811",
        "Tax expense": "69",
        "Other income": "66 7",
        "Revenue": "70",
    }
)
_DANISH_RANGES = {  # The standard chart of 2026, by the first number of each range
    1010: "Revenue",
    1410: "Cost of sales",
    1496: "Other income",
    1610: "Cost of sales",
    1830: "Expenses",
    3000: "Depreciation",
    3130: "Expenses",
    3193: "Other income",
    3560: "Interest expense",
    3740: "Tax expense",
    3820: "",
    5010: "Fixed assets",
    6080: "Inventory",
    6190: "Trade receivables",
    6210: "Current assets",
    6470: "Bank",
    6510: "Equity",
    6935: "Retained earnings",
    6950: "Equity",
    6985: "Long-term provisions",
    7055: "Long-term liabilities",
    7285: "Current liabilities",
    7440: "Trade payables",
    7450: "Current liabilities",
    8080: "",
}
_DENMARK = {str(n): _DANISH_RANGES[low] for low, high in pairwise(_DANISH_RANGES) for n in range(low, high)}
_STATED = {
    **dict.fromkeys(["GL", "Other", "KT", "Activ", "Pasiv", "Bifunctional"], ""),
    "Sale": "Revenue",
    # Lithuania's
    "IT": "Fixed assets",
    "TT": "Current assets",
    "NK": "Equity",
    "I": "Liabilities",
    "P": "Income",
    "S": "Expenses",
}
# The classes that Lithuania's `AccountTableID` refines its types with.
_LITHUANIA = chart_of(
    {
        "Intangible assets": "11",
        "Inventory": "20",
        "Trade receivables": "241",
        "Bank": "27",
        "Retained earnings": "34",
        "Long-term liabilities": "42",
        "Current liabilities": "44",
        "Trade payables": "443",
        "Revenue": "50",
        "Cost of sales": "60",
        "Tax expense": "69",
    }
)


def type_of(account: ElementTexts, country: str) -> str:
    stated = account["AccountType"]
    return _national(account, country) or _STATED.get(stated, stated)


def _national(account: ElementTexts, country: str) -> str:
    own, standard = account["AccountID"], account["StandardAccountID"]
    if austrian := account["AccountID_oeEKR"]:
        return type_in(_AUSTRIA, austrian.zfill(4))
    match country:
        case "NO":
            # Towns and banks group by codes of other shapes, which mean something else.
            codes = (standard, account["GroupingCode"])
            if code := next((each for each in codes if re.fullmatch(r"\d\d|\d{4}", each)), ""):
                return type_in(NORWAY, own if own.startswith(code) else code)
            return type_in(NORWAY, own) if len(own) > 3 and account["GroupingCode"] in ("", "NA") else ""
        case "PT" if account.within("GeneralLedgerAccounts")["TaxonomyReference"] != "O":
            return type_in(PORTUGAL, own)
        case "DK":
            return _DENMARK.get(standard, "")
        case "LU":
            return type_in(_LUXEMBOURG, standard)
        case "LT":
            return type_in(_LITHUANIA, account["AccountTableID"])
        case "RO":
            return type_in(_ROMANIA, own)
    return ""
