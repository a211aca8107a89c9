"""Hits that belong together, such as one vendor's payments under a limit, are one finding."""

import numpy as np

from finaudit.books.entry_tests.hits import LedgerTest, Together
from finaudit.books.journal.grouping import group
from finaudit.books.journal.lines import Lines
from finaudit.readers.accounts.items import AccountItem
from finaudit.readers.journal.fields import Field

# An entry joins a finding only with this part of its best entry's score. The weaker ones form another.
_ALIKE = 0.8


SUBJECTS = (Field.POSTER, Field.PARTY, Field.ACCOUNT)


def subjects(lines: Lines, test: LedgerTest, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What each line's hit is about: the first of `SUBJECTS` that it has, by place, and that text's code."""
    poster = lines.codes(Field.POSTER)[at] * (test.together is Together.POSTER)
    party = lines.line_party[at] * (test.together is not Together.ACCOUNT)
    known = [poster > 0, party > 0]
    return np.select(known, [0, 1], 2), np.select(known, [poster, party], lines.codes(Field.ACCOUNT)[at])


def findings_of(
    lines: Lines, tests: list[LedgerTest], best: np.ndarray, lead: np.ndarray, score: np.ndarray
) -> np.ndarray:
    """Number the findings, given each flagged entry's strongest test, the line it hit, and its score."""
    kind, about, detail = (np.zeros(len(lead), "int64") for _ in range(3))
    kinds = [
        "poster" if test.together is Together.POSTER and lines.has(Field.POSTER) else test.kin or test.key
        for test in tests
    ]
    for number, test in enumerate(tests):
        mine = np.flatnonzero(best == number)
        at = lead[mine]
        place, code = subjects(lines, test, at)
        kind[mine], about[mine] = kinds.index(kinds[number]), code * len(SUBJECTS) + place
        if test.together is Together.AMOUNT:
            detail[mine] = lines.size[at]
        else:  # With no party or poster it takes the same accounts. With no accounts, an entry stands alone.
            entry = lines.entry[at]
            pattern = np.where(code > 0, lines.shape[entry], -1 - entry)
            detail[mine] = np.where(place == SUBJECTS.index(Field.ACCOUNT), pattern, 0)
    together = group(kind, about, detail)
    top = np.zeros(len(lead))
    np.maximum.at(top, together, score)
    whole = np.bincount(together, np.array([test.inseparable for test in tests])[best]) > 0
    return group(together, whole[together] | (score >= _ALIKE * top[together]))


def settlements(lines: Lines, finding: np.ndarray) -> np.ndarray:
    """For each entry, whether it pays or collects just what another of its `finding` left owing."""
    found = np.zeros(len(finding), bool)
    if not lines.double_entry or not len(at := np.flatnonzero((finding > 0)[lines.entry])):
        return found
    entry, cash = lines.entry[at], lines.on(AccountItem.CASH)[at]
    paying = np.zeros(len(finding), bool)
    paying[entry[cash]] = True
    paid = paying[entry]
    debt = group(finding[entry], lines.same_amount[at] ^ paid)
    # A bill that is paid twice is not settled by either payment alone.
    billed = (np.bincount(debt, ~paid) >= np.bincount(debt, paid))[debt]
    found[entry[paid & billed & (lines.size[at] == lines.entry_size[entry])]] = True
    return found
