"""A trial balance that comes with a journal, to be agreed with it."""

from collections.abc import Callable
from dataclasses import replace

from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.readers.journal.reading import Journal
from finaudit.readers.journal.texts import codes_of, packed_by
from finaudit.readers.names import fold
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


def with_account_names(journal: Journal, trial: TrialBalance | None) -> Journal:
    """A journal that only numbers its accounts takes their names and types from the trial balance."""
    if trial is None or Field.ACCOUNT not in journal.lines or Field.ACCOUNT_NAME in journal.lines:
        return journal
    known = {fold(account.number): account for account in trial.accounts if account.number}
    codes, numbers = codes_of(journal.lines[Field.ACCOUNT])
    accounts = [known.get(fold(number)) for number in numbers]
    words = {
        Field.ACCOUNT_NAME: [account.name if account else "" for account in accounts],
        Field.ACCOUNT_TYPE: [account.kind if account else "" for account in accounts],
    }
    lent = {
        field.value: packed_by(texts, codes).set_axis(journal.lines.index)
        for field, texts in words.items()
        if any(texts) and field not in journal.lines
    }
    return replace(journal, lines=journal.lines.assign(**lent))
