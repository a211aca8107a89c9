"""The fields of a message, and what the user may say about a mail export."""

from dataclasses import dataclass

from finaudit.readers.mapping import FieldMapping, FieldName


class Field(FieldName):
    SENDER = "sender", "From"
    TO = "to", "To"
    CC = "cc", "Cc"
    BCC = "bcc", "Bcc"
    COPY = "copy", "Kind of recipient (to, cc or bcc)"
    ID = "id", "Message ID"
    TIME = "time", "Date and time"
    CLOCK = "clock", "Time of day, beside a date"
    STATUS = "status", "Delivery status"


@dataclass(frozen=True)
class MessageMapping(FieldMapping):
    """`zone` is where the people work, for times in UTC or with no zone. A mailbox has no columns."""

    FIELDS = Field

    zone: str = "UTC"
