"""Each account's type, from its own columns and from the headings and totals around it."""

import re
from collections.abc import Iterator

import numpy as np

from finaudit.readers.accounts.groups import contradicts, telling_type
from finaudit.readers.names import fold
from finaudit.readers.totals import TOTAL_WORD
from finaudit.readers.trial_balance.fields import Field
from finaudit.readers.trial_balance.rows import RESULT, BalanceRows, Reading

_TOTAL = re.compile(rf"(?i)^\W*(?:{TOTAL_WORD})\b\W*(?:for |of )?|\W(?:{TOTAL_WORD})\W*$")
_MIXED = re.compile(rf"(?i){RESULT}|.*\bless\b.*")
_SECTION = re.compile(
    r"(?i)(?:\S+ ){0,2}"
    r"(?:assets|liabilities|equity|and reserves|expenditure|overheads|of sales|of goods sold):?"
    r"|(?:operating |administrative |direct )?(?:income|revenue|expenses|costs):?"
)
_DEEPEST, _JUDGED = 8, 30


def names_section(label: str) -> bool:
    return _SECTION.fullmatch(label[:200]) is not None


def kinds_of(rows: BalanceRows, reading: Reading) -> list[str]:
    """For each row. A group counts unless the names of most of its accounts speak against it."""
    is_account = rows.priced & ~reading.totals
    sides = np.sign(rows.values[:, -1]) * (rows.values < 0).any()
    around = [
        [*filter(None, pair)] for pair in zip(rows.text(Field.KIND), rows.text(Field.GROUP), strict=True)
    ]
    own = [next(iter(kinds), "") for kinds in around]
    spans = [(_TOTAL.sub("", rows.labels[s.at][:200]), range(s.first, s.last + 1)) for s in reading.sums]
    for label, span in sorted([*spans, *_headings(rows)], key=lambda each: len(each[1])):
        if _MIXED.fullmatch(label) or not telling_type([label]):
            continue
        members = span.start + np.flatnonzero(is_account[span.start : span.stop])
        against = [contradicts(label, rows.labels[at], int(sides[at])) for at in members[:_JUDGED]]
        if sum(against) <= max(1, len(against) / 2):
            for at in members:
                around[at] += [label][: _DEEPEST - len(around[at])]
    chosen = {kinds: telling_type(kinds) for kinds in set(map(tuple, around))}
    return [chosen[tuple(kinds)] or kind for kinds, kind in zip(around, own, strict=True)]


def _headings(rows: BalanceRows) -> Iterator[tuple[str, range]]:
    """Rows without amounts that head others. An account with no balance looks the same, and heads none."""
    labels, count = [label[:200] for label in rows.labels], len(rows.labels)
    bare = np.flatnonzero(~rows.priced).tolist()
    closed = {fold(name): at for at, label in enumerate(labels) if (name := _TOTAL.sub("", label)) != label}
    coded = rows.numbered[rows.priced].mean() > 0.5
    heads = [at for at in bare if not rows.numbered[at]]
    following = dict(zip(heads, [*heads[1:], count], strict=False))
    for at in bare:
        if (end := closed.get(fold(labels[at]), 0)) > at:
            yield labels[at], range(at, end)
        elif at + 1 < count and rows.indents[at + 1] > rows.indents[at]:
            outside = np.append(rows.indents[at + 1 :], 0) <= rows.indents[at]
            yield labels[at], range(at, at + 1 + int(outside.argmax()))
        elif at in following and (
            coded or not rows.named[at] or (bare[0] == 0 and names_section(labels[at]))
        ):
            yield labels[at], range(at, following[at])
