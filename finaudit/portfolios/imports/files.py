"""An import's files: opening them in a worker, and letting go of them."""

import secrets
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from finaudit.errors import UserError
from finaudit.portfolios.imports.kinds import Choices, kind_of
from finaudit.portfolios.models import Import
from finaudit.readers.mapping import FieldMapping
from finaudit.readers.questions import Answers, Unsettled
from finaudit.storage import local_copy, stored_table

if TYPE_CHECKING:
    from finaudit.readers.table import Table

SCRATCH = "scratch"
GONE = "This import's file is no longer kept. Upload it again."
SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_LETTERS = 6, 40, 40
HOLDS_EMAIL = "holds email. Import it as Mail, in a portfolio of people."

Fields = TypeVar("Fields", bound=FieldMapping)


class NotKept(UserError):
    """A refusal after which the file is deleted at once."""


def table_of(upload: Import, sheet: str | None, answers: Answers, *, no_mail: bool = False) -> "Table":
    """Open the whole file, and note its sheets and columns for the preview.

    A mailbox is refused, since this file is kept; so is a table of messages with their subjects. With
    `no_mail`, so are any rows from one address to another, which elsewhere may be payments.
    """
    if not upload.file.name:
        raise UserError(GONE)
    table = _open(upload.file.name, upload.name, sheet, answers, no_mail)
    upload.sheets = list(table.sheets)
    upload.preview |= {"sheet": table.sheet, "names": table.names}
    return table


def _open(key: str, name: str, sheet: str | None, answers: Answers, no_mail: bool) -> "Table":
    from finaudit.readers.messages.columns import has_content, is_mail_export
    from finaudit.readers.messages.mailboxes import holds_mailbox

    # First, since the refusal of an archive would quote the subjects that name its files.
    with local_copy(key) as path:
        if holds_mailbox(path, name):
            raise NotKept(f"{name} {HOLDS_EMAIL}")

    def opened(answers: Answers) -> "Table":
        table = stored_table(key, name, sheet=sheet, answers=answers)
        if (no_mail or has_content(table)) and is_mail_export(table):
            raise NotKept(f"{name} {HOLDS_EMAIL}")
        return table

    try:
        return opened(answers)
    except Unsettled as unsettled:
        if unsettled.question.setting == "encoding":  # which would quote a word, and keep the file waiting
            opened({**answers, "encoding": [unsettled.question.choices[0][0]]})
        raise


def answered(upload: Import, choices: Choices, kind: type[Fields]) -> Fields:
    """The import's mapping with the new answers, which it keeps. It holds only what the user said."""
    mapping = kind.from_json(upload.options).answering(choices.get("answers", {}))
    upload.options = mapping.to_json()
    return mapping


def show_columns(upload: Import, table: "Table", proposed: FieldMapping) -> None:
    """Note the first rows and the full mapping, for a `FieldsForm`. Do it before the reading can fail."""
    lines = table.take(slice(SHOWN_ROWS)).lines()
    rows = [(row, [cell[:SHOWN_LETTERS] for cell in cells[:SHOWN_COLUMNS]]) for row, cells in lines]
    upload.preview |= {"rows": rows, "mapping": proposed.to_json()}


def second_table(upload: Import, sheet: str | None = None, answers: Answers | None = None) -> "Table":
    """Call it, and read the table, inside `questions.concerning(upload.second_name, scope)`."""
    return _open(str(upload.second_file.name), upload.second_name, sheet, answers or {}, no_mail=False)


def write_scratch(upload: Import, content: File, suffix: str) -> None:
    """Keep something from the preview for the later steps. The lifecycle deletes what this replaces."""
    upload.scratch = default_storage.save(f"{SCRATCH}/{secrets.token_hex(16)}{suffix}", content)


def forget_scratch(upload: Import) -> None:
    """At once: a crash may then cost the import, but cannot leave a mailbox behind."""
    if upload.scratch:
        default_storage.delete(upload.scratch)
    upload.scratch = ""


def forget_files(upload: Import, at_once: bool = False) -> None:
    """Take all its files off the import, which the caller then saves or deletes."""
    forget_scratch(upload)
    for file in (upload.file, upload.second_file):
        key, file.name = file.name, ""
        forget_unless_needed(upload, key, at_once)


def forget_unless_needed(upload: Import, key: str | None, at_once: bool = False) -> None:
    others = upload.portfolio.imports.filter(Q(file=key) | Q(second_file=key)).exclude(pk=upload.pk)
    if key and not others.exists() and not kind_of(upload).holds_file(key):
        delete = partial(default_storage.delete, key)
        delete() if at_once else transaction.on_commit(delete)
