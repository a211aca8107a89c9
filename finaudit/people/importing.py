"""The job that reads an uploaded mailbox, keeps its metadata and deletes it."""

import json
from dataclasses import asdict

import numpy as np
from django.core.files.storage import default_storage

from finaudit.errors import UserError
from finaudit.jobs.attempt import Attempt
from finaudit.people import stored_messages
from finaudit.people.models import MessageImport
from finaudit.people.services import publish_mail
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.versions import writing
from finaudit.portfolios.models import Role
from finaudit.readers.messages.reading import MessageFile, read_message_records, read_messages
from finaudit.readers.questions import Unsettled
from finaudit.storage import RECORDS, local_copy
from finaudit.trail.services import record
from scoring.errors import DataError
from scoring.people.messages import Messages
from scoring.progress import part_of

State = MessageImport.State


def apply_import(attempt: Attempt, batch: MessageImport) -> None:
    portfolio = batch.portfolio
    require_role(batch.author, portfolio, Role.AUDITOR)
    attempt.progress(0, "Reading the file")
    found = _read(attempt, batch)
    attempt.progress(0.8, "Comparing with the stored messages")
    with writing(portfolio, owner=batch.writer) as draft:
        before = stored_messages.load(portfolio, portfolio.version)
        after = found.messages if before is None else Messages.gather([before, found.messages])
        changed = before is None or not _same(before, after)
        if changed:
            stored_messages.store(batch, found.messages)
        batch.state = State.APPLIED if changed else State.UNCHANGED
        batch.added, batch.report = len(after) - len(before or ()), list(map(asdict, found.counts.lines()))
        with attempt.publish(url=batch.get_absolute_url(), result={"message_import_id": batch.pk}):
            summary = f"Imported {batch.added:,} new messages from {batch.name}"
            if changed:
                batch.version = publish_mail(draft, batch.author, summary, batch.file_sha256)
            upload, batch.upload.name = str(batch.upload.name), ""
            batch.save()
            record(
                user=batch.author,
                action="messages.imported",
                summary=summary,
                portfolio=portfolio,
                subject=batch,
                after={"sha256": batch.sha256, "read": len(found.messages), "new": batch.added},
            )
            # Before the commit: a crash may then cost the import, but cannot leave the mailbox behind.
            default_storage.delete(upload)


def _read(attempt: Attempt, batch: MessageImport) -> MessageFile:
    try:
        with local_copy(str(batch.upload.name)) as path:
            if str(batch.upload.name).endswith(RECORDS):
                return read_message_records(json.loads(path.read_bytes()), zone=batch.zone)
            return read_messages(
                path,
                name=batch.name,
                zone=batch.zone,
                date_order=batch.date_order or None,
                progress=part_of(attempt.progress, 0, 0.8),
            )
    except Unsettled as question:
        raise UserError(f"{question} Choose the order of dates, and upload the file again.") from None
    except (DataError, MemoryError):
        raise
    except Exception as fault:
        # The fault is logged, and a library's own words may quote what it was reading.
        raise RuntimeError(type(fault).__name__).with_traceback(fault.__traceback__) from None


def _same(one: Messages, other: Messages) -> bool:
    return all(
        np.array_equal(values, getattr(other, name), equal_nan=name == "times")
        for name, values in vars(one).items()
    )
