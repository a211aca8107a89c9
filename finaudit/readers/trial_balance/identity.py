"""Which rows are one account, and how two accounts of one name are told apart."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from finaudit.readers.names import fold
from finaudit.readers.trial_balance.balances import Account
from finaudit.readers.trial_balance.fields import Field
from finaudit.readers.trial_balance.groups import kinds_of
from finaudit.readers.trial_balance.rows import BalanceRows, Reading


def accounts_of(rows: BalanceRows, reading: Reading) -> tuple[list[Account], np.ndarray]:
    """The accounts, as yet without balances, and that of each row which is no total or heading.

    Rows are one account where they share a number, or differ only in a column such as the department.
    """
    names, numbers, periods = map(rows.text, (Field.NAME, Field.NUMBER, Field.PERIOD))
    kinds, others = kinds_of(rows, reading), [rows.table[name].text().to_pylist() for name in rows.others]
    seen: Counter[tuple[str, ...]] = Counter()
    places: dict[tuple[str, str, str, int], int] = {}
    account = []
    for at in np.flatnonzero(rows.priced & ~reading.totals).tolist():
        name = names[at] if rows.named[at] else rows.labels[at] or f"Row {rows.table.rows[at]}"
        line = (name, kinds[at], periods[at], *(texts[at] for texts in others))
        key = name, numbers[at], kinds[at], 0 if rows.numbered[at] else seen[line]
        seen[line] += 1
        account.append(places.setdefault(key, len(places)))
    return _told_apart([Account(name, number, kind, ()) for name, number, kind, _ in places]), np.array(
        account
    )


def by_account(values: np.ndarray, account: np.ndarray) -> np.ndarray:
    sums = np.zeros((account.max() + 1, *values.shape[1:]), "int64")
    np.add.at(sums, account, values)
    return sums


def _told_apart(accounts: list[Account]) -> list[Account]:
    """By their types, and else by their order."""
    alike = defaultdict(list)
    for at, account in enumerate(accounts):
        alike[fold(account.label)].append(at)
    for places in (each for each in alike.values() if len(each) > 1):
        typed = len({fold(accounts[at].kind) for at in places}) == len(places)
        for count, at in enumerate(places, 1):
            accounts[at] = replace(
                accounts[at], which=accounts[at].kind if typed else f"{count} of {len(places)}"
            )
    return accounts
