"""The types of Dutch accounts: by their code in the reference chart RGS, or else by name and number.

The codes were compared with files and programs that use them, not with the official list.
"""

import re

from finaudit.readers.audit_files.charts import chart_of

RGS = chart_of(
    {
        "Intangible assets": "BIva",
        "Fixed assets": "BMva",
        "Non-current assets": "BFva BVas",
        "Inventory": "BVrd",
        "Current assets": "BVor BEff BPro",
        "Trade receivables": "BVorDeb",
        "Bank": "BLim",
        "Equity": "BEiv",
        "Retained earnings": "BEivOre",
        "Long-term provisions": "BVrz",
        "Long-term liabilities": "BLas",
        "Current liabilities": "BSch",
        "Trade payables": "BSchCre",
        "Revenue": "WOmz",
        "Cost of sales": "WKpr WWiv",
        "Other income": "WOvb WFbe WBbe",
        "Interest expense": "WFbeRls",
        "Expenses": "WPer WBed",
        "Depreciation": "WAfs",
        "Tax expense": "WBel",
    }
)
# For the balance sheet (B) and for profit and loss (P). The first that fits counts.
_NAMES = {
    "B": {
        "Intangible assets": r"goodwill|immateri",
        "Retained earnings": r"onverdeeld|winstreserve|overige reserve|resultaat|winstsaldo",
        "Equity": r"kapitaal|vermogen|agio|reserves?\b|^priv[eé]",
        "Trade receivables": r"debiteuren|dub\W+deb",
        "Trade payables": r"crediteuren",
        "Long-term provisions": r"voorziening",
        "Non-current assets": r"deelneming|\bu/g\b",
        "Long-term liabilities": r"hypothe|lening|\bo/g\b",
        "Inventory": r"voorra[ad]",
        "Current assets": r"te vorderen|te ontvangen|vooruit ?betaald|voorbelasting|te factureren|vordering"
        r"|effecten|onderhanden|\bohw\b",
        "Current liabilities": r"te betalen|te dragen|vooruit ?ontvangen|btw|belasting|loonheffing|netto ?lo"
        r"|vakantie|pensioen|schuld",
        "Fixed assets": r"gebouw|terrein|machine|inventaris|computer|auto|vervoer|transportmid|gereedschap"
        r"|verbouwing|installatie|afschr",
        "Bank": r"\bkas\b|bank\b|\bgiro|spaar|kruispost|\b(?:abn|ing|rabo|sns|knab|bunq|triodos)\b",
    },
    "P": {
        "Retained earnings": r"saldo winst|resultaat boekjaar|resultaatbestemming",
        "Tax expense": r"vennootschapsbelasting|\bvpb\b",
        "Depreciation": r"afschr",
        "Other income": r"\bontv\w*\W+rente|ontvangen rente|rentebate|renteopbrengst|boek(?:winst|resultaat)",
        "Interest expense": r"\brente|rente\b",
        "Cost of sales": r"kostprijs|\binko(?:op|pen)",
        "Revenue": r"omzet(?!bel)",
    },
}
# The decimal chart, which most Dutch books follow by custom.
_CLASSES = chart_of({"Expenses": "4 5", "Cost of sales": "7", "Revenue": "8", "Other income": "9"})


def type_by_name(number: str, name: str, statement: str) -> str:
    """`statement` is the account's `accTp`."""
    named = (kind for kind, pattern in _NAMES.get(statement, {}).items() if re.search(pattern, name, re.I))
    if statement == "P":
        return next(named, _CLASSES.get(number[:1], "Profit and loss"))
    return next(named, "Balance sheet" if statement == "B" else "")
