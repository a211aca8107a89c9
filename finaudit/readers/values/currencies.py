"""The currency that a file states in its titles, headers and cells."""

import re
from collections.abc import Iterable

from scoring.statements.currencies import CURRENCY_CODES

# A bare $ is taken as the US dollar, which the user can correct; ¥ and kr could be any of several.
_SIGNS = {
    "US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "NZ$": "NZD", "HK$": "HKD",
    "S$": "SGD", "R$": "BRL", "$": "USD", "€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB",
    "₺": "TRY", "₪": "ILS", "₦": "NGN", "ZŁ": "PLN", "KČ": "CZK",
}  # fmt: skip
CURRENCY = "|".join([CURRENCY_CODES, *map(re.escape, _SIGNS), r"[¥￥]|kr\.?|s?fr\.?|rs\.?"])


def currency_code(sign: str) -> str | None:
    sign = sign.upper()
    return sign if sign in CURRENCY_CODES.split("|") else _SIGNS.get(sign)


def stated_currencies(texts: Iterable[str]) -> set[str]:
    """The ISO codes of the currencies that titles or headers name."""
    pattern = rf"\b[TKMk]?({CURRENCY_CODES})(?:\b|(?=m\b|k\b|000))|({'|'.join(map(re.escape, _SIGNS))})"
    return {code or _SIGNS[sign] for text in texts for code, sign in re.findall(pattern, text)}
