"""What the groups around an account say of it."""

from collections.abc import Sequence

from finaudit.readers.accounts.items import ASSETS, EQUITY, INCOME, LIABILITIES
from finaudit.readers.accounts.meaning import item_of, type_named


def telling_type(kinds: Sequence[str]) -> str:
    """Of an account's type and the groups around it, the nearest first, the one that says most.

    So "Motor vehicles" within "Expenses" gives "Expenses", and "Loans" within "Liabilities" gives "Loans".
    """
    known = [(kind, typed) for kind in kinds if (typed := type_named(kind, 0)).pattern or typed.usual]
    if not known:
        return ""
    kind, typed = next((pair for pair in known if pair[1].pattern), known[0])
    narrower = (other for other, its in known if not typed.usual and its.usual in typed.others)
    return next(narrower, kind)


def contradicts(kind: str, name: str, side: int) -> bool:
    """Whether the account's name puts it in another part of the statements than the type does."""
    typed, item = type_named(kind, 0), item_of(name, "", side)[0]
    parts = [part for part in (ASSETS, LIABILITIES, EQUITY, INCOME) if item in part]
    return any({typed.usual, *typed.others}.isdisjoint(part) for part in parts)
