"""What `finaudit verify` checks here: that ledgers' and samples' files and sealed work are unchanged."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.core.files.storage import default_storage

from finaudit.ledger.models import Ledger, Sample
from finaudit.storage import sha256_of
from finaudit.trail.models import Event


def file_faults() -> Iterator[str]:
    ledgers = Ledger.objects.filter(discarded=False).values_list("name", "file", "sha256")
    samples = Sample.objects.values_list("name", "population_file", "population_sha256")
    for what, rows in (("file of the ledger", ledgers), ("population of the sample", samples)):
        for name, key, sha256 in rows:
            if not default_storage.exists(key):
                yield f"The {what} {name} is missing."
                continue
            with default_storage.open(key) as file:
                if sha256_of(file) != sha256:
                    yield f"The {what} {name} no longer matches its SHA-256."


def work_faults() -> Iterator[str]:
    """The marks and sample items of sealed engagements, against the last event that recorded each."""
    for ledger in Ledger.objects.exclude(engagement__sealed_at=None):
        marked = {
            row: (after["verdict"], after["note"])
            for after in _recorded(ledger, "ledger.marked")
            for row in after["rows"]
        }
        if marked != {mark.entry_row: (mark.verdict, mark.note) for mark in ledger.marks.all()}:
            yield f"The marks of the ledger {ledger} were altered after its seal."
    for sample in Sample.objects.exclude(engagement__sealed_at=None):
        showed = {
            name: (Decimal(result["audited"]), result["note"])
            for after in _recorded(sample, "sample.recorded")
            for name, result in after.items()
        }
        examined = sample.items.exclude(audited=None)
        if showed != {f"item {item.number}": (item.audited_value, item.note) for item in examined}:
            yield f"The items of the sample {sample} were altered after its seal."


def _recorded(subject: Ledger | Sample, action: str) -> Iterator[dict[str, Any]]:
    return (event.after for event in Event.objects.about(subject).filter(action=action).order_by("number"))
