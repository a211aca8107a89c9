"""Which columns of a mail export hold what. Any other column, such as a subject, is never read."""

from dataclasses import dataclass, replace
from typing import Self

from finaudit.readers.cells import Cells, matches
from finaudit.readers.headings import mentions, recognise
from finaudit.readers.messages.fields import Field, MessageMapping
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.people.messages import Copy

_ADDRESS = r"(?: (?:e ?mail|smtp))?(?: address(?:es)?| addr| emails| list)?"
_ZONE = r"(?: utc| gmt| local)?"
_NAMES = {
    Field.SENDER: (rf"(?:from|sender){_ADDRESS}", r"e?mail from|sent by|von|absender|source"),
    Field.TO: (
        rf"(?:to|to recipients?|recipients?|receivers?){_ADDRESS}",
        r"recipient status|e?mail to|sent to|an|empfänger|target",
    ),
    Field.CC: rf"cc(?: recipients?)?{_ADDRESS}",
    Field.BCC: rf"bcc(?: recipients?)?{_ADDRESS}",
    Field.COPY: (r"(?:recipient|delivery) (?:type|kind)|r ?type", r"kind|type|field"),
    Field.ID: (r"(?:internet )?(?:message|msg) ?id", r"network message id|e?mail id|mid", r"id"),
    Field.TIME: (
        rf"(?:origin )?(?:date ?time|time ?stamp)(?: sent)?{_ZONE}",
        rf"(?:date|sent(?: at| on| date(?: time)?| time)?|date sent|datum|gesendet){_ZONE}",
        rf"(?:received(?: at| date(?: time)?| time)?|date(?: time)? received|time){_ZONE}",
    ),
    Field.CLOCK: rf"time(?: sent)?{_ZONE}",
    Field.STATUS: r"(?:delivery )?status|event(?: id)?",
}


def propose_messages(table: Table, mapping: MessageMapping) -> MessageMapping:
    """The mapping with a column, or "", for every field. Asks nothing."""
    # Of "Sender" and "Sender address", the second.
    names = sorted(table.names, key=len, reverse=True)
    found = recognise(names, _NAMES, {Field(field): name for field, name in mapping.columns.items()})
    return replace(mapping, columns={field.value: found.get(field, "") for field in Field})


@dataclass(frozen=True, eq=False)
class MessageColumns:
    """`copy` says to, cc or bcc for each row, and `clock` is a time of day beside a column of dates."""

    sender: Cells
    recipients: dict[Copy, Cells]
    copy: Cells | None
    id: Cells | None
    time: Cells | None
    clock: Cells | None
    status: Cells | None

    @classmethod
    def of(cls, table: Table, mapping: MessageMapping) -> Self:
        try:
            named = propose_messages(table, mapping).columns
        except DataError:  # Its sentence would list the headings.
            raise DataError("A column that was chosen is not in the file.") from None
        find = {field: table[name] for field, name in named.items() if name}.get
        sender = find(Field.SENDER)
        lists = zip(Copy, map(find, (Field.TO, Field.CC, Field.BCC)), strict=True)
        recipients = {copy: cells for copy, cells in lists if cells is not None}
        if sender is None or not recipients:
            # The headings are not quoted: in a file without any, they would be a message.
            missing = '"from" or "sender"' if sender is None else '"to" or "recipient"'
            raise DataError(f"The file has no column headed {missing}, and is no mbox or ZIP of .eml files.")
        return cls(
            sender, recipients, *map(find, (Field.COPY, Field.ID, Field.TIME, Field.CLOCK, Field.STATUS))
        )

    @property
    def names(self) -> list[str]:
        used = self.sender, *self.recipients.values(), self.copy, self.id, self.time, self.clock, self.status
        return [cells.name for cells in used if cells is not None]


def is_mail_export(table: Table) -> bool:
    """Whether the rows are messages: most lead from one address to another."""
    try:
        columns = MessageColumns.of(table, MessageMapping())
    except DataError:
        return False
    ends = columns.sender, next(iter(columns.recipients.values()))
    return all(matches(cells.text(), r"(?s).*@.*").mean() > 0.5 for cells in ends)


def has_content(table: Table) -> bool:
    """Whether a column is headed as a subject or a body."""
    return any(mentions(name, "subject|body|betreff") for name in table.names)
