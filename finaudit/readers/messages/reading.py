"""Email metadata from a table, an mbox, a ZIP of `.eml` files or JSON records.

No error or report quotes the file: it holds what people wrote, and errors are stored and logged.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.cells import UNKNOWN, matches, to_mask
from finaudit.readers.files import open_table
from finaudit.readers.messages.addresses import addresses_by_row
from finaudit.readers.messages.columns import MessageColumns
from finaudit.readers.messages.failures import failed_recipients, failed_rows
from finaudit.readers.messages.fields import MessageMapping
from finaudit.readers.messages.mailboxes import open_mailbox
from finaudit.readers.messages.report import MessageCounts, RowCount
from finaudit.readers.messages.times import Times, read_times, time_zone
from finaudit.readers.report import ReadingReport
from finaudit.readers.table import Table
from finaudit.readers.values.days import span
from scoring.errors import DataError
from scoring.people.messages import Copy, Messages
from scoring.running.progress import Progress, unheard

_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class MessageFile:
    messages: Messages
    counts: MessageCounts

    @property
    def report(self) -> ReadingReport:
        return self.counts.report()


def read_messages(
    path: Path | str,
    *,
    name: str = "",
    zone: str = "UTC",
    date_order: str | None = None,
    mapping: MessageMapping | None = None,
    progress: Progress = unheard,
) -> MessageFile:
    """Read a file of any supported format. Raises `DataError`.

    Args:
        name: The file's name as the user knows it, where `path` is a stored copy.
        zone: Where the people work, for times that are in UTC or name no zone.
        mapping: All that the user says, in place of `zone` and `date_order`.
    """
    mapping = mapping or MessageMapping(zone=zone, date_order=date_order)
    time_zone(mapping.zone)
    table, others = open_mailbox(Path(path), name, progress)
    if table is None:
        return read_message_table(open_table(path, name=name, sheet=mapping.sheet), mapping, progress)
    return read_message_table(table, replace(mapping, columns={}), progress, mailbox=True, other_files=others)


def read_message_records(records: Sequence[Mapping[str, Any]], *, zone: str = "UTC") -> MessageFile:
    """From objects with `from` and any of `to`, `cc`, `bcc` (text or lists), `time` and `message_id`.

    A record without a sender, or with a time that cannot be read, refuses them all.
    """
    flat = [{k: "; ".join(map(str, v)) if isinstance(v, list) else v for k, v in r.items()} for r in records]
    found = read_message_table(Table.from_records(flat), MessageMapping(zone=zone), unheard)
    for tally, fault in (
        (found.counts.no_sender, "no sender's address"),
        (found.counts.unreadable, "an unreadable time"),
    ):
        if tally.count:
            raise DataError(
                f"{tally.count:,} of the messages have {fault}. The first is number {tally.rows[0]}."
            )
    return found


def read_message_table(
    table: Table,
    mapping: MessageMapping,
    progress: Progress,
    mailbox: bool = False,
    other_files: int = 0,
) -> MessageFile:
    """`mailbox` and `other_files` are for a table that `open_mailbox` gave."""
    columns, zone = MessageColumns.of(table, mapping), time_zone(mapping.zone)
    progress(0.5, "Reading the times")
    times = read_times(columns, zone, mapping.date_order)
    senders = addresses_by_row(columns.sender.text())
    sender = np.full(len(table), -1, np.int32)
    sender[senders.rows[::-1]] = senders.codes[::-1]
    if not (sound := sender >= 0).any():
        raise DataError("No message in the file has a sender's email address.")

    addresses, pieces, failed = list(senders.addresses), [], 0
    undelivered = failed_rows(columns.status) if columns.status else np.zeros(len(table), bool)
    reached, unnamed = np.zeros(len(table), np.int32), np.zeros(len(table), bool)
    recipients_hash = np.zeros(len(table), np.uint64)
    for copy, start, text in _recipient_cells(columns):
        progress(0.6 + 0.3 * start / len(table), "Reading the addresses")
        rows = slice(start, start + len(text))
        listed = addresses_by_row(text)
        counts = np.bincount(listed.rows, minlength=len(text))
        reached[rows] += counts
        unnamed[rows] |= (counts == 0) & to_mask(pc.not_equal(text, ""))
        np.add.at(recipients_hash[rows], listed.rows, _hashes(listed.addresses)[listed.codes])
        lost = undelivered[rows][listed.rows] | failed_recipients(text, listed)
        failed += int(lost.sum())
        kept = sound[rows][listed.rows] & ~lost
        pieces.append(
            (
                listed.rows[kept] + start,
                listed.codes[kept] + len(addresses),
                np.full(kept.sum(), copy, np.int8),
            )
        )
        addresses += listed.addresses
    delivered, recipients, copies = map(np.concatenate, zip(*pieces, strict=True))
    if columns.copy is not None:
        text = columns.copy.text()
        copies = np.maximum(
            copies, (matches(text, "cc") + 2 * matches(text, "bcc")).astype(np.int8)[delivered]
        )

    progress(0.9, "Finding repeated messages")
    per_delivery = not mailbox and len(columns.recipients) == 1 and reached.max() <= 1
    ids = _identities(columns, _hashes(senders.addresses)[sender], times, recipients_hash, per_delivery)[
        sound
    ]
    codes, distinct = pd.factorize(np.array(addresses, object))
    whole = Messages(
        distinct,
        ids,
        codes[sender[sound]],
        times.utc[sound],
        times.offsets[sound],
        (sound.cumsum(dtype=np.int32) - 1)[delivered],
        codes.astype(np.int32)[recipients],
        copies,
    )
    messages = Messages.gather([whole])
    bare = matches(columns.sender.text(), r"(?-i:[a-z0-9_.+'-]+@[a-z0-9.-]+)")
    tallied = MessageCounts(
        columns=() if mailbox else tuple(columns.names),
        zone=zone.key,
        span=span(messages.times),
        messages=len(messages),
        deliveries=len(messages.delivered),
        repeated_messages=0 if per_delivery else len(whole) - len(messages),
        repeated_deliveries=len(delivered) - len(messages.delivered),
        no_recipient=len(messages) - int(np.count_nonzero(np.bincount(messages.delivered))),
        respelt=int((sound & ~bare).sum()),
        zoned=int(times.zoned.sum()),
        in_zone=int((~np.isnat(times.utc) & ~times.zoned).sum()),
        other_files=other_files,
        failed=failed,
        no_sender=RowCount.of(table.rows[~sound]),
        unnamed=RowCount.of(table.rows[unnamed]),
        undated=RowCount.of(table.rows[np.isnat(times.written) & ~times.unreadable]),
        unreadable=RowCount.of(table.rows[times.unreadable]),
        absurd=RowCount.of(table.rows[times.absurd]),
    )
    return MessageFile(messages, tallied)


def _recipient_cells(columns: MessageColumns) -> Iterator[tuple[Copy, int, pa.Array]]:
    """In batches, since cutting lists up takes several times their size."""
    for start in range(0, len(columns.sender), _ROWS_AT_ONCE):
        for copy, cells in columns.recipients.items():
            yield copy, start, cells.take(slice(start, start + _ROWS_AT_ONCE)).text()


def _identities(
    columns: MessageColumns, senders: np.ndarray, times: Times, recipients: np.ndarray, per_delivery: bool
) -> np.ndarray:
    """A hash for each row that is the same for the same message, in this file and in any other."""
    timed = times.written > times.written.astype("datetime64[D]")
    # As written unless it names its zone, so that the choice of a zone makes no new messages.
    seconds = np.where(times.zoned, times.utc, times.written).astype(np.int64)
    # Without an id, what one sender sent in one second is one message.
    ids = _mixed(senders, seconds, np.where(timed & per_delivery, 0, recipients))
    if not timed.all():
        # Without a time either, rows that look the same may be different messages, so each counts.
        ids[~timed] = _mixed(ids[~timed], pd.Series(ids[~timed]).groupby(ids[~timed]).cumcount().to_numpy())
    if columns.id is None:
        return ids
    written = pc.utf8_trim(columns.id.text(), "<> ").dictionary_encode()
    codes = written.indices.to_numpy()
    own = _mixed(senders, _hashes(written.dictionary.to_numpy(zero_copy_only=False))[codes])
    # An export's own numbering starts afresh in each file, unlike a Message-ID.
    numbered = ~to_mask(pc.match_substring(written.dictionary, "@"))[codes]
    own = np.where(numbered, _mixed(own, pd.Series(seconds).groupby(own).transform("min").to_numpy()), own)
    return np.where(matches(written.dictionary, f"|{UNKNOWN}")[codes], ids, own)


def _hashes(texts: Sequence[str] | np.ndarray) -> np.ndarray:
    return pd.util.hash_array(np.array(texts, object), categorize=False)


def _mixed(*parts: np.ndarray) -> np.ndarray:
    return pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(parts))), index=False).to_numpy(copy=True)
