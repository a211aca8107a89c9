"""The columns that name a trial balance's accounts."""

from finaudit.readers.cells import Cells, matches
from finaudit.readers.headings import called, recognise
from finaudit.readers.sides import holds_sides, side_of
from finaudit.readers.table import Table
from finaudit.readers.trial_balance.fields import Field, TrialBalanceMapping
from finaudit.readers.trial_balance.series import heading_says
from finaudit.readers.values.periods import parse_period

_ACCOUNT = "(gl|ledger|nominal|main)?(account|acct|acc|ac)s?"
_NAMES = {
    Field.NUMBER: (
        f"({_ACCOUNT}|gl|nominal|ledger)?(no|nr|number|num|code|id)|nc|(sach)?konto(nr|nummer)|comptenum|codigo",
        f"{_ACCOUNT}|nominal|gl|(sach)?konto|(n|no|numero)?(de)?compte|cuenta|ref",
    ),
    Field.NAME: (
        f"({_ACCOUNT}|gl|nominal|ledger)(full)?(name|title|description)|fullname|{_ACCOUNT}",
        "name|description|particulars|ledger|nominal|(konto|konten)?(bezeichnung|beschriftung)|konto|compte"
        "|libelle|intitule|comptelib|cuenta|nombre|descripcion",
    ),
    Field.KIND: (f"({_ACCOUNT})?type", f"({_ACCOUNT})?(class|classification|category)|kontoart"),
    Field.GROUP: f"({_ACCOUNT}|parent|report(ing)?)?(sub)?(group|type|class|category|section|heading)",
    Field.PERIOD: "(fiscal|financial)?(period|month|year)(end(ing|ed)?)?(date)?|date|asof|asat|fy",
}


def with_headings(table: Table) -> tuple[Table, dict[str, str]]:
    """Each column's whole heading. A row of Debit and Credit may stand below the header, and is taken off."""
    written = dict(zip(table.names, table.header or table.names, strict=True))
    below = [cells.at(0) if len(table) else "" for cells in table.columns]
    if not {side_of(text) for text in below} >= {(1, ""), (-1, "")}:
        return table, written
    above = ""
    for (name, heading), lower in zip(written.items(), below, strict=True):
        above = heading.strip() or above
        written[name] = f"{above} {lower}" if side_of(lower)[0] else heading or lower
    return table.take(slice(1, None)), written


def field_columns(table: Table, mapping: TrialBalanceMapping) -> dict[Field, str]:
    def suits(field: Field, name: str) -> bool:
        cells = table[name]
        if field == Field.PERIOD:
            texts = [text for text in cells.spellings()[0][:200] if text]
            return 2 * sum(parse_period(text, "dmy") is not None for text in texts) >= max(len(texts), 1)
        if field == Field.NUMBER:
            return _share(cells, r"\S*\d\S*( \d+)*") > 0.3 or called(name, _NAMES[field][0])
        return field != Field.NAME or _share(cells, r".*\pL.*") > 0.5

    chosen = {Field(field): name for field, name in mapping.columns.items()}
    found = recognise(table.names, _NAMES, chosen, suits)
    free = [cells for cells in table.columns if cells.name not in found.values()]
    if Field.SIDE not in chosen and (side := next((c.name for c in free if holds_sides(c)), None)):
        found[Field.SIDE] = side
    worded = [c for c in free if _share(c, r".*\pL{3}.*") > 0.5 and not heading_says(c.name).rank]
    if Field.NAME not in {*found, *chosen} and (worded := [c for c in worded if not holds_sides(c)]):
        found[Field.NAME] = max(worded, key=lambda cells: len(cells.spellings()[0])).name
    first = table.columns[0]
    coded = first in free and _share(first, r"\d[\d.-]*") > 0.5 and not heading_says(first.name).rank
    if Field.NUMBER not in {*found, *chosen} and coded:
        found[Field.NUMBER] = first.name
    return found


def _share(cells: Cells, pattern: str) -> float:
    return float(matches(cells.text(), pattern).sum() / max(cells.filled().sum(), 1))
