"""Rules as tests. They ask the very SQL that the list of lines does."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from finaudit.books.entry_tests.hits import Hits, LedgerTest
from finaudit.books.journal.lines import Lines
from finaudit.ledger.lines.blocks import plain_blocks
from finaudit.ledger.lines.engine import cursor
from finaudit.ledger.lines.query import QueryParameters
from finaudit.ledger.models import Rule


def rule_tests(rules: Sequence[Rule], lines: Lines) -> list[LedgerTest]:
    if not rules:
        return []
    values, found = QueryParameters(), []
    asked = ", ".join(f"coalesce({rule.query.sql(values, lines.decimals)}, false)" for rule in rules)
    with cursor() as database:
        for part, block in plain_blocks(lines):
            database.register("block", pa.table(block))
            fits = database.sql(f"SELECT {asked} FROM block", params=values).to_arrow_table()
            found.append([part.start + np.flatnonzero(column.to_numpy()) for column in fits.columns])
    return [_test(rule, np.concatenate(at)) for rule, *at in zip(rules, *found, strict=True)]


def _test(rule: Rule, at: np.ndarray) -> LedgerTest:
    words = " ".join(rule.query.words.split())
    return LedgerTest(
        rule.key,
        f"{'Firm rule' if rule.for_firm else 'Rule'} “{rule.name}”",
        f"Lines that fit: {words}.",
        lambda lines, settings: iter([Hits(at, lambda _: f"The line fits: {words}.")]),
        habit_from=2,  # never: someone asked for these lines, however many they are
    )
