"""What users ask for: import messages, say whose an address is, purge."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.errors import Conflict, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.people.models import MessageImport, PayAndMail
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.versions import Draft, writing
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.models import Entity, Import, Portfolio, Role
from finaudit.trail.services import record

MAIL, PURGE, DIRECTORY = "mail", "people.purge", "people.directory"
COUNTING = (Import.State.APPLIED, Import.State.UNCHANGED)


def import_messages(*, user: User, portfolio: Portfolio, file: File, **options: Any) -> Import:
    """Import a file, or a `storage.RecordsFile`, with no preview. `options` are of `MessageMapping`."""
    return uploads.upload_file(
        user=user, portfolio=portfolio, kind=MAIL, file=file, options=options, confirm=True
    )


@transaction.atomic
def undo_message_import(*, user: User, upload: Import) -> None:
    """A new version without its messages, as after the wrong file or time zone. Only a purge deletes them."""
    portfolio = upload.portfolio
    require_role(user, portfolio, Role.AUDITOR)
    with writing(portfolio) as draft:
        applied = portfolio.imports.filter(pk=upload.pk, kind=MAIL, state__in=COUNTING, version__isnull=False)
        if not applied.update(state=Import.State.UNDONE, updated_at=timezone.now()):
            raise Conflict("That import is no longer applied.")
        batch = MessageImport.objects.get(source=upload)
        batch.undone_in = draft.number
        batch.save(update_fields=["undone_in"])
        summary = f"Undid the import of messages from {upload.name}"
        publish_mail(draft, user, summary, f"undo {batch.file_sha256}")
        record(user=user, action="messages.undone", summary=summary, portfolio=portfolio, subject=batch)


@transaction.atomic
def assign_addresses(*, user: User, portfolio: Portfolio, owners: Mapping[str, Entity | None]) -> None:
    """Give each address to a person. None withdraws an earlier assignment."""
    from finaudit.readers.messages.addresses import addresses_in

    require_role(user, portfolio, Role.AUDITOR)
    with writing(portfolio) as draft:
        if not portfolio.schema.messages:
            raise Conflict("This portfolio has no messages. Import some first.")
        gained, lost = [], []
        for written, entity in owners.items():
            if len(found := addresses_in(written)) != 1:
                raise UserError("Give one email address, such as ann.lee@example.com.")
            if entity and entity.portfolio_id != portfolio.pk:
                raise UserError("That person is not in this portfolio.")
            current = portfolio.address_assignments.filter(address=found[0], removed_in=None)
            if (earlier := current.first()) and earlier.entity != entity:
                current.update(removed_in=draft.number)
                lost.append(earlier.entity.key)
            if entity and not current.exists():
                portfolio.address_assignments.create(address=found[0], entity=entity, added_in=draft.number)
                gained.append(entity.key)
        if gained or lost:
            # The addresses stay out of the trail, which no purge can reach.
            summary = "Changed whose email addresses are whose"
            publish_mail(draft, user, summary, repr(sorted((a, e and e.key) for a, e in owners.items())))
            after = {"assigned_to": ", ".join(gained), "withdrawn_from": ", ".join(lost)}
            record(user=user, action="addresses.assigned", summary=summary, portfolio=portfolio, after=after)


def owner_of(portfolio: Portfolio, address: str) -> Entity | None:
    """Whose mail an address counts as now, by an assignment or by the imported table."""
    from finaudit.readers.messages.addresses import addresses_in

    if len(found := addresses_in(address)) != 1:
        return None
    if assigned := portfolio.address_assignments.filter(address=found[0], removed_in=None).first():
        return assigned.entity
    profiles = PayAndMail.objects.filter(directory__portfolio=portfolio, directory__is_current=True)
    return next(
        (each.entity for each in profiles.only("addresses", "entity") if found[0] in each.addresses), None
    )


def publish_mail(draft: Draft, user: User, summary: str, change: str) -> int:
    """Publish a version whose digest of the messages, and so whose snapshot, covers this change."""
    schema = draft.portfolio.schema
    digest = hashlib.sha256((schema.messages + change).encode()).hexdigest()
    return draft.publish(user=user, schema=replace(schema, messages=digest), summary=summary)


@transaction.atomic
def request_purge(*, user: User, portfolio: Portfolio) -> Job:
    require_role(user, portfolio, Role.MANAGER)
    _lock(portfolio)
    if portfolio.imports.filter(kind=MAIL, state=Import.State.RUNNING).exists():
        raise Conflict("Messages are being imported. Cancel that, or let it finish, first.")
    if not portfolio.schema.messages:
        raise Conflict("This portfolio has no messages to purge.")
    return enqueue(PURGE, user=user, portfolio=portfolio)


def request_directory(portfolio: Portfolio) -> Job:
    return enqueue(DIRECTORY, portfolio=portfolio)


def refuse_during_purge(portfolio: Portfolio) -> None:
    _lock(portfolio)
    if Job.objects.active().filter(portfolio=portfolio, kind=PURGE).exists():
        raise Conflict("This portfolio's messages are being purged. Try again afterwards.")


def _lock(portfolio: Portfolio) -> None:
    Portfolio.objects.lock(portfolio.pk)
    portfolio.refresh_from_db()
