from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers as s

from finaudit.api.importing import previewed, settle
from finaudit.api.mappings import reading_fields
from finaudit.api.operations import Call, listing, operation
from finaudit.api.shapes import Asked, OpenObject, Records, choice, gives, takes, whole
from finaudit.api.v1.jobs import Started
from finaudit.jobs.models import Job
from finaudit.portfolios.figures.chosen_mapping import mapping_for
from finaudit.portfolios.figures.importing import upload_rows
from finaudit.portfolios.imports import undoing, uploads
from finaudit.portfolios.imports.kinds import kind_of
from finaudit.portfolios.models import Import, Portfolio
from finaudit.readers.names import fold
from finaudit.readers.observations.mapping import ColumnRole, Layout
from finaudit.readers.questions import Unsettled

MOST_ROWS = 100_000

_FIELDS = "id kind portfolio author name size sha256 state summary error job_id version created_at updated_at"
Listed = gives("ListedImport", Import, _FIELDS)
Shown = gives(
    "Import",
    Import,
    _FIELDS,
    mapping=OpenObject(help_text="How the file is read, such as each column's role."),
    questions=Asked(many=True, help_text="What `answers` must settle before it can be confirmed."),
    sheets=s.ListField(child=s.CharField()),
    report=OpenObject(help_text="The `changes`, the `reading` with its proof, or `errors` by row."),
)
Batch = takes("Batch", rows=Records(MOST_ROWS), **reading_fields())
Upload = takes(
    "Upload",
    file=s.FileField(),
    entity=s.CharField(
        required=False, max_length=200, help_text="The key of a report without tags, such as a PDF."
    ),
    period=s.CharField(required=False, max_length=40, help_text="That report's year, or its last day."),
)
Confirmation = takes(
    "Confirmation",
    review=s.BooleanField(required=False, help_text="Stop to show what would change in stored data."),
    sheet=s.CharField(required=False),
    layout=choice(Layout),
    entity=s.CharField(required=False, help_text="The key, for a file about one entity."),
    **reading_fields(),
)
Undoing = gives("PlannedUndo", possible=s.BooleanField(), losses=s.ListField(child=s.CharField()))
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
    answers = call.data.pop("answers", {})
    mapping = mapping_for(portfolio, table, {"decimal": "."} | call.data, Layout.OBSERVATIONS, answers)
    if not mapping.having(ColumnRole.KEY):
        raise s.ValidationError({"key": ["Name the field that tells the entities apart."]})
    if mapping.questions:
        raise Unsettled(mapping.questions[0])
    fit(portfolio.schema, read(table, mapping, strict=True, checks=False))
    upload = upload_rows(user=call.user, portfolio=portfolio, table=table, mapping=mapping)
    return uploads.confirm_import(user=call.user, upload=upload, reviewed=None)


@listing(
    "portfolios/{portfolio}/imports/",
    Listed,
    "updated_at",
    state=choice(Import.State),
    kind=s.CharField(required=False),
    job_id=whole(required=False),
)
def list_imports(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    imports: Any = call.visible("import")
    return imports.filter(**call.query).light()


@operation("POST portfolios/{portfolio}/imports/", Shown, Upload, status=201)
def upload_file(call: Call, portfolio: Portfolio) -> Import:
    """Keep a file as a draft, with a proposed role for each column. Nothing changes until it is confirmed."""
    about = {"entity_key": call.data.pop("entity", ""), "period": call.data.pop("period", "")}
    named: dict[str, Any] = {"kind": "report", "about": about} if any(about.values()) else {}
    return previewed(
        call.user, uploads.upload_file(user=call.user, portfolio=portfolio, **call.data, **named)
    )


@operation("GET imports/{import}/", Shown)
def get_import(call: Call, upload: Import) -> Import:
    return upload


@operation("DELETE imports/{import}/")
def discard_import(call: Call, upload: Import) -> None:
    """Forget an import that has changed nothing."""
    uploads.discard_import(user=call.user, upload=upload)


@operation("POST imports/{import}/confirm/", Started, Confirmation, status=202, waits=True)
def confirm_import(call: Call, upload: Import) -> Job:
    """Import the draft as proposed, or as the body corrects that."""
    review = call.data.pop("review", False)
    if upload.kind != "figures" and (others := call.data.keys() - {"answers"}):
        raise s.ValidationError({name: ["Only a file of figures takes this."] for name in others})
    settle(call.user, upload, choices=call.data)
    return uploads.confirm_import(user=call.user, upload=upload, reviewed=0 if review else None)


@operation("POST imports/{import}/accept/", Started, Acceptance, status=202)
def accept_import(call: Call, upload: Import) -> Job:
    """Apply an import that is in the state `review`."""
    return uploads.accept_changes(user=call.user, upload=upload, **call.data)


@operation("GET imports/{import}/undo/", Undoing)
def plan_undo(call: Call, upload: Import) -> dict[str, Any]:
    """What an undo would take away, manual corrections included."""
    kind = kind_of(upload)
    possible = kind.can_undo(upload)
    return {"possible": possible, "losses": kind.lost_by_undo(upload) if possible else []}


@operation("POST imports/{import}/undo/", Started, status=202)
def undo_import(call: Call, upload: Import) -> Job:
    """Undo an import of figures on which no later one may rest, as a new version."""
    return undoing.request_undo(user=call.user, upload=upload)
