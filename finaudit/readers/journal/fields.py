"""The fields of a journal line."""

from dataclasses import dataclass

from finaudit.readers.mapping import FieldMapping, FieldName


class Field(FieldName):
    ENTRY = "entry", "Entry number"
    DATE = "date"
    AMOUNT = "amount", "Signed amount"
    DEBIT = "debit"
    CREDIT = "credit"
    SIDE = "side", "Debit or credit mark"
    ACCOUNT = "account"
    CONTRA = "contra", "Contra account"
    PARTY = "party", "Party (vendor or customer)"
    REFERENCE = "reference", "Reference (invoice number)"
    DESCRIPTION = "description"
    POSTER = "poster", "Poster (who entered it)"
    ENTERED = "entered", "Date entered"
    TIME = "time", "Time entered"


TEXTS = (Field.ENTRY, Field.ACCOUNT, Field.PARTY, Field.REFERENCE, Field.DESCRIPTION, Field.POSTER)
MONEY = (Field.AMOUNT, Field.DEBIT, Field.CREDIT)


@dataclass(frozen=True)
class JournalMapping(FieldMapping):
    FIELDS = Field
