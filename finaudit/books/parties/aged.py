"""An aged list as a whole: its agreement with the books, its ages, and the cash that came later."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import pandas as pd

from finaudit.books.journal.lines import Lines, day_number, day_words
from finaudit.books.journal.summary import Control, ControlState
from finaudit.books.parties.dealings import cash_moves
from finaudit.readers.accounts.items import AccountItem, usual_side
from finaudit.readers.accounts.meaning import is_contra, item_of
from finaudit.readers.accounts.related import is_related_party
from finaudit.readers.names import fold, quoted
from finaudit.readers.parties.fields import Field
from finaudit.readers.parties.reading import PartyList
from finaudit.readers.trial_balance.balances import Account
from scoring.errors import DataError
from scoring.results.words import counted

LARGEST = 10
AGREEMENT = "Control account"


@dataclass(frozen=True, eq=False)
class Ageing:
    """Amounts are positive on the list's usual side. `wrong_side` and `over_limit` are a count and a sum.

    Attributes:
        largest_share: Of the `LARGEST` balances, in all those on the usual side.
        settled: By party, in minor units, the cash after the period end. Else `unmatched` says why not.
    """

    total: Decimal
    ages: dict[str, Decimal]
    largest_share: float
    wrong_side: tuple[int, Decimal]
    over_limit: tuple[int, Decimal] | None
    settled: pd.Series | None
    unmatched: str


def ageing_of(listed: PartyList, ledger: Lines | None = None, period_end: date | None = None) -> Ageing:
    if Field.BALANCE not in listed.parties:
        raise DataError("The list has no balances.")
    sign = listed.usual_sign
    balance, over = sign * listed.parties[Field.BALANCE], None
    if listed.limits is not None:
        excess = (balance - listed.limits).dropna().clip(0)
        over = int((excess > 0).sum()), listed.exact(excess.sum())
    try:
        settled, unmatched = _settled(listed, balance, ledger, period_end), ""
    except DataError as error:
        settled, unmatched = None, str(error)
    return Ageing(
        total=listed.exact(balance.sum()),
        ages={str(name): listed.exact(sign * amount) for name, amount in listed.ages.sum().items()},
        largest_share=balance.clip(0).nlargest(LARGEST).sum() / max(balance.clip(0).sum(), 1),
        wrong_side=(int((balance < 0).sum()), listed.exact(-balance.clip(upper=0).sum())),
        over_limit=over,
        settled=settled,
        unmatched=unmatched,
    )


def _settled(listed: PartyList, balance: pd.Series, ledger: Lines | None, end: date | None) -> pd.Series:
    """Cash goes to the oldest debts first, so it counts up to the balance. It may be for later invoices."""
    if ledger is None or end is None:
        raise DataError(f"It needs {'a ledger' if ledger is None else 'the period end'}.")
    if not (ledger.dated & (ledger.day > day_number(end))).any():
        raise DataError(f"The ledger has no lines after {day_words(day_number(end))}.")
    moves = cash_moves(listed, ledger, received=listed.customers is not False)
    later = moves[moves["day"] > day_number(end)].groupby("party")["amount"].sum()
    return later.reindex(balance.index, fill_value=0).clip(0, balance.clip(0))


def facts(listed: PartyList, ageing: Ageing) -> list[tuple[str, str]]:
    def part(amount: Decimal) -> str:
        return f"{amount:,f}" + (f" ({amount / ageing.total:.0%})" if ageing.total else "")

    said = [("Total", f"{ageing.total:,f}"), *((name, part(amount)) for name, amount in ageing.ages.items())]
    said.append((f"The {LARGEST} largest balances", f"{ageing.largest_share:.0%} of those on the usual side"))
    for label, found in (("On the wrong side", ageing.wrong_side), ("Over their limit", ageing.over_limit)):
        if found:
            said.append(
                (label, f"{counted(found[0], 'party', 'parties')}, by {found[1]:,f}" if found[0] else "None")
            )
    later = (
        f"Not matched. {ageing.unmatched}"
        if ageing.settled is None
        else part(listed.exact(ageing.settled.sum()))
    )
    return [*said, ("Cash after the period end", later)]


def control_accounts(listed: PartyList, accounts: Sequence[Account], chosen: str = "") -> list[Account]:
    """The one with that number or name; or else the trade accounts, without their allowances."""
    if chosen:
        found = [each for each in accounts if fold(chosen) in map(fold, (each.number, each.name, each.label))]
    else:
        item = AccountItem.PAYABLES if listed.customers is False else AccountItem.RECEIVABLES
        trade = (each for each in accounts if not is_contra(each.name) and not is_related_party(each.name))
        found = [each for each in trade if item_of(each.name, each.kind, usual_side(item))[0] is item]
    if not found:
        raise DataError(
            f"The trial balance has no account {quoted(chosen)}."
            if chosen
            else "Name the list's control account."
        )
    return found


def shortfall(ageing: Ageing, accounts: Sequence[Account]) -> Decimal:
    """Against the accounts' latest balances, on either side."""
    return abs(sum((each.balances[-1] for each in accounts), Decimal())) - ageing.total


def agreement(ageing: Ageing, accounts: Sequence[Account]) -> Control:
    names, short = " and ".join(each.label for each in accounts), shortfall(ageing, accounts)
    if not short:
        return Control(AGREEMENT, ControlState.AGREES, f"The list adds up to {names}: {ageing.total:,f}.")
    way = "short of" if short > 0 else "above"
    finding = f"The list's {ageing.total:,f} is {abs(short):,f} {way} {names}, at {ageing.total + short:,f}."
    return Control(AGREEMENT, ControlState.DIFFERS, finding)
