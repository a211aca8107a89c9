"""An audit file as the table of a journal. Its opening balances follow the lines, as one more entry."""

import codecs
import re
from collections.abc import Callable
from decimal import Decimal
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers import limits
from finaudit.readers.audit_files.books import Books, Line
from finaudit.readers.audit_files.proof import balance_checks
from finaudit.readers.audit_files.saft import read_saft
from finaudit.readers.audit_files.sie import read_sie
from finaudit.readers.audit_files.xaf import read_xaf
from finaudit.readers.journal.fields import BROUGHT_FORWARD
from finaudit.readers.names import listed
from finaudit.readers.report import Fact, Remark, RemarkKind
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.results.words import counted

START_BYTES = 8192
_ROOT = r"(?:<[?!][^<]*+)*+<(?:[\w.-]+:)?"
_READERS: dict[str, Callable[[IO[bytes]], Books]] = {
    r"#(?:FLAGGA|PROGRAM|FORMAT|SIETYP)[ \t]": read_sie,
    rf"{_ROOT}AuditFile[\s>]": read_saft,
    rf"{_ROOT}auditfile[\s>]": read_xaf,
}
_HEADINGS = {
    "entry": "Entry",
    "source": "Source",
    "date": "Date",
    "account": "Account",
    "name": "Account name",
    "type": "Account type",
    "debit": "Debit",
    "credit": "Credit",
    "party": "Party",
    "reference": "Reference",
    "description": "Description",
    "poster": "Posted by",
    "entered": "Date entered",
}


def reader_for(start: bytes) -> Callable[[IO[bytes]], Books] | None:
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = start.decode("utf-16" if wide else "utf-8-sig", "replace").lstrip()
    return next((read for pattern, read in _READERS.items() if re.match(pattern, text)), None)


def read_audit_file(stream: IO[bytes]) -> Table | None:
    """None if it is no audit file."""
    read = reader_for(stream.read(START_BYTES))
    stream.seek(0)
    if read is None:
        return None
    books = read(stream)
    if not books.sums.lines:
        raise DataError("The audit file holds no journal entries. Export it with its transactions.")
    facts = {"Format": books.format, "Books of": books.company, "Currency": books.currency}
    facts |= {"Entries": f"{books.entries:,}", "Opening balances": _bring_forward(books)}
    if books.empty:
        count = counted(len(books.empty), "entry has", "entries have")
        books.notes.append(f"{count} no lines, and may show as gaps in the numbering: {listed(books.empty)}.")
    return Table.from_frame(
        _columns(books),
        audit_file=books.format,
        facts=tuple(Fact(label, value[:200]) for label, value in facts.items() if value),
        checks=(*books.checks, *balance_checks(books)),
        findings=tuple(Remark(RemarkKind.NOTE, note) for note in books.notes),
    )


def _bring_forward(books: Books) -> str:
    """Add the opening entry, and describe it."""
    if not (held := {account: balance for account, balance in books.opening.items() if balance}):
        return "None apart from the journal"
    day = books.start or pc.min(books.lines()["date"]).as_py()[:8] + "01"
    for account, balance in held.items():
        books.keep(Line("Opening", BROUGHT_FORWARD, day, account, description="Opening balance"), balance)
    debits = sum((balance for balance in held.values() if balance > 0), Decimal(0))
    return f"{counted(len(held), 'account')} with debits of {debits:,.2f}, beside the lines"


def _columns(books: Books) -> pa.Table:
    lines = books.lines()
    accounts = pc.unique(lines["account"])
    at = pc.index_in(lines["account"], accounts)
    for name, words in (("name", books.names), ("type", books.types)):
        texts = [words.get(account, "")[: limits.MAX_ACCOUNT_NAME] for account in accounts.to_pylist()]
        lines = lines.append_column(name, pa.array(texts).take(at))
    filled = [name for name in _HEADINGS if name in ("debit", "credit") or pc.max(lines[name]).as_py()]
    return lines.select(filled).rename_columns([_HEADINGS[name] for name in filled])
