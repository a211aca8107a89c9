"""Names for the divisions and major groups of the US Standard Industrial Classification."""

import re
from bisect import bisect_right

# The first two-digit major group of each range. Empty names are numbers that are not in use.
# fmt: off
_INDUSTRIES = {
    0: "", 1: "Agriculture, forestry and fishing", 10: "Mining", 13: "Oil and gas", 14: "Mining",
    15: "Construction", 18: "", 20: "Food, drink and tobacco", 22: "Textiles and clothing",
    24: "Wood, paper and printing", 28: "Chemicals and pharmaceuticals", 29: "Oil and gas",
    30: "Materials and metals", 35: "Machinery and computers", 36: "Electronics", 37: "Vehicles and aircraft",
    38: "Instruments and medical devices", 39: "Other manufacturing", 40: "Transport", 48: "Communications",
    49: "Utilities", 50: "Wholesale", 52: "Retail", 60: "Banking and finance", 63: "Insurance",
    65: "Real estate", 66: "", 67: "Holding companies and trusts", 68: "", 70: "Hotels and personal services",
    73: "Business services and software", 74: "Other services", 78: "Entertainment", 80: "Health services",
    81: "Other services", 90: "", 91: "Public administration", 98: "",
}
# fmt: on
_STARTS = list(_INDUSTRIES)
_FINANCIAL = re.compile(
    r"(?<!non-)(?<!non )\b(?:ban[kqc]|financ|finanz|(?:re)?insur|assur|versicher|seguro|kredit|credit|lend"
    r"|securities\b|brokerage|capital markets|asset management|building societ|trusts\b|reits?\b)"
    r"|^52\d{3,4}$|^k$|^k?6[4-6]\.\d+$",  # Finance and insurance in NAICS and in NACE
    re.IGNORECASE,
)
_RETAIL = re.compile(
    r"\b(?:retail(?!\W+(?:estate|propert))|supermarket|grocer|department store|einzelhandel|minorista"
    r"|commerce de d[eé]tail)|^4[45]\d{3,4}$|^g?47\.\d+$",  # Retail trade in NAICS and in NACE
    re.IGNORECASE,
)


def industry_of(value: str) -> str:
    """The industry that a three- or four-digit SIC code belongs to. Any other text is returned as it is.

    >>> industry_of("7372"), industry_of("100"), industry_of("Retail")
    ('Business services and software', 'Agriculture, forestry and fishing', 'Retail')
    """
    code = value.strip().removesuffix(".0")
    if not (code.isdecimal() and len(code) in (3, 4)):
        return value
    return _INDUSTRIES[_STARTS[bisect_right(_STARTS, int(code) // 100) - 1]] or value


def is_financial(industry: str) -> bool:
    """Whether a name from `industry_of` is that of banks, insurers or funds.

    >>> [is_financial(industry_of(name)) for name in ("6021", "Banks", "522110", "Non-financial", "6512")]
    [True, True, True, False, False]
    """
    return bool(_FINANCIAL.search(industry))


def is_retail(industry: str) -> bool:
    """
    >>> [is_retail(industry_of(name)) for name in ("5311", "Food retailers", "47.11", "Wholesale", "7372")]
    [True, True, True, False, False]
    """
    return bool(_RETAIL.search(industry))
