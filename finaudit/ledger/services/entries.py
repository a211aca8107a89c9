"""What auditors make of entries: marking them, and attaching them to a case."""

from collections.abc import Collection, Mapping

from django.db import transaction
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.models import Case, Evidence
from finaudit.cases.services.changes import checked, next_version
from finaudit.cases.services.evidence import attach_evidence
from finaudit.errors import Conflict, UserError
from finaudit.ledger.exports import chosen_sheet
from finaudit.ledger.lines.answers import lines_at
from finaudit.ledger.listing import Filters, FlaggedEntries, marks_of, tested
from finaudit.ledger.models import Attachment, Ledger, Mark, Verdict
from finaudit.ledger.services.recording import lock_ledger, record_work
from finaudit.spreadsheets import csv_chunks

MOST_AT_ONCE = 20_000
TESTED_AGAIN = "The ledger was tested again meanwhile, so its findings have new ranks. Select them again."


@transaction.atomic
def mark_entries(*, user: User, ledger: Ledger, seen: Mapping[int, int], verdict: Verdict, note: str) -> None:
    """`seen` gives each entry's first row with the version of its mark that the user saw: 0 for none."""
    ledger = lock_ledger(user, ledger)
    _check_entries(ledger, seen)
    note = checked(Mark, "note", note, required=True)
    marks = marks_of(ledger, seen)
    before = {f"row {row}": f"{mark.verdict}: {mark.note}" for row, mark in marks.items()}
    now = timezone.now()
    for row, version in seen.items():
        mark = marks.get(row) or Mark(ledger=ledger, entry_row=row, version=0)
        mark.version = next_version(mark.version, version, f"the mark of the entry in row {row}")
        mark.verdict, mark.note, mark.author = verdict, note, user
        mark.marked_at = now
        marks[row] = mark
    changed = ["verdict", "note", "author", "marked_at", "version"]
    Mark.objects.bulk_update([mark for mark in marks.values() if mark.pk], changed, 200)
    Mark.objects.bulk_create([mark for mark in marks.values() if not mark.pk], 1_000)
    summary = f"Marked {_named(seen)} of {ledger} as {verdict}"
    record_work(
        user,
        ledger,
        "ledger.marked",
        summary,
        before,
        {"rows": sorted(seen), "verdict": verdict, "note": note},
    )


@transaction.atomic
def mark_findings(
    *, user: User, ledger: Ledger, filters: Filters, seen: Mapping[int, int], verdict: Verdict, note: str
) -> tuple[int, int]:
    """Mark the entries that the filters list under these findings. Returns how many, and how many were left.

    `seen` gives each finding's rank, in `ledger`'s run, with the `Finding.version` that the user saw.
    An entry keeps a mark that it does not share with all the others of its finding.
    """
    if lock_ledger(user, ledger).run_id != ledger.run_id:
        raise Conflict(TESTED_AGAIN)
    members = FlaggedEntries(ledger, filters).entries_of(seen)
    versions: dict[int, int] = {}
    marks = marks_of(ledger, (row for rows in members.values() for row in rows))
    for finding, version in seen.items():
        own = {row: marks.get(row) for row in members[finding]}
        if not own or sum(mark.version for mark in own.values() if mark) != version:
            raise Conflict(f"Finding {finding} was marked meanwhile. Look at its marks, and select it again.")
        alike = len({mark and (mark.verdict, mark.note) for mark in own.values()}) == 1
        versions |= {row: mark.version if mark else 0 for row, mark in own.items() if alike or not mark}
    if seen and not versions:
        raise UserError("These entries have marks of their own. Open the finding to change them.")
    mark_entries(user=user, ledger=ledger, seen=versions, verdict=verdict, note=note)
    return len(versions), sum(map(len, members.values())) - len(versions)


@transaction.atomic
def attach_entries(*, user: User, ledger: Ledger, entry_rows: Collection[int], case: Case) -> Evidence:
    """The case gets the entries as they stand now, with their reasons and marks, as an evidence file."""
    ledger = lock_ledger(user, ledger)
    _check_entries(ledger, entry_rows)
    if (case.engagement_id, case.entity_id) != (ledger.engagement_id, ledger.entity_id):
        raise UserError(f"Entries can only be attached to a case on {ledger.entity} in {ledger.engagement}.")
    evidence = attach_evidence(
        user=user,
        case=case,
        name=f"ledger-{ledger.pk}-row-{min(entry_rows)}.csv",
        content=b"".join(csv_chunks(chosen_sheet(ledger, entry_rows))),
        description=f"From the ledger {ledger.name[:100]}: {_named(entry_rows)}",
    )
    attachments = [Attachment(ledger=ledger, entry_row=row, evidence=evidence) for row in entry_rows]
    Attachment.objects.bulk_create(attachments)
    return evidence


def _check_entries(ledger: Ledger, rows: Collection[int]) -> None:
    if not 1 <= len(rows) <= MOST_AT_ONCE:
        raise UserError(f"Select from 1 to {MOST_AT_ONCE:,} entries.")
    lines = lines_at(tested(ledger), (row for row in rows if 0 < row < 2**31))
    if unknown := set(rows) - {line.entry_row for line in lines}:
        raise UserError(f"No entry of {ledger} begins in row {min(unknown)}.")


def _named(rows: Collection[int]) -> str:
    return f"the entry in row {min(rows)}" if len(rows) == 1 else f"{len(rows)} entries"
