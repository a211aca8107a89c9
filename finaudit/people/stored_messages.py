"""Messages as stored files, and as the mail of a snapshot."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import Q

from finaudit.errors import UserError
from finaudit.people.models import MessageImport
from finaudit.portfolios.data.tables import FrozenTable
from finaudit.portfolios.models import Import, Portfolio, Snapshot
from finaudit.storage import keep
from scoring.dataset import Dataset
from scoring.people.mail import address_book, with_mail
from scoring.people.messages import Messages
from scoring.storage import archive


def store(batch: MessageImport, messages: Messages) -> None:
    """Write the file, and name it on the import without saving that."""
    content = _packed(messages)
    default_storage.delete(batch.file_name)
    batch.file.name = default_storage.save(batch.file_name, ContentFile(content))
    batch.file_sha256 = hashlib.sha256(content).hexdigest()


def _packed(messages: Messages) -> bytes:
    return archive.dump(vars(messages) | {"addresses": messages.addresses.tolist()})


def _read(batch: MessageImport) -> Messages:
    with batch.file.open() as file:
        content = file.read()
    if hashlib.sha256(content).hexdigest() != batch.file_sha256:
        raise UserError(f"The stored messages of {batch} no longer match their SHA-256.")
    arrays = archive.load(content)
    return Messages(**arrays | {"addresses": np.array(arrays["addresses"], object)})


def load(portfolio: Portfolio, version: int, without: Import | None = None) -> Messages | None:
    applied = portfolio.message_imports.exclude(file="").filter(
        Q(undone_in=None) | Q(undone_in__gt=version), source__version__lte=version
    )
    parts = [_read(batch) for batch in applied.exclude(source=without).order_by("source__version", "pk")]
    return Messages.gather(parts) if len(parts) > 1 else next(iter(parts), None)


def held_alone(upload: Import) -> int:
    """How many of the messages in force only this import holds."""
    portfolio = upload.portfolio
    now, left = (len(load(portfolio, portfolio.version, without) or ()) for without in (None, upload))
    return now - left


def forget_addresses(portfolio: Portfolio, addresses: Collection[str]) -> Iterator[str]:
    """Store each import's messages anew without the mail from and to these. Yields the files so replaced."""
    for batch in portfolio.message_imports.exclude(file="") if addresses else ():
        held = _read(batch)
        if (going := np.array([address in addresses for address in held.addresses], bool)).any():
            staying = ~going[held.recipients]
            parts = {name: getattr(held, name)[staying] for name in ("delivered", "recipients", "copies")}
            received = np.bincount(parts["delivered"], minlength=len(held)) > 0
            only_to_them = (np.bincount(held.delivered, minlength=len(held)) > 0) & ~received
            left = replace(held, **parts).where(~going[held.senders] & ~only_to_them)
            content = _packed(Messages.gather([left]))
            yield str(batch.file.name)
            batch.file.name = keep(f"messages/{portfolio.pk}", "messages.zip", content)
            batch.file_sha256 = hashlib.sha256(content).hexdigest()
            batch.save(update_fields=["file", "file_sha256"])


def gain(portfolio: Portfolio, messages: Messages) -> tuple[int, bool]:
    """How many of these are new, and whether they change anything, as a further recipient would."""
    if (before := load(portfolio, portfolio.version)) is None:
        return len(messages), True
    after = Messages.gather([before, messages])
    same = all(
        np.array_equal(values, getattr(after, name), equal_nan=name == "times")
        for name, values in vars(before).items()
    )
    return len(after) - len(before), not same


def dataset_with_mail(snapshot: Snapshot, frozen: FrozenTable) -> Dataset:
    """Without mail once the messages are purged."""
    portfolio, version, dataset = snapshot.portfolio, snapshot.version, frozen.dataset
    if not len(dataset) or (messages := load(portfolio, version)) is None:
        return dataset
    assigned = portfolio.address_assignments.filter(
        Q(removed_in=None) | Q(removed_in__gt=version), added_in__lte=version
    )
    book = address_book(dataset.keys, frozen.emails) | dict(assigned.values_list("address", "entity__key"))
    return with_mail(dataset, messages, book, portfolio.schema_at(version).outcome_name)
