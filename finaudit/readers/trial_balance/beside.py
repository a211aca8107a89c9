"""A trial balance that comes with a journal, to be agreed with it."""

from collections.abc import Callable

from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.questions import answers_in
from finaudit.readers.table import Table
from finaudit.readers.trial_balance.fields import TrialBalanceMapping
from finaudit.readers.trial_balance.reading import TrialBalance, read_trial_balance

BESIDE_A_JOURNAL = "trial_balance"
"""The scope of its questions among the journal's answers."""


def read_beside(journal: JournalMapping, opening: Callable[..., Table]) -> TrialBalance:
    """Spelt as the journal is, unless its own answers differ. `opening` takes `sheet` and `answers`."""
    answers = answers_in(journal.answers, BESIDE_A_JOURNAL)
    mapping = TrialBalanceMapping(decimal=journal.decimal, date_order=journal.date_order, answers=answers)
    return read_trial_balance(opening(sheet=mapping.sheet, answers=answers), mapping)
