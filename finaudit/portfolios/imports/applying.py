"""Apply an import whole or not at all."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from django.db import transaction

from finaudit.errors import UserError
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.versions import writing
from finaudit.portfolios.imports.column_matching import fit
from finaudit.portfolios.imports.merging import merge
from finaudit.portfolios.imports.uploads import forget_file
from finaudit.portfolios.models import Import, Role
from finaudit.portfolios.signals import import_finished
from finaudit.readers.observations.reading import Observations
from finaudit.trail.services import record
from scoring.progress import Progress, unheard

READING_SHARE = 0.4


def apply_import(
    upload: Import,
    observations: Observations,
    *,
    reviewed: int | None = None,
    clear_blanks: bool = False,
    progress: Progress = unheard,
    publishing: Callable[[], AbstractContextManager[object]] = transaction.atomic,
) -> None:
    """Merge the observations and publish them inside `publishing()`.

    Given the version that the user has `reviewed`, a portfolio with data at any other version is only
    compared with the file, and the import waits for review. Without one, only a file that seems to be in
    another unit waits.
    """
    portfolio, user = upload.portfolio, upload.author
    require_role(user, portfolio, Role.AUDITOR)
    if not len(observations.dataset):
        raise UserError("The file has no rows to import.")
    with writing(portfolio, owner=upload.writer) as draft:
        compare = reviewed not in (None, portfolio.version) and portfolio.observation_count > 0
        file = fit(portfolio.schema, observations)
        step = "Comparing with the stored figures" if compare else "Storing the observations"

        def advance(fraction: float) -> None:
            draft.fence()
            progress(READING_SHARE + (1 - READING_SHARE) * fraction, step)

        changes = merge(
            portfolio,
            file,
            draft=None if compare else draft,
            clear_blanks=clear_blanks and not compare,
            progress=advance,
        )
        upload.options = observations.mapping.to_json()
        upload.report = {
            "changes": changes.to_json(),
            "reading": observations.report.to_json(),
            "compared_with": portfolio.version,
        }
        with publishing():
            if (compare and (changes or changes.kept)) or (changes.other_scale and reviewed is None):
                upload.state = Import.State.REVIEW
                upload.save()
                return
            if changes:
                upload.version = draft.publish(
                    user=user, schema=file.schema, summary=f"Imported {upload.name}"
                )
                upload.state = Import.State.APPLIED
            else:
                upload.state = Import.State.UNCHANGED
                forget_file(upload)
            upload.summary = changes.summary
            upload.save()
            record(
                user=user,
                action=f"import.{upload.state.value}",
                summary=f"Imported {upload.name}. {upload.summary}",
                portfolio=portfolio,
                subject=upload,
                after={"sha256": upload.sha256, "version": upload.version, **changes.counts},
            )
            import_finished.send(Import, upload=upload)
