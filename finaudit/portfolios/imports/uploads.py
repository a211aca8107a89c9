"""From an uploaded file to a confirmed import: store it, propose how to read it, queue it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from finaudit.accounts.models import User
from finaudit.errors import Conflict, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.portfolios.access import require_role
from finaudit.portfolios.imports.remembered_mapping import propose_for
from finaudit.portfolios.models import EntityKind, Import, Portfolio, Role
from finaudit.readers.observations.mapping import INPUT_ROLES, ColumnMapping, Layout
from finaudit.readers.observations.mapping import Role as ColumnRole
from finaudit.readers.questions import Unsettled
from finaudit.storage import PackedFile, local_copy, stored, stored_table

if TYPE_CHECKING:
    from finaudit.readers.table import Table

State = Import.State
OPEN = (State.DRAFT, State.REVIEW, State.FAILED)
_HOLDS_EMAIL = "This file holds email. Import it in a portfolio of people, under Network, Messages."


def upload_file(*, user: User, portfolio: Portfolio, file: File) -> Import:
    """Keep a file as a draft with a proposed mapping. A file that cannot be read is not kept."""
    return _upload(user, portfolio, file)


def upload_records(
    *,
    user: User,
    portfolio: Portfolio,
    records: "Sequence[Mapping[str, Any]] | Table",
    mapping: ColumnMapping | None = None,
    name: str = "API batch",
) -> Import:
    """As `upload_file`, for rows posted as JSON. A cell that cannot be read then stops the import."""
    from finaudit.readers.formats.posted_rows import pack
    from finaudit.readers.table import Table

    table = records if isinstance(records, Table) else Table.from_records(records)
    return _upload(user, portfolio, PackedFile(pack(table), name), mapping)


def _upload(user: User, portfolio: Portfolio, file: File, mapping: ColumnMapping | None = None) -> Import:
    require_role(user, portfolio, Role.AUDITOR)
    with stored(file, f"imports/{portfolio.pk}") as kept:
        upload = Import(
            portfolio=portfolio,
            author=user,
            name=kept.name,
            file=kept.key,
            size=file.size,
            sha256=kept.sha256,
        )
        of_people = portfolio.entity_kind == EntityKind.PERSON
        if mapping is None or of_people:
            _refuse_mailbox(upload)
            table = table_of(upload, preview=True)
            _refuse_mail(table, of_people)
            mapping, upload.sheets = mapping or propose_for(portfolio, table), list(table.sheets)
        upload.options = mapping.to_json()
        upload.save()
    return upload


def _refuse_mailbox(upload: Import) -> None:
    """Before it is read as a table, since that would quote the subjects which name an archive's files."""
    from finaudit.readers.messages.mailboxes import holds_mailbox

    with local_copy(str(upload.file.name)) as path:
        if holds_mailbox(path, upload.name):
            raise UserError(_HOLDS_EMAIL)


def _refuse_mail(table: "Table", of_people: bool) -> None:
    """This import keeps its file. Elsewhere than among people, rows between addresses may be payments."""
    from finaudit.readers.messages.columns import has_content, is_mail_export

    if (of_people or has_content(table)) and is_mail_export(table):
        raise UserError(_HOLDS_EMAIL)


def table_of(upload: Import, *, sheet: str | None = None, preview: bool = False) -> "Table":
    if not upload.file.name:
        raise UserError("This import's file is no longer kept. Upload it again.")
    return stored_table(upload.file.name, upload.name, sheet=sheet, preview=preview)


def propose_again(*, user: User, upload: Import, sheet: str | None, layout: Layout | None) -> None:
    """Start a draft's mapping afresh, for another sheet or layout."""
    require_role(user, upload.portfolio, Role.AUDITOR)
    table = table_of(upload, sheet=sheet or upload.options["sheet"], preview=True)
    _keep_mapping(user, upload, propose_for(upload.portfolio, table, layout))


