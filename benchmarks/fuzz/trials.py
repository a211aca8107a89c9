"""One input for one reader, made again from its number."""

import html
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.fuzz import samples
from benchmarks.fuzz.mutations import as_text, in_any_format, spoil_bytes, spoil_cells, spoil_json
from finaudit.readers.files import open_table
from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.messages.reading import read_messages
from finaudit.readers.observations.mapping import DATE_ORDERS
from finaudit.readers.observations.proposal import propose
from finaudit.readers.observations.reading import read
from finaudit.readers.parties.fields import PartyMapping
from finaudit.readers.parties.reading import read_parties
from finaudit.readers.reports.reading import open_documents, read_documents
from finaudit.readers.trial_balance.fields import TrialBalanceMapping
from finaudit.readers.trial_balance.reading import read_trial_balance
from scoring.errors import DataError

READ, REFUSED = "read", "refused"
LONGEST_REFUSAL = 3000


@dataclass(frozen=True)
class Reader:
    make: Callable[[Random], bytes]
    # Takes the answers to what a file can leave open: the decimal mark, and the order of dates.
    read: Callable[[Path, str, str], object]


def _table(texts: list[str], rng: Random) -> bytes:
    return in_any_format(spoil_cells(rng.choice(texts), rng), rng)


def _sec(rng: Random) -> bytes:
    if rng.random() < 0.5:
        return spoil_json(samples.COMPANY_FACTS, rng)
    parts = {"sub.txt": samples.SEC_FILINGS, "num.txt": samples.SEC_NUMBERS}
    return samples.zipped(
        {name: as_text(spoil_cells(text, rng), "\t").encode() for name, text in parts.items()}
    )


def _messages(rng: Random) -> bytes:
    if rng.random() < 0.5:
        return _table([samples.MESSAGES], rng)
    if rng.random() < 0.5:
        return spoil_bytes(samples.MAILBOX, rng)
    return samples.zipped({"1.eml": samples.EMAIL, "2.eml": spoil_bytes(samples.EMAIL, rng)})


def _reports(rng: Random) -> bytes:
    def one() -> bytes:
        cells = [cell for row in spoil_cells(samples.REPORT_VALUES, rng) for cell in row]
        text = samples.ANNUAL_REPORT.format(*map(html.escape, [*cells, *[""] * 11]))
        return (text if rng.random() < 0.8 else text.replace("inlineXBRL", "other")).encode()

    return one() if rng.random() < 0.6 else samples.zipped({"1.htm": one(), "2.htm": spoil_bytes(one(), rng)})


def _texts_and_figures(path: Path, decimal: str, order: str) -> object:
    with open_documents(path) as documents:
        is_untagged = documents and not read_documents(documents, {}).filings
    return is_untagged or _observations(path, decimal, order)


def _observations(path: Path, decimal: str, order: str) -> object:
    table = open_table(path)
    mapping = propose(table)
    return read(table, replace(mapping, decimal=mapping.decimal or decimal, date_order=order))


READERS = {
    "tables": Reader(partial(_table, samples.TABLES), _observations),
    "sec": Reader(_sec, _observations),
    "reports": Reader(_reports, _texts_and_figures),
    "quickbooks": Reader(partial(_table, samples.QUICKBOOKS), _observations),
    "journal": Reader(
        partial(_table, samples.JOURNALS),
        lambda path, _, order: read_journal(open_table(path), JournalMapping(date_order=order)),
    ),
    "audit-files": Reader(
        lambda rng: spoil_bytes(rng.choice([samples.SIE, samples.SAFT, samples.XAF]).encode(), rng),
        lambda path, _, order: read_journal(open_table(path), JournalMapping(date_order=order)),
    ),
    "parties": Reader(
        partial(_table, samples.PARTIES),
        lambda path, decimal, order: read_parties(open_table(path), PartyMapping({}, None, decimal, order)),
    ),
    "trial-balance": Reader(
        partial(_table, samples.TRIAL_BALANCES),
        lambda path, decimal, order: read_trial_balance(
            open_table(path), TrialBalanceMapping(decimal=decimal, date_order=order)
        ),
    ),
    "messages": Reader(
        _messages, lambda path, _, order: read_messages(path, zone="Europe/London", date_order=order)
    ),
}


def trial(name: str, number: int, path: Path) -> str:
    """Write the input to `path` and read it. Return READ, REFUSED or what went wrong."""
    reader, rng = READERS[name], Random(f"{name} {number}")
    content = reader.make(rng)
    path.write_bytes(spoil_bytes(content, rng) if rng.random() < 0.3 else content)
    try:
        reader.read(path, rng.choice("...,"), rng.choice(list(DATE_ORDERS)))
    except DataError as refusal:
        clear = str(refusal).endswith((".", "?")) and len(str(refusal)) < LONGEST_REFUSAL
        return REFUSED if clear else f"No clear sentence: {str(refusal)[:60]!r}"
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        own = [frame for frame in traceback.extract_tb(error.__traceback__) if "/readers/" in frame.filename]
        return (
            f"{type(error).__name__} at {Path(own[-1].filename).name}:{own[-1].lineno}: {str(error)[:80]!r}"
        )
    return READ
