"""An audit file as the table of a journal. Its opening balances follow the lines, as one more entry."""

import codecs
import re
from collections.abc import Callable
from decimal import Decimal
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers import limits
from finaudit.readers.audit_files.books import Books, Line, held
from finaudit.readers.audit_files.dating import day_before, within_period
from finaudit.readers.audit_files.proof import balance_checks, closing_check
from finaudit.readers.audit_files.saft import read_saft
from finaudit.readers.audit_files.sie import read_sie, refuse_sie_5
from finaudit.readers.audit_files.stated import Stated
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
    r"#(?:FLAGGA|PROGRAM|FORMAT|SIETYP|FNAMN)[ \t]": read_sie,
    rf"{_ROOT}AuditFile[\s>]": read_saft,
    rf"{_ROOT}auditfile[\s>]": read_xaf,
    rf"{_ROOT}Sie(?:Entry)?[\s>]": refuse_sie_5,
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
    if last_year := _last_year(books):
        facts["Comparatives"] = f"Last year's figures for {counted(len(last_year), 'account')}"
        if (last := pc.max(books.lines()["date"]).as_py())[:7] < books.year_end[:7]:
            books.notes.append(
                f"The entries end on {last}, before the year does. Last year's figures are of a whole year."
            )
    if books.empty:
        count = counted(len(books.empty), "entry has", "entries have")
        books.notes.append(f"{count} no lines, which is no gap in the numbering: {listed(books.empty)}.")
    opened = books.start if held(books.opening) else ""
    whole = bool(opened or (books.closing and closing_check(books).holds))
    return Table.from_frame(
        _columns(books),
        audit_file=books.format,
        stated=Stated(opened, books.year_end or day_before(opened), whole, books.empty, last_year),
        facts=tuple(Fact(label, value[:200]) for label, value in facts.items() if value),
        checks=(*books.checks, *balance_checks(books)),
        findings=tuple(Remark(RemarkKind.NOTE, note) for note in books.notes),
    )


def _bring_forward(books: Books) -> str:
    """Add the opening entry, and describe it."""
    opening, posted = held(books.opening), held(books.posted_opening)
    if opening and opening == posted:
        books.opening.clear()
        books.notes.append("The opening balances are also posted in a journal, and are counted once.")
    elif opening and posted:
        books.notes.append("The file states opening balances and posts other ones. Both are counted.")
    if not held(books.opening):
        return "None apart from the journal"
    day = books.start = books.start or pc.min(books.lines()["date"]).as_py()[:8] + "01"
    for account, balance in opening.items():
        books.keep(Line("Opening", BROUGHT_FORWARD, day, account, description="Opening balance"), balance)
    debits = sum((balance for balance in opening.values() if balance > 0), Decimal(0))
    return f"{counted(len(opening), 'account')} with debits of {debits:,.2f}, beside the lines"


def _last_year(books: Books) -> dict[str, list[str]]:
    if not (results := held(books.last_results)):
        return {}
    return {
        each: [books.names.get(each, "")[: limits.MAX_ACCOUNT_NAME], books.types.get(each, ""), f"{amount:f}"]
        for each, amount in (held(books.last_year or books.opening) | results).items()
    }


def _columns(books: Books) -> pa.Table:
    lines = within_period(books, books.lines())
    columns = dict(zip(lines.column_names, lines.columns, strict=True))
    for name, words in (("name", books.names), ("type", books.types)):
        cut = {account: text[: limits.MAX_ACCOUNT_NAME] for account, text in words.items()}
        columns[name] = _looked_up(lines["account"], cut)
    if books.sources:
        columns["source"] = _looked_up(lines["source"], books.sources, keep=True)
    filled = [name for name in _HEADINGS if name in ("debit", "credit") or pc.max(columns[name]).as_py()]
    return pa.table({_HEADINGS[name]: columns[name] for name in filled})


def _looked_up(keys: pa.ChunkedArray, words: dict[str, str], keep: bool = False) -> pa.ChunkedArray:
    distinct = pc.unique(keys)
    texts = [words.get(key, key if keep else "") for key in distinct.to_pylist()]
    return pa.array(texts).take(pc.index_in(keys, distinct))
