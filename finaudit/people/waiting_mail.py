"""Mail between its upload and its import. The upload gives way to a table with no subject or body."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson
import pyarrow.compute as pc
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from finaudit.portfolios.imports.files import GONE, NotKept, write_scratch
from finaudit.portfolios.models import Import
from finaudit.readers.cells import Cells, matches, to_mask
from finaudit.readers.files import open_table
from finaudit.readers.formats.posted_rows import pack, unpack
from finaudit.readers.messages.columns import MessageColumns, has_content, propose_messages
from finaudit.readers.messages.fields import MessageMapping
from finaudit.readers.messages.mailboxes import open_mailbox
from finaudit.readers.messages.reading import MessageFile, read_message_records, read_message_table
from finaudit.readers.questions import Unsettled
from finaudit.readers.table import Table
from finaudit.storage import PACKED, RECORDS, local_copy
from scoring.running.progress import Progress

_ADDRESSES = r"(?:(?:(?:\"[^\"]{0,80}\"|[^<>@;]{0,60}) ?<[^\s<>@]+@[^\s<>]+>|[^\s<>@;,]+@[^\s<>;,]+)[;, ]*)+"
_MOMENT = r"\d{1,4}[-./:]\d\d?(?:[-./: +TZ\d]|[ap]m|utc|gmt)*"
_ROWS = ""  # No heading is blank.


def read_mail(upload: Import, mapping: MessageMapping, progress: Progress) -> MessageFile:
    if not (upload.scratch and default_storage.exists(upload.scratch)):
        raise NotKept(GONE)
    with local_copy(upload.scratch) as path:
        if upload.scratch.endswith(RECORDS):
            return read_message_records(orjson.loads(path.read_bytes()), zone=mapping.zone)
        if upload.scratch.endswith(PACKED):
            table = _unpacked(path)
        else:
            mailbox, others = open_mailbox(path, upload.name, progress)
            upload.preview["other_files"] = None if mailbox is None else others
            table = _metadata(_opened(path, upload.name, mapping), mapping) if mailbox is None else mailbox
            if upload.state == Import.State.READING:
                write_scratch(upload, ContentFile(_packed(table)), PACKED)
    if (others := upload.preview["other_files"]) is not None:
        return read_message_table(table, replace(mapping, columns={}), progress, True, others)
    upload.preview |= {"names": table.names, "mapping": propose_messages(table, mapping).to_json()}
    return read_message_table(table, mapping, progress)


def _opened(path: Path, name: str, mapping: MessageMapping) -> Table:
    """The upload cannot wait for an answer, and a question about its encoding would quote a word of it."""
    try:
        return open_table(path, name=name, sheet=mapping.sheet, answers=mapping.answers)
    except Unsettled as unsettled:
        question = unsettled.question
        if question.setting != "encoding" or "encoding" in mapping.answers:
            raise NotKept("Save the messages as one sheet, or as CSV UTF-8, and upload that.") from None
        return _opened(path, name, mapping.answering({"encoding": [question.choices[0][0]]}))


def _metadata(table: Table, mapping: MessageMapping) -> Table:
    """The recognised columns, and of the others only the addresses and times that a user might choose."""
    recognised, kept, ends = set(propose_messages(table, mapping).columns.values()), [], 0
    for cells in table.columns:
        if cells.name in recognised:
            kept.append(cells)
            ends += bool(matches(cells.text().slice(0, 1000), r"(?s).*@.*").any())
        elif not has_content(Table((cells,))):
            text = cells.text()
            for pattern in (_ADDRESSES, _MOMENT):
                first = text.slice(0, 1000)
                if matches(first, pattern).sum() > to_mask(pc.not_equal(first, "")).sum() / 2:
                    kept.append(cells.reworded(pc.if_else(matches(text, pattern), text, "")))
                    ends += pattern == _ADDRESSES
                    break
    if ends < 2:  # No choice of columns could help, so a refusal comes before anything is kept.
        MessageColumns.of(table, mapping)
    return Table(tuple(kept))


def _packed(table: Table) -> bytes:
    return pack(Table((Cells(_ROWS, table.rows, None, table.rows.astype(float)), *table.columns)))


def _unpacked(path: Path) -> Table:
    with path.open("rb") as file:
        numbers, *columns = unpack(file).columns
    rows = np.asarray(numbers.stored, int)
    return Table(tuple(replace(cells, rows=rows) for cells in columns))
