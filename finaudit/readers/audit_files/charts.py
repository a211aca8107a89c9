"""The account types of national charts, by the first digits of a number. The longest that fits counts.

Norway's follows the tax office's standard accounts and its grouping codes of 2025. Sweden's and Portugal's
were compared with the account groups as accounting programs list them, not with the official texts.
"""

from collections.abc import Mapping


def chart_of(types: Mapping[str, str]) -> dict[str, str]:
    return {start: name for name, starts in types.items() for start in starts.split()}


SWEDEN = chart_of(  # BAS
    {
        "Intangible assets": "10",
        "Fixed assets": "11 12",
        "Non-current assets": "13",
        "Inventory": "14",
        "Trade receivables": "15",
        "Current assets": "16 17 18",
        "Bank": "19",
        "Equity": "20 21",
        "Retained earnings": "2067 2068 2069 2091 2098 2099 899",
        "Long-term provisions": "22",
        "Long-term liabilities": "23",
        "Current liabilities": "24 25 26 27 28 29",
        "Trade payables": "244",
        "Short-term debt": "241 248 284",
        "Revenue": "3",
        "Other income": "374 38 39 80 81 82 83 88",  # 374 takes the rounding of any invoice.
        "Cost of sales": "4",
        "Expenses": "5 6 7",
        "Depreciation": "77 78",
        "Interest expense": "84",
        "Tax expense": "89",
    }
)
NORWAY = chart_of(  # The standard accounts, to which a SAF-T file maps its own
    {
        "Intangible assets": "10",
        "Fixed assets": "11 12",
        "Non-current assets": "107 13",
        "Inventory": "14",
        "Trade receivables": "15",
        "Current assets": "156 157 16 17 18",
        "Bank": "19",
        "Equity": "20",
        "Retained earnings": "205 208 88 89",
        "Long-term provisions": "21",
        "Long-term liabilities": "22",
        "Short-term debt": "23",
        "Trade payables": "24",
        "Current liabilities": "25 26 27 28 29",
        "Revenue": "3",
        "Other income": "34 36 38 39 80 84 85",
        "Cost of sales": "4",
        "Expenses": "5 6 7",
        "Depreciation": "60",
        "Interest expense": "81",
        "Tax expense": "83 86",
    }
)
PORTUGAL = chart_of(  # SNC
    {
        "Bank": "11 12 13",
        "Current assets": "14 281",
        "Balance sheet": "2",
        "Trade receivables": "21",
        "Trade payables": "22",
        "Current liabilities": "23 24 282",
        "Long-term liabilities": "25",
        "Long-term provisions": "29",
        "Inventory": "3",
        "Non-current assets": "4",
        "Fixed assets": "43 45",
        "Intangible assets": "44",
        "Equity": "5",
        "Retained earnings": "56 8",
        "Expenses": "6",
        "Cost of sales": "61 73",
        "Depreciation": "64",
        "Interest expense": "69",
        "Other income": "7",
        "Revenue": "71 72",
        "Tax expense": "812",
    }
)
FRANCE = chart_of(  # The Plan comptable général, by which an FEC must number its accounts
    {
        "Equity": "10 13 14",
        "Retained earnings": "11 12",
        "Provisions": "15",
        "Long-term liabilities": "16 17",
        "Intangible assets": "20 280 290",
        "Fixed assets": "2",
        "Non-current assets": "26 27 296 297",
        "Inventory": "3",
        "Trade payables": "40",
        "Trade receivables": "41 491",
        "Current liabilities": "419 42 43 44 487",
        "Current assets": "409 4456 486 50",
        "Bank": "51 53",
        "Short-term debt": "519",
        "Expenses": "6 606",
        "Cost of sales": "60 71",
        "Interest expense": "661",
        "Depreciation": "6811",
        "Tax expense": "695",
        "Other income": "7",
        "Revenue": "70",
    }
)


def type_in(chart: Mapping[str, str], number: str) -> str:
    starts = (number[:length] for length in range(min(len(number), 7), 0, -1))
    return next((chart[start] for start in starts if start in chart), "")
