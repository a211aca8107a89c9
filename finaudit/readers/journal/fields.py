"""The fields of a journal line."""

from dataclasses import dataclass

from finaudit.readers.mapping import FieldMapping, FieldName


class Field(FieldName):
    ENTRY = "entry", "Entry number"
    SOURCE = "source", "Source (journal or type of transaction)"
    DATE = "date"
    AMOUNT = "amount", "Signed amount"
    DEBIT = "debit"
    CREDIT = "credit"
    SIDE = "side", "Debit or credit mark"
    ACCOUNT = "account"
    ACCOUNT_NAME = "account_name", "Account name"
    ACCOUNT_TYPE = "account_type", "Account type"
    CONTRA = "contra", "Contra account"
    PARTY = "party", "Party (vendor or customer)"
    REFERENCE = "reference", "Reference (invoice number)"
    DESCRIPTION = "description"
    POSTER = "poster", "Poster (who entered it)"
    ENTERED = "entered", "Date entered"
    TIME = "time", "Time entered"


TEXTS = (Field.ENTRY, Field.ACCOUNT, Field.PARTY, Field.REFERENCE, Field.DESCRIPTION, Field.POSTER)
WORDS = (*TEXTS, Field.CONTRA, Field.SOURCE, Field.ACCOUNT_NAME, Field.ACCOUNT_TYPE)
MONEY = (Field.AMOUNT, Field.DEBIT, Field.CREDIT)
# The source of balances that a file states beside its journal. They are lines, but in no control total.
BROUGHT_FORWARD = "Opening balances, as stated"


@dataclass(frozen=True)
class JournalMapping(FieldMapping):
    FIELDS = Field
