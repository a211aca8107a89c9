"""What `finaudit verify` checks here: that ledgers' and samples' files and sealed work are unchanged."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from finaudit.ledger.models import Ledger, Sample
from finaudit.storage import sha256_of
from finaudit.trail.models import Event


def discarded_files() -> list[str]:
    return [
        key
        for keys in Ledger.objects.filter(discarded=True).values_list("file", "trial_file")
        for key in keys
    ]


def file_faults() -> Iterator[str]:
    """Files are held to the trail, so changing one together with its row shows too."""
    for ledger in Ledger.objects.filter(discarded=False):
        if any(after["sha256"] != ledger.sha256 for after in _recorded(ledger, "ledger.uploaded")):
            yield f"The ledger {ledger} no longer has the SHA-256 that the trail recorded."
        if ledger.trial_file and (trials := list(_recorded(ledger, "ledger.trial_balance_set"))):
            with (
                suppress(FileNotFoundError),
                ledger.trial_file.open() as file,
            ):  # the check of all files names it
                if sha256_of(file) != trials[-1]["sha256"]:
                    yield f"The trial balance of the ledger {ledger} no longer matches its SHA-256."
    for sample in Sample.objects.all():
        if any(after["sha256"] != sample.population_sha256 for after in _recorded(sample, "sample.drawn")):
            yield f"The population of the sample {sample} no longer has the SHA-256 that the trail recorded."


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
            name: (result["audited"] and Decimal(result["audited"]), result["note"])
            for after in _recorded(sample, "sample.recorded")
            for name, result in after.items()
        }
        examined = sample.items.exclude(version=0, audited=None)
        if showed != {f"item {item.number}": (item.audited_value, item.note) for item in examined}:
            yield f"The items of the sample {sample} were altered after its seal."


def _recorded(subject: Ledger | Sample, action: str) -> Iterator[dict[str, Any]]:
    return (event.after for event in Event.objects.about(subject).filter(action=action).order_by("number"))
