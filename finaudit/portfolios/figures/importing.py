"""Figures in the lifecycle of imports."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from finaudit.accounts.models import User
from finaudit.errors import Conflict
from finaudit.portfolios.figures.chosen_mapping import mapping_for
from finaudit.portfolios.figures.forms import FiguresForm
from finaudit.portfolios.imports import undoing, uploads
from finaudit.portfolios.imports.files import table_of
from finaudit.portfolios.imports.forms import UploadForm
from finaudit.portfolios.imports.kinds import Choices, Confirmation, ImportKind, import_kind
from finaudit.portfolios.imports.remembered_mapping import propose_for
from finaudit.portfolios.models import EntityKind, Import, Portfolio
from finaudit.readers.observations.mapping import INPUT_ROLES, ColumnMapping, ColumnRole, Layout
from finaudit.readers.questions import Unsettled
from finaudit.storage import PACKED, PackedFile, stored_table
from scoring.running.progress import Progress, part_of

if TYPE_CHECKING:
    from finaudit.readers.observations.reading import Observations
    from finaudit.readers.table import Table


class ChangesFigures:
    """For every kind whose imports make a version of the figures."""

    def destination(self, upload: Import) -> tuple[str, str]:
        return "See the ranking", upload.portfolio.get_absolute_url()

    def can_undo(self, upload: Import) -> bool:
        return undoing.can_undo(upload)

    def lost_by_undo(self, upload: Import) -> list[str]:
        from finaudit.portfolios.imports.undo_losses import losses

        return losses(upload)

    def undo(self, user: User, upload: Import) -> None:
        undoing.request_undo(user=user, upload=upload)


@import_kind
class FiguresImport(ChangesFigures, ImportKind["Observations"]):
    name, label = "figures", "Figures"
    invitation = "Excel, CSV, ODS, Parquet, SEC filings, inline XBRL or QuickBooks statements, as they are."
    template = "portfolios/_figure_columns.html"
    upload_form, preview_form = UploadForm, FiguresForm

    def read(self, upload: Import, choices: Choices, progress: Progress) -> "Observations":
        from finaudit.portfolios.figures.staging import staged
        from finaudit.portfolios.reports.incoming import with_texts
        from finaudit.readers.observations.reading import read

        if upload.state == Import.State.RUNNING and not choices and (observations := staged(upload)):
            return observations
        key = str(upload.file.name)
        if posted := key.endswith(PACKED):  # Its mapping was settled while the caller waited.
            table, mapping = stored_table(key, upload.name), ColumnMapping.from_json(upload.options)
            upload.preview["names"] = table.names
        else:
            table, mapping = _mapped(upload, dict(choices))
        observations = read(table, mapping, strict=posted, progress=part_of(progress, 0.3, 1))
        return with_texts(upload, table, observations)

    def compare(self, upload: Import, content: "Observations", progress: Progress) -> None:
        from finaudit.portfolios.figures.staging import stage
        from finaudit.portfolios.imports.applying import compare_import
        from finaudit.portfolios.reports.incoming import WithTexts

        compare_import(upload, content, progress)
        # Filings and reports hold more than their observations, and are read again.
        if content.history is None and not isinstance(content, WithTexts):
            stage(upload, content)

    def apply(self, upload: Import, content: "Observations", confirmation: Confirmation) -> None:
        from finaudit.portfolios.imports.applying import apply_import

        apply_import(upload, content, confirmation)


def _mapped(upload: Import, choices: dict) -> tuple["Table", ColumnMapping]:
    """Another sheet or layout, or other columns, start from a new proposal."""
    from finaudit.readers.observations.proposal import review

    portfolio, mapping = upload.portfolio, ColumnMapping.from_json(upload.options)
    given, layout = dict(choices.pop("answers", {})), choices.pop("layout", None)
    sheet, names = given.pop("sheet", [choices.pop("sheet", None)])[0], upload.preview.get("names")
    answers = {**mapping.answers, **given}
    if not mapping.columns:  # or a question that opening the file raises would lose the earlier answers
        upload.options = replace(mapping, answers=answers, sheet=sheet or mapping.sheet).to_json()
    of_people = portfolio.entity_kind == EntityKind.PERSON
    table = table_of(upload, sheet or mapping.sheet, answers, no_mail=of_people)
    if choices:
        mapping = mapping_for(portfolio, table, choices, layout and Layout(layout), {})
    elif sheet or layout or not mapping.columns or names not in (None, table.names):
        mapping = propose_for(portfolio, table, layout and Layout(layout))
    elif not given:
        mapping = review(table, mapping)
    for setting, values in given.items():
        mapping = mapping.answer(setting, values)
    upload.options = mapping.to_json()
    if given:
        upload.options = (mapping := review(table, mapping)).to_json()
    if mapping.questions:
        upload.questions = list(map(asdict, mapping.questions))
        raise Unsettled(mapping.questions[0])
    return table, mapping


def upload_rows(
    *, user: User, portfolio: Portfolio, table: "Table", mapping: ColumnMapping, name: str = "API batch"
) -> Import:
    """Rows that a program posted, to be confirmed next. A cell that cannot be read then stops the import."""
    from finaudit.readers.formats.posted_rows import pack

    file, options = PackedFile(pack(table, to_keep=True), name), mapping.to_json()
    return uploads.upload_file(user=user, portfolio=portfolio, file=file, options=options, preview=False)


def add_left_out_column(*, user: User, upload: Import, column: str) -> Import:
    """A draft that reads only one left-out column of an applied import, such as a person's age."""
    if upload.state != Import.State.APPLIED or not upload.figures_mapping:
        raise Conflict("That import is no longer applied.")
    mapping = ColumnMapping.from_json(upload.figures_mapping)
    for other in mapping.having(
        *INPUT_ROLES, ColumnRole.NAME, ColumnRole.EMAIL, ColumnRole.TEXT, ColumnRole.OUTCOME, ColumnRole.LOSS
    ):
        mapping = mapping.change(other.name, role=ColumnRole.LEFT_OUT, reason="It is imported already.")
    words = any(letter.isalpha() for sample in mapping.column(column).samples for letter in sample)
    role = ColumnRole.CATEGORY if words else ColumnRole.FIGURE
    mapping = replace(mapping.change(column, role=role, reason="You chose to include it."), industry=None)
    return uploads.read_again(user=user, earlier=upload, options=mapping.to_json())
