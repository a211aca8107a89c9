"""An audit file held against its own control totals and closing balances."""

from decimal import Decimal

from finaudit.readers.audit_files.books import Books, Sums, amount_of
from finaudit.readers.report import Check
from scoring.results.words import counted

_SHOWN = 3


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
        checks.append(Check(said if net else "The opening balances add up to nil.", not net))
    if books.closing:
        checks.append(_closing_check(books))
    return checks


def _closing_check(books: Books) -> Check:
    accounts = sorted({*books.opening, *books.moved, *books.closing})
    reached = {each: books.opening[each] + books.moved[each] for each in accounts}
    out = [each for each in accounts if reached[each] != books.closing[each]]
    said = "The opening balance and the lines"
    if not out:
        return Check(f"{said} give the stated closing balance of {counted(len(accounts), 'account')}.", True)
    out.sort(key=lambda each: -abs(reached[each] - books.closing[each]))
    shown = "; ".join(
        f"{each} comes to {reached[each]:,.2f} against {books.closing[each]:,.2f}" for each in out[:_SHOWN]
    )
    return Check(
        f"{said} miss the stated closing balance of {len(out):,} of {counted(len(accounts), 'account')}: "
        f"{shown}{', and others by less' if out[_SHOWN:] else ''}.",
        False,
    )
