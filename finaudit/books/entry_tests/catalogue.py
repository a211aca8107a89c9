"""Every ledger test and every setting, in the order in which they are shown."""

from typing import Any

from finaudit.books.entry_tests import accounts, amounts, dates, duplicates, habits
from finaudit.books.journal.settings import Setting, Settings, optional_amount
from scoring.errors import DataError

MATERIALITY = Setting(
    "materiality",
    "Materiality",
    optional_amount,
    hint="Without it, 0.5% of the entries' total, with signs ignored, is used.",
)

TESTS = {test.key: test for module in (duplicates, amounts, dates, habits, accounts) for test in module.TESTS}

SETTINGS: dict[str, Setting[Any]] = {
    setting.key: setting for setting in (MATERIALITY, *(s for test in TESTS.values() for s in test.settings))
}


def check(settings: Settings) -> None:
    """Refuse a wrong setting, even one whose test will not be run."""
    if unknown := sorted(set(settings) - set(SETTINGS)):
        raise DataError(f"There is no setting called “{unknown[0]}”.")
    for setting in SETTINGS.values():
        setting.read(settings)
