"""The side of balances that stand in one column, where the file does not write credits as negative."""

from collections.abc import Sequence

import numpy as np

from finaudit.readers.accounts.unsigned import balancing_sides, usual_sides
from finaudit.readers.questions import Question
from finaudit.readers.report import ReadingReport, Remark, RemarkKind
from finaudit.readers.trial_balance.balances import Account
from finaudit.readers.trial_balance.fields import TrialBalanceMapping


def by_usual_sides(accounts: Sequence[Account], values: np.ndarray) -> np.ndarray | None:
    """The sides that make the balances balance, where liabilities and income are written as positive."""
    return balancing_sides(*_named(accounts), values) if _lack_sides(accounts, values) else None


def sides_of(
    accounts: Sequence[Account], values: np.ndarray, mapping: TrialBalanceMapping, report: ReadingReport
) -> np.ndarray:
    """1 for each account whose balances stand as written, and -1 for the others. Raises `Unsettled`."""
    as_written = np.ones(len(values), "int64")
    if not values[:, -1].sum():
        return -as_written if _reversed(accounts, values, mapping) else as_written
    if not _lack_sides(accounts, values):
        return as_written
    if (sides := by_usual_sides(accounts, values)) is not None:
        note = "The balances have no side. Each was given that of its type or name, and they then balance."
        report.add(Remark(RemarkKind.NOTE, note))
        return sides
    text = (
        "The balances are not marked as debits or credits, and the accounts' names do not make them balance. "
        "Which accounts are credits where they are written as positive?"
    )
    labels, usual = [each.label for each in accounts], usual_sides(*_named(accounts))[0]
    choices = [
        (label, label + ", usually a credit" * bool(s < 0)) for label, s in zip(labels, usual, strict=True)
    ]
    credits = mapping.answers_to(Question("credit_accounts", text, (*choices, ("-", "None")), multiple=True))
    return np.where(np.isin(labels, credits), -1, 1)


def _named(accounts: Sequence[Account]) -> tuple[list[str], list[str]]:
    return [each.name for each in accounts], [each.kind for each in accounts]


def _lack_sides(accounts: Sequence[Account], values: np.ndarray) -> bool:
    sides, doubt = usual_sides(*_named(accounts))
    credits = values[(sides < 0) & ~doubt]
    return (credits > 0).sum() >= max(1, (credits < 0).sum()) or (len(values) > 2 and not (values < 0).any())


def _reversed(accounts: Sequence[Account], values: np.ndarray, mapping: TrialBalanceMapping) -> bool:
    """Books balance just as well with every sign the other way round, so only the names can show it."""
    sides, doubt = usual_sides(*_named(accounts))
    votes = (sides * np.sign(values[:, -1]))[~doubt]
    if (votes < 0).sum() < max(2, 2 * (votes > 0).sum() + 1):
        return False
    text = "Assets and expenses are mostly negative, and income positive. Which side is written as positive?"
    return mapping.answer("positive_side", text, {"credit": "Credits", "debit": "Debits"}) == "credit"
