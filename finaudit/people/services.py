"""What users ask for: import messages, say whose an address is, purge."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction

from finaudit.accounts.models import User
from finaudit.errors import Conflict, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.people.models import MessageImport, Profile
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.versions import Draft, writing
from finaudit.portfolios.models import Entity, EntityKind, Portfolio, Role
from finaudit.storage import RecordsFile, stored
from finaudit.trail.services import record

IMPORT, PURGE, DIRECTORY = "people.import", "people.purge", "people.directory"
UPLOADS = "mailboxes"
ONE_MESSAGE = (".eml", ".emlx", ".msg")


def import_messages(
    *, user: User, portfolio: Portfolio, file: File, zone: str = "", date_order: str = ""
) -> MessageImport:
    """Queue a file. It is deleted when the job ends, however it ends.

    `zone` is where the people work, by default the installation's. `date_order` is "dmy" or "mdy".
    """
    from finaudit.readers.messages.times import time_zone

    require_role(user, portfolio, Role.AUDITOR)
    if portfolio.entity_kind != EntityKind.PERSON:
        raise Conflict("Only a portfolio of people takes messages. A manager sets that under Settings.")
    zone = time_zone(zone or settings.TIME_ZONE).key
    with stored(file, UPLOADS) as kept, transaction.atomic():
        _check_idle(portfolio, PURGE, "This portfolio's messages are being purged. Try again afterwards.")
        batch = portfolio.message_imports.create(
            author=user,
            name=_without_subject(kept.name),
            upload=kept.key,
            sha256=kept.sha256,
            zone=zone,
            date_order=date_order,
        )
        arguments, label = {"import_id": batch.pk}, f"Import of {batch.name}"
        batch.job_id = enqueue(IMPORT, user=user, portfolio=portfolio, arguments=arguments, label=label).pk
        batch.save(update_fields=["job_id"])
    return batch


def import_message_records(
    *, user: User, portfolio: Portfolio, records: Sequence[Mapping[str, Any]], zone: str = ""
) -> MessageImport:
    """As `import_messages`, for the JSON of `finaudit.readers.messages.reading.read_message_records`."""
    return import_messages(user=user, portfolio=portfolio, file=RecordsFile(records, "API batch"), zone=zone)


def _without_subject(name: str) -> str:
    """Mail programs name a saved message after its subject, and the name is kept and enters the trail."""
    suffix = next((each for each in Path(name).suffixes if each.lower() in ONE_MESSAGE), None)
    return f"message{suffix}" if suffix else name


@transaction.atomic
def undo_message_import(*, user: User, batch: MessageImport) -> None:
    """A new version without its messages, as after the wrong file or time zone. Only a purge deletes them."""
    portfolio = batch.portfolio
    require_role(user, portfolio, Role.AUDITOR)
    with writing(portfolio) as draft:
        applied = portfolio.message_imports.filter(pk=batch.pk, state=MessageImport.State.APPLIED)
        if not applied.update(state=MessageImport.State.UNDONE, undone_in=draft.number):
            raise Conflict("That import is no longer applied.")
        summary = f"Undid the import of messages from {batch.name}"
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
    profiles = Profile.objects.filter(directory__portfolio=portfolio, directory__is_current=True)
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
    _check_idle(portfolio, IMPORT, "Messages are being imported. Cancel that, or let it finish, first.")
    if not portfolio.schema.messages:
        raise Conflict("This portfolio has no messages to purge.")
    return enqueue(PURGE, user=user, portfolio=portfolio)


def request_directory(portfolio: Portfolio) -> Job:
    return enqueue(DIRECTORY, portfolio=portfolio)


def _check_idle(portfolio: Portfolio, kind: str, refusal: str) -> None:
    Portfolio.objects.lock(portfolio.pk)
    portfolio.refresh_from_db()
    if Job.objects.active().filter(portfolio=portfolio, kind=kind).exists():
        raise Conflict(refusal)
