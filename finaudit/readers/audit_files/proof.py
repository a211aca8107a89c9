"""An audit file held against its own control totals and closing balances."""

from collections import defaultdict
from decimal import Decimal

from finaudit.readers.audit_files.books import Books, Sums, amount_of, held
from finaudit.readers.report import Check
from scoring.results.words import counted

_SHOWN = 3
_EQUITY = ("Equity", "Retained earnings", "Liabilities and equity")


def count_check(stated: str, found: int, what: str) -> list[Check]:
    if not stated:
        return []
    if (count := amount_of(stated)) == found:
        return [Check(f"The number of {what} is {found:,}, as the file states.", True)]
    return [Check(f"The number of {what} is {found:,}, but the file states {count:,f}.", False)]


def total_checks(debit: str, credit: str, sums: Sums, whose: str) -> list[Check]:
    """The formats leave open on which side a negative amount counts, so either way proves the lines."""
    checks = []
    for side, stated, found in (
        ("debits", debit, (sums.debits, sums.debits_as_written)),
        ("credits", credit, (sums.credits, sums.credits_as_written)),
    ):
        if stated and (total := amount_of(stated)) in found:
            checks.append(Check(f"{whose} {side} add up to the stated total, {total:,.2f}.", True))
        elif stated:
            said = f"{whose} {side} add up to {found[0]:,.2f}, but the file states {total:,.2f}."
            checks.append(Check(said, False))
    return checks


def balance_checks(books: Books) -> list[Check]:
    checks = []
    if any(books.opening.values()):
        net = sum(books.opening.values(), Decimal(0))
        more, less = ("debits", "credits") if net > 0 else ("credits", "debits")
        said = f"In the opening balances, {more} exceed {less} by {abs(net):,.2f}."
        if unclosed := net == -sum(books.last_results.values()):
            said += " That is last year's result, which has not been carried to equity."
        checks.append(Check(said if net else "The opening balances add up to nil.", unclosed or not net))
    if books.closing:
        checks.append(closing_check(books))
    if books.last_year and books.opening is not books.last_year:
        # The result moves between the accounts of equity as a year is opened.
        accounts = {*held(books.opening), *held(books.last_year)}
        found = {each: books.opening[each] for each in accounts if books.types.get(each) not in _EQUITY}
        said = "Outside equity, the opening balances {} last year's closing balance"
        checks += [_agreement(said, found, books.last_year)] if found else []
    return checks


def closing_check(books: Books) -> Check:
    accounts = {*books.opening, *books.moved, *books.closing}
    reached = {each: books.opening[each] + books.moved[each] for each in accounts}
    return _agreement(
        "The opening balance and the lines {} the stated closing balance", reached, books.closing
    )


def _agreement(said: str, found: dict[str, Decimal], stated: defaultdict[str, Decimal]) -> Check:
    accounts = counted(len(found), "account")
    if not (out := sorted(each for each in found if found[each] != stated[each])):
        return Check(f"{said.format('give')} of {accounts}.", True)
    out.sort(key=lambda each: -abs(found[each] - stated[each]))
    shown = "; ".join(
        f"{each} comes to {found[each]:,.2f} against {stated[each]:,.2f}" for each in out[:_SHOWN]
    )
    more = ", and others by less" if out[_SHOWN:] else ""
    return Check(f"{said.format('miss')} of {len(out):,} of {accounts}: {shown}{more}.", False)
