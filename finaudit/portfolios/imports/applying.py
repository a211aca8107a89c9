"""Apply an import whole or not at all."""

from finaudit.errors import UserError
from finaudit.portfolios.data.versions import writing
from finaudit.portfolios.filings.joining import Joined, join
from finaudit.portfolios.imports.column_matching import Fitted, fit
from finaudit.portfolios.imports.kinds import Confirmation
from finaudit.portfolios.imports.merging import merge
from finaudit.portfolios.models import Import, Portfolio
from finaudit.readers.observations.reading import Observations
from finaudit.trail.services import record
from scoring.progress import Progress

_COMPARING = "Comparing with the stored figures"


def compare_import(upload: Import, observations: Observations, progress: Progress) -> None:
    """Note in the report what the observations would change, or raise if they do not fit the portfolio."""
    portfolio = Portfolio.objects.get(pk=upload.portfolio_id)
    file, joined = _fitted(portfolio, observations)
    upload.report["compared_with"] = portfolio.version
    if portfolio.observation_count:
        changes = merge(portfolio, file, progress=lambda fraction: progress(fraction, _COMPARING))
        changes.new_filings = joined.new_filings if joined else 0
        upload.report["changes"] = changes.to_json()


def _fitted(portfolio: Portfolio, observations: Observations) -> tuple[Fitted, Joined | None]:
    if not len(observations.dataset):
        raise UserError("The file has no rows to import.")
    if observations.history is None:
        return fit(portfolio.schema, observations), None
    joined = join(portfolio, observations, observations.history)
    return joined.file, joined


def apply_import(upload: Import, observations: Observations, confirmation: Confirmation) -> None:
    """Merge the observations and publish them.

    Given the version that the user has `reviewed`, a portfolio with data at any other version is only
    compared with the file, and the import waits for review. Without one, only a file that seems to be in
    another unit waits.
    """
    portfolio, user, reviewed = upload.portfolio, upload.author, confirmation.reviewed
    with writing(portfolio, owner=upload.writer) as draft:
        compare = reviewed not in (None, portfolio.version) and portfolio.observation_count > 0
        file, joined = _fitted(portfolio, observations)
        step = _COMPARING if compare else "Storing the observations"

        def advance(fraction: float) -> None:
            draft.fence()
            confirmation.progress(fraction, step)

        changes = merge(
            portfolio,
            file,
            draft=None if compare else draft,
            clear_blanks=confirmation.clear_blanks and not compare,
            progress=advance,
        )
        changes.new_filings = joined.new_filings if joined else 0
        if joined and not compare:
            joined.stage(draft, upload)
        upload.report |= {"changes": changes.to_json(), "compared_with": portfolio.version}
        with confirmation.finishing():
            if (compare and (changes or changes.kept)) or (changes.other_scale and reviewed is None):
                upload.state = Import.State.REVIEW
                upload.save()
                return
            if changes:
                upload.version = draft.publish(
                    user=user, schema=file.schema, summary=f"Imported {upload.name}"
                )
                upload.state, upload.figures_mapping = Import.State.APPLIED, observations.mapping.to_json()
            else:
                upload.state = Import.State.UNCHANGED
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
