"""The statement item and the side that an account's type and name suggest. These only ever propose."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import lru_cache

from finaudit.readers.accounts.items import INCOME, AccountItem, usual_side
from finaudit.readers.accounts.names import CONTRA, NAMES, UNKNOWABLE, Name
from finaudit.readers.accounts.types import TYPES, Type
from finaudit.readers.headings import phrase

_ANY = Type("", None, tuple(AccountItem))
_BELOW_THE_LINE = (AccountItem.DEPRECIATION, AccountItem.INTEREST_EXPENSE, AccountItem.INCOME_TAX)
_DEBT = (AccountItem.SHORT_TERM_DEBT, AccountItem.LONG_TERM_DEBT)
_CODE = re.compile(r"^\d[\d.-]{2,}(?=[\s·:–])|(?<=\()\d[\d.-]{2,}(?=\)$)")


def code_in(name: str) -> str:
    """The number that an export joins to a name, as in "1200 · Bank" or "Sales (200)"."""
    return found[0] if (found := _CODE.search(name)) else ""


def item_of(
    name: str, kind: str, side: int, among: Collection[AccountItem] = _ANY.others
) -> tuple[AccountItem | None, str]:
    """The item, and whether the "type" or the "name" gave it.

    Args:
        side: 1 for a debit balance, -1 for a credit, and 0 where it is nil or unknown.
        among: The items that a name may give, where the type says nothing.
    """
    typed = type_named(kind, side)
    allowed = among if typed is _ANY else (*typed.others, *filter(None, [typed.usual]))
    # A sub-account ("Truck:Depreciation") stays on the statement of its parent.
    top, _, rest = name.partition(":")
    named = _named(top, side, allowed)
    own = _named(rest.rpartition(":")[2], side, allowed)
    if (named == AccountItem.OPERATING_EXPENSES and own in _BELOW_THE_LINE) or named in _DEBT:
        named = _named(name, side, allowed) if named in _DEBT else own
    item = named or _named(rest, side, allowed) or typed.usual
    return item, "" if not item else "type" if typed.usual else "name"


def proposal(name: str, kind: str, balances: Sequence[Decimal]) -> tuple[str, str]:
    """The item and its basis as they are stored, from balances with debits positive; blank for none."""
    net = sum(balances)
    item, basis = item_of(name, kind, (net > 0) - (net < 0))
    return item.value if item else "", basis


@lru_cache(maxsize=1024)
def type_named(kind: str, side: int) -> Type:
    text = _words(kind)
    if found := next((each for each in TYPES if _has(each.pattern, text)), None):
        return found
    if not (item := _named(kind, side, _ANY.others)):
        return _ANY
    return Type("", item, _DEBT if item in _DEBT else INCOME if item in _BELOW_THE_LINE else ())


def is_unknowable(name: str) -> bool:
    """Whether the account only holds what has yet to be placed, as a suspense account does."""
    return _has(UNKNOWABLE, _words(name))


def is_contra(name: str) -> bool:
    return _has(CONTRA, _words(name))


def side_of_account(name: str, kind: str = "") -> tuple[int, bool]:
    """The usual side of the account's item, or 0; and whether it is in doubt, as for "Interest" or "Loan"."""
    likeliest, *others = (item_of(name, kind, side)[0] for side in (0, 1, -1))
    if not likeliest:
        families = {usual_side(item) for item in type_named(kind, 0).others}
        return (families.pop(), False) if len(families) == 1 else (0, True)
    rival = any(item and usual_side(item) != usual_side(likeliest) for item in others)
    return usual_side(likeliest), rival or likeliest == AccountItem.OTHER_INCOME


def _named(name: str, side: int, allowed: Collection[AccountItem]) -> AccountItem | None:
    if not (text := _words(name)) or is_unknowable(name):
        return None
    for rule in _fitting(text):
        items: tuple[AccountItem | None, ...] = (rule.usual, rule.otherwise)
        if side == -usual_side(rule.usual):
            # A type that allows only this item outweighs a balance on the wrong side.
            items = (rule.otherwise, None if len(allowed) > len(INCOME) else rule.usual)
        if items[0] in _DEBT:  # A loan among the current liabilities is short-term, whatever its name.
            items += _DEBT
        if item := next((item for item in items if item and item in allowed), None):
            return item
    return None


@lru_cache(maxsize=256)
def _fitting(text: str) -> list[Name]:
    return [rule for rule in NAMES if _has(rule.pattern, text)]


def _words(name: str) -> str:
    return phrase(_CODE.sub("", name.strip()).replace("<", " under ").replace(">", " over "))


def _has(pattern: str, text: str) -> bool:
    return re.search(rf"\b(?:{pattern})", text) is not None
