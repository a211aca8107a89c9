from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers as s

from finaudit.api.mappings import mapping_for, reading_fields
from finaudit.api.operations import Call, listing, operation
from finaudit.api.shapes import Document, Records, choice, gives, takes, whole
from finaudit.api.v1.jobs import Started
from finaudit.jobs.models import Job
from finaudit.portfolios.imports import undoing, uploads
from finaudit.portfolios.models import Import, Portfolio
from finaudit.readers.names import fold
from finaudit.readers.observations.mapping import ColumnMapping, Layout, Role

MOST_ROWS = 100_000

_FIELDS = "id portfolio author name size sha256 state summary error job_id version created_at updated_at"
Listed = gives("ListedImport", Import, _FIELDS)
Shown = gives(
    "Import",
    Import,
    _FIELDS,
    mapping=Document(source="options", help_text="Each column's role, and any `questions` to settle."),
    sheets=s.ListField(child=s.CharField()),
    report=Document(help_text="The `changes`, what the `reading` set aside, or `errors` by row."),
)
Batch = takes("Batch", rows=Records(MOST_ROWS), **reading_fields())
Upload = takes("Upload", file=s.FileField())
Confirmation = takes(
    "Confirmation",
    review=s.BooleanField(required=False, help_text="Stop to show what would change in stored data."),
    sheet=s.CharField(required=False),
    layout=choice(Layout),
    entity=s.CharField(required=False, help_text="The key, for a file about one entity."),
    **reading_fields(),
)
Acceptance = takes(
    "Acceptance", clear_blanks=s.BooleanField(default=False, help_text="A blank cell clears a stored value.")
)


@operation("POST portfolios/{portfolio}/observations/", Started, Batch, status=202)
def upsert_observations(call: Call, portfolio: Portfolio) -> Job:
    """Add or change observations by your own keys and periods, whole or not at all.

    The rows are checked at once, and 422 lists each fault by row and field. An absent or null value leaves
    the stored one. Amounts that seem to be in another unit than the stored ones leave the import in the state
    `review`, until it is accepted.
    """
    from finaudit.portfolios.imports.column_matching import fit
    from finaudit.readers.observations.reading import read
    from finaudit.readers.table import Table

    table, usual = Table.from_records(call.data.pop("rows")), portfolio.schema.key_name
    # A guessed key is good enough for a preview that a person reads, but no one reads this.
    if usual and "key" not in call.data and fold(usual) not in map(fold, table.names):
        raise s.ValidationError({"key": [f"The rows have no “{usual}”. Name the field that holds the key."]})
    mapping = mapping_for(portfolio, table, {"decimal": "."} | call.data, Layout.OBSERVATIONS)
    if not mapping.having(Role.KEY):
        raise s.ValidationError({"key": ["Name the field that tells the entities apart."]})
    _refuse_questions(mapping)
    fit(portfolio.schema, read(table, mapping, strict=True, checks=False))
    upload = uploads.upload_records(user=call.user, portfolio=portfolio, records=table, mapping=mapping)
    return uploads.confirm_import(user=call.user, upload=upload, review=False)


@listing(
    "portfolios/{portfolio}/imports/",
    Listed,
    "updated_at",
    state=choice(Import.State),
    job_id=whole(required=False),
)
def list_imports(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    return call.visible("import").filter(**call.query).defer("options", "report")


@operation("POST portfolios/{portfolio}/imports/", Shown, Upload, status=201)
def upload_file(call: Call, portfolio: Portfolio) -> Import:
    """Keep a file as a draft, with a proposed role for each column. Nothing changes until it is confirmed."""
    return uploads.upload_file(user=call.user, portfolio=portfolio, **call.data)


@operation("GET imports/{import}/", Shown)
def get_import(call: Call, upload: Import) -> Import:
    return upload


@operation("DELETE imports/{import}/")
def discard_import(call: Call, upload: Import) -> None:
    """Forget an import that has changed nothing."""
    uploads.discard_import(user=call.user, upload=upload)


@operation("POST imports/{import}/confirm/", Started, Confirmation, status=202)
def confirm_import(call: Call, upload: Import) -> Job:
    """Import the draft as proposed, or as the body corrects that."""
    review, mapping = call.data.pop("review", False), ColumnMapping.from_json(upload.options)
    if call.data:
        sheet, layout = call.data.pop("sheet", mapping.sheet), call.data.pop("layout", None)
        table = uploads.table_of(upload, sheet=sheet, preview=True)
        mapping = mapping_for(upload.portfolio, table, call.data, layout and Layout(layout))
    _refuse_questions(mapping)
    return uploads.confirm_import(user=call.user, upload=upload, mapping=mapping, review=review)


@operation("POST imports/{import}/accept/", Started, Acceptance, status=202)
def accept_import(call: Call, upload: Import) -> Job:
    """Apply an import that is in the state `review`."""
    return uploads.accept_changes(user=call.user, upload=upload, **call.data)


@operation("POST imports/{import}/undo/", Started, status=202)
def undo_import(call: Call, upload: Import) -> Job:
    """Undo the latest applied import, as a new version."""
    return undoing.request_undo(user=call.user, upload=upload)


def _refuse_questions(mapping: ColumnMapping) -> None:
    if mapping.questions:
        raise s.ValidationError({question.setting: [question.text] for question in mapping.questions})
