from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from finaudit.api.operations import Call, listing, operation
from finaudit.api.shapes import AnswersField, IdField, Records, choice, gives, takes
from finaudit.api.v1.jobs import Started
from finaudit.jobs.models import Job
from finaudit.people import services
from finaudit.people.models import MessageImport, PayAndMail
from finaudit.portfolios.models import Entity, Import, Portfolio, Role
from finaudit.readers.observations.mapping import DATE_ORDERS
from finaudit.storage import RecordsFile

MOST_MESSAGES = 250_000
_ZONE = "Where the people work, such as Europe/London."

Shown = gives(
    "MessageImport",
    MessageImport,
    "id portfolio added report created_at",
    import_id=s.IntegerField(source="source_id"),
    author=s.IntegerField(source="source.author_id"),
    name=s.CharField(source="source.name"),
    sha256=s.CharField(source="source.sha256"),
    zone=s.CharField(source="source.options.zone"),
    state=s.ChoiceField(Import.State.choices, source="source.state"),
    error=s.CharField(source="source.error"),
    job_id=s.IntegerField(source="source.job_id", allow_null=True),
)
Pushed = takes(
    "Messages", rows=Records(MOST_MESSAGES, lists=True), zone=s.CharField(required=False, help_text=_ZONE)
)
Uploaded = takes(
    "MessageFile",
    file=s.FileField(),
    zone=s.CharField(required=False, help_text=_ZONE),
    date_order=choice(DATE_ORDERS),
    answers=AnswersField(),
)
Owners = takes(
    "AddressOwners",
    owners=s.DictField(child=IdField("entity", allow_null=True), help_text="By address. Null withdraws."),
)
Contacts = gives("Contacts", PayAndMail, "entity addresses mail months contacts")


@operation("POST portfolios/{portfolio}/messages/", Started, Pushed, status=202)
def push_messages(call: Call, portfolio: Portfolio) -> Job:
    """Email metadata for a portfolio of people: `from`, `to`, `cc`, `bcc`, `time` and `message_id`.

    No other field is kept, and a message that is sent twice counts once.
    """
    file = RecordsFile(call.data.pop("rows"), "API batch")
    batch = services.import_messages(user=call.user, portfolio=portfolio, file=file, **call.data)
    return call.visible("job").get(pk=batch.job_id)


@operation("POST portfolios/{portfolio}/messages/upload/", Started, Uploaded, status=202)
def upload_messages(call: Call, portfolio: Portfolio) -> Job:
    """The same from a table or a mailbox, which is deleted once it has been read."""
    batch = services.import_messages(user=call.user, portfolio=portfolio, **call.data)
    return call.visible("job").get(pk=batch.job_id)


@listing("portfolios/{portfolio}/messages/", Shown, "created_at", state=choice(Import.State))
def list_message_imports(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    """The batches, each with its report. Single messages cannot be read back."""
    return (
        call.visible("batch")
        .filter(**{f"source__{name}": each for name, each in call.query.items()})
        .select_related("source")
    )


@operation("POST message-imports/{batch}/undo/")
def undo_message_import(call: Call, batch: MessageImport) -> None:
    """Take a batch's messages out of the analysis. Only a purge deletes them."""
    services.undo_message_import(user=call.user, upload=batch.source)


@operation("DELETE portfolios/{portfolio}/messages/", Started, role=Role.MANAGER, status=202)
def purge_messages(call: Call, portfolio: Portfolio) -> Job:
    return services.request_purge(user=call.user, portfolio=portfolio)


@operation("POST portfolios/{portfolio}/addresses/", None, Owners)
def assign_addresses(call: Call, portfolio: Portfolio) -> None:
    services.assign_addresses(user=call.user, portfolio=portfolio, **call.data)


@operation("GET entities/{entity}/contacts/", Contacts)
def get_contacts(call: Call, entity: Entity) -> PayAndMail:
    return get_object_or_404(PayAndMail.objects.visible_to(call.user), entity=entity)
