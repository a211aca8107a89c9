"""What reading messages found. It holds counts and row numbers, and nothing of any message."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from finaudit.readers.report import Fact, ReadingReport, Remark, RemarkKind

_ROWS_LISTED = 5


@dataclass(frozen=True)
class RowCount:
    """How many rows, and the first few."""

    count: int
    rows: tuple[int, ...]

    @classmethod
    def of(cls, rows: np.ndarray) -> Self:
        return cls(len(rows), tuple(rows[:_ROWS_LISTED].tolist()))


@dataclass(frozen=True)
class ReportLine:
    label: str
    count: int
    note: str = ""


@dataclass(frozen=True)
class MessageCounts:
    """`columns` are those that were read; a mailbox has none, and its rows are its messages."""

    columns: tuple[str, ...]
    zone: str
    span: str
    messages: int
    deliveries: int
    repeated_messages: int
    repeated_deliveries: int
    no_recipient: int
    respelt: int
    zoned: int
    in_zone: int
    other_files: int
    failed: int
    no_sender: RowCount
    unnamed: RowCount
    undated: RowCount
    unreadable: RowCount
    absurd: RowCount

    def report(self) -> ReadingReport:
        """The messages and deliveries as facts, and all else as notes."""
        messages, deliveries, *others = self.lines()
        report = ReadingReport(facts=[Fact(line.label, f"{line.count:,}") for line in (messages, deliveries)])
        if self.span:
            report.facts.append(Fact("Dates", self.span))
        notes = [messages.note, *(f"{line.label}: {line.count:,}. {line.note}" for line in others)]
        for note in filter(None, notes):
            report.add(Remark(RemarkKind.NOTE, note))
        return report

    def lines(self) -> Iterator[ReportLine]:
        read = f"From the columns {', '.join(self.columns)}. No other column is kept." if self.columns else ""
        yield ReportLine("Messages", self.messages, read)
        yield ReportLine("Deliveries", self.deliveries)
        undated = "Kept without a time."
        for label, found, note in (
            (
                "Copies of the same message",
                self.repeated_messages,
                "Counted once, with all their recipients.",
            ),
            ("Repeated deliveries", self.repeated_deliveries, "Counted once."),
            ("Deliveries that failed", self.failed, "Left out."),
            ("Messages with no recipient", self.no_recipient, "Counted as sent."),
            ("Senders with a display name, encoding or capitals", self.respelt, "Reduced to the address."),
            ("Times that name their zone", self.zoned, f"Hours are the sender's, or {self.zone} for UTC."),
            ("Times with no zone", self.in_zone, f"Read as {self.zone}."),
            ("Missing dates", self.undated, undated),
            ("Unreadable dates", self.unreadable, undated),
            ("Dates before 1985 or in the future", self.absurd, undated),
            ("Recipients with no address", self.unnamed, "The message is kept."),
            ("No sender's address", self.no_sender, "Set aside."),
            ("Files that are no messages", self.other_files, "Set aside."),
        ):
            if isinstance(found, RowCount) and found.count:
                rows = ", ".join(map(str, found.rows)) + (
                    " and more" if found.count > len(found.rows) else ""
                )
                yield ReportLine(
                    label, found.count, f"{note} See {'row' if self.columns else 'message'} {rows}."
                )
            elif isinstance(found, int) and found:
                yield ReportLine(label, found, note)
