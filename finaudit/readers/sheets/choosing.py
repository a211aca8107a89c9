"""Which of a workbook's sheets are read. One that could change the figures is never passed over unasked."""

from finaudit.readers.names import listed, quoted
from finaudit.readers.observations.mapping import Layout
from finaudit.readers.questions import Answers, Unsettled, ask
from finaudit.readers.sheets.accounts import Accounts
from finaudit.readers.sheets.sheet import FileSheet, meanings
from finaudit.readers.sheets.statements import join_accounts
from finaudit.readers.sheets.tables import join_tables
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.statements.items import ITEMS, item_named, recognise


def read_together(sheets: list[FileSheet], answers: Answers) -> tuple[Table, list[str]]:
    """The first, most promising sheet and those that belong with it: their table, and their names."""
    sheets = [sheet for sheet in sheets if not sheet.aside or sheet is sheets[0]]
    if sheets[0].aside and any(sheet.has_items for sheet in sheets[1:]):
        sheets = sorted(sheets[1:], key=lambda sheet: not sheet.has_items)
    tables = [sheet for sheet in sheets if sheet.top is not None]
    if not tables:
        raise DataError(sheets[0].fault)
    if len(sheets) == 1:
        return tables[0].table, [tables[0].name]
    accounts, faults = list[Accounts](), {sheet: sheet.fault for sheet in sheets if sheet.fault}
    for sheet in tables:
        try:
            accounts += filter(None, [Accounts.on(sheet, answers)])
        except Unsettled:
            raise
        except DataError as error:
            faults[sheet] = str(error)
    first = tables[0]
    if accounts and accounts[0].sheet is first:
        table, used = join_accounts(accounts, answers)
        settled = [one.sheet for one in accounts]
    else:
        table, used, settled = join_tables(first, tables[1:], answers)
    rest = [s for s in sheets if s.has_items and not s.superseded and s not in (*used, *settled)]
    rest = [] if first.holds_books else [sheet for sheet in rest if not sheet.holds_books]
    known = {item for sheet in used for item in _items(sheet)} if rest else set()
    if rest := [s for s in rest if s in faults or _adds(s, known, len(table), used)]:
        names = listed([sheet.name for sheet in rest])
        why = next((f" {faults[sheet]}" for sheet in rest if sheet in faults), "")
        text = (
            f"There are figures also in {names}, which cannot be read together with "
            f"{listed([sheet.name for sheet in used], 3)}.{why} Which are to be read?"
        )
        choices = {"leave": f"Leave out {names}"}
        if readable := [sheet for sheet in rest if sheet not in faults]:
            choices["instead"] = f"Read {quoted(readable[0].name)}, and what belongs with it, instead"
        if ask(answers, "other sheets", text, choices) == "instead":
            return read_together(readable, {**answers, "other_sheets": ["leave"]})
    return table, [sheet.name for sheet in used]


def _items(sheet: FileSheet) -> set[str]:
    if column := sheet.shape.item_column:
        return set(recognise(sheet.head[column].spellings()[0][:2000]))
    return ITEMS.keys() & meanings(sheet.head).keys()


def _adds(sheet: FileSheet, known: set[str], rows: int, used: list[FileSheet]) -> bool:
    """Whether the sheet may hold line items or observations that were not read, as a summary does not."""
    items = _items(sheet)
    if known and item_named(sheet.head.names[0]) and sheet.head.names[-1].isdigit():
        return True  # A statement with no header, whose first line was taken for one.
    if not known or len(items) < 3:
        return False
    listing = sheet.shape.layout == Layout.OBSERVATIONS
    more_rows = len(sheet.head) > rows + 2 if listing else sheet.cells > max(one.cells for one in used) / 2
    return len(items - known) > len(items) / 4 or (more_rows and (listing or len(used) == 1))