def set_mapping(*, user: User, upload: Import, mapping: ColumnMapping) -> ColumnMapping:
    """Check and keep the user's corrections. Returns them with the questions that are still open."""
    from finaudit.readers.observations.proposal import review

    require_role(user, upload.portfolio, Role.AUDITOR)
    mapping = review(table_of(upload, sheet=mapping.sheet, preview=True), mapping)
    _keep_mapping(user, upload, mapping)
    return mapping


def reopen(*, user: User, upload: Import) -> None:
    """From the review back to the preview."""
    _keep_mapping(user, upload, ColumnMapping.from_json(upload.options))


@transaction.atomic
def _keep_mapping(user: User, upload: Import, mapping: ColumnMapping) -> None:
    _lock(user, upload, *OPEN)
    upload.options, upload.state, upload.error, upload.report = mapping.to_json(), State.DRAFT, "", {}
    upload.save()


@transaction.atomic
def confirm_import(
    *, user: User, upload: Import, mapping: ColumnMapping | None = None, review: bool = True
) -> Job:
    """Queue the import. With `review`, it waits for `accept_changes` if the portfolio has data already."""
    _lock(user, upload, *OPEN)
    mapping = mapping or ColumnMapping.from_json(upload.options)
    if mapping.questions:
        raise Unsettled(mapping.questions[0])
    upload.options = mapping.to_json()
    return _queue(user, upload, reviewed=0 if review else None)


@transaction.atomic
def accept_changes(*, user: User, upload: Import, clear_blanks: bool = False) -> Job:
    """Apply what the review showed. If the data has moved on since, the changes are shown afresh."""
    _lock(user, upload, State.REVIEW)
    return _queue(user, upload, reviewed=upload.report["compared_with"], clear_blanks=clear_blanks)


def _queue(user: User, upload: Import, **arguments: Any) -> Job:
    job = enqueue(
        "portfolios.import",
        user=user,
        portfolio=upload.portfolio,
        arguments={"import_id": upload.pk, **arguments},
        label=f"Import of {upload.name}",
    )
    upload.state, upload.job_id, upload.author, upload.error = State.RUNNING, job.pk, user, ""
    upload.save()
    return job


@transaction.atomic
def discard_import(*, user: User, upload: Import) -> None:
    """Forget an import that changed nothing, and its file."""
    _lock(user, upload, *OPEN)
    forget_file(upload)
    upload.delete()


def forget_file(upload: Import) -> None:
    name, upload.file.name = upload.file.name, ""
    if name and not upload.portfolio.imports.filter(file=name).exclude(pk=upload.pk).exists():
        transaction.on_commit(partial(default_storage.delete, name))


def add_left_out_column(*, user: User, upload: Import, column: str) -> Import:
    """A draft that reads only one left-out column of an applied import, such as a person's age."""
    from finaudit.readers.values.numbers import scan

    require_role(user, upload.portfolio, Role.AUDITOR)
    if upload.state != State.APPLIED:
        raise Conflict("That import is no longer applied.")
    mapping = ColumnMapping.from_json(upload.options)
    table = table_of(upload, sheet=mapping.sheet, preview=True)
    words = column in table.names and scan(table[column]).stray.any()
    for other in mapping.having(
        *INPUT_ROLES, ColumnRole.NAME, ColumnRole.EMAIL, ColumnRole.OUTCOME, ColumnRole.LOSS
    ):
        mapping = mapping.change(other.name, role=ColumnRole.LEFT_OUT, reason="It is imported already.")
    role = ColumnRole.CATEGORY if words else ColumnRole.FIGURE
    mapping = replace(mapping.change(column, role=role, reason="You chose to include it."), industry=None)
    same = {name: getattr(upload, name) for name in ("portfolio", "name", "size", "sha256")}
    return Import.objects.create(author=user, file=upload.file.name, options=mapping.to_json(), **same)


def _lock(user: User, upload: Import, *states: Import.State) -> None:
    require_role(user, upload.portfolio, Role.AUDITOR)
    if not Import.objects.select_for_update(no_key=True).filter(pk=upload.pk, state__in=states).first():
        raise Conflict("This import has moved on meanwhile. Reload its page to see where it stands.")
    upload.refresh_from_db()
