"""The start of a ledger's file. It is kept with the ledger, since opening a large file takes a while."""

from dataclasses import dataclass

from finaudit.ledger.models import Ledger
from finaudit.readers.journal.fields import JournalMapping
from finaudit.storage import stored_table

ROWS, CELL_LETTERS = 8, 100


@dataclass(frozen=True)
class Preview:
    """`rows` has each row's number and cells. `columns` names the column from which each field is read."""

    sheet: str | None
    sheets: list[str]
    names: list[str]
    rows: list[tuple[int, list[str]]]
    columns: dict[str, str]


def read_preview(key: str, name: str, mapping: JournalMapping) -> Preview:
    from finaudit.readers.journal.columns import columns_of

    table = stored_table(key, name, sheet=mapping.sheet, preview=True)
    rows = [(row, [cell[:CELL_LETTERS] for cell in cells]) for row, cells in table.take(slice(ROWS)).lines()]
    columns = {field.value: column for field, column in columns_of(table, mapping).items()}
    return Preview(table.sheet, list(table.sheets), table.names, rows, columns)


def preview_of(ledger: Ledger, sheet: str | None = None) -> Preview:
    """As the ledger is read now; or another of its sheets, with the columns that their names suggest."""
    if ledger.preview_json:
        own = Preview(**ledger.preview_json)
    else:
        own = read_preview(ledger.file.name, ledger.name, JournalMapping(**ledger.mapping))
    if sheet and sheet != own.sheet:
        return read_preview(ledger.file.name, ledger.name, JournalMapping(sheet=sheet))
    return own
