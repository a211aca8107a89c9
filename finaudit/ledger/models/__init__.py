from finaudit.ledger.models.ledgers import Attachment, Ledger, Mark, Run, Verdict
from finaudit.ledger.models.rules import Rule
from finaudit.ledger.models.samples import Sample, SampleItem

__all__ = [
    "Attachment",
    "Ledger",
    "Mark",
    "Rule",
    "Run",
    "Sample",
    "SampleItem",
    "Verdict",
]
