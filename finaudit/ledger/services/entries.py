"""What auditors make of entries: marking them, and attaching them to a case."""

from collections.abc import Collection, Mapping

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.cases.models import Case, Evidence
from finaudit.cases.services.changes import checked, next_version
from finaudit.cases.services.evidence import attach_evidence
from finaudit.errors import UserError
from finaudit.ledger.exports import chosen_sheet
from finaudit.ledger.listing import tested
from finaudit.ledger.models import Attachment, Ledger, Mark, Verdict
from finaudit.ledger.services.recording import lock_ledger, record_work
from finaudit.spreadsheets import csv_chunks

MOST_AT_ONCE = 500


@transaction.atomic
def mark_entries(*, user: User, ledger: Ledger, seen: Mapping[int, int], verdict: Verdict, note: str) -> None:
    """`seen` gives each entry's first row with the version of its mark that the user saw: 0 for none."""
    ledger = lock_ledger(user, ledger)
    _check_entries(ledger, seen)
    note = checked(Mark, "note", note, required=True)
    marks = {mark.entry_row: mark for mark in ledger.marks.filter(entry_row__in=seen)}
    before = {f"row {row}": f"{mark.verdict}: {mark.note}" for row, mark in marks.items()}
    for row, version in seen.items():
        mark = marks.get(row) or Mark(ledger=ledger, entry_row=row, version=0)
        mark.version = next_version(mark.version, version, f"the mark of the entry in row {row}")
        mark.verdict, mark.note, mark.author = verdict, note, user
        mark.save()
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
        raise UserError(f"Select from 1 to {MOST_AT_ONCE} entries.")
    lines = tested(ledger).lines.filter(row__in=[row for row in rows if 0 < row < 2**31])
    if unknown := set(rows) - set(lines.values_list("entry_row", flat=True)):
        raise UserError(f"No entry of {ledger} begins in row {min(unknown)}.")


def _named(rows: Collection[int]) -> str:
    return f"the entry in row {min(rows)}" if len(rows) == 1 else f"{len(rows)} entries"
