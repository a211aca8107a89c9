"""Apply an import whole or not at all."""

from functools import partial

from finaudit.errors import UserError
from finaudit.portfolios.data.versions import writing
from finaudit.portfolios.figures.continuity import Continuity
from finaudit.portfolios.figures.people_by_address import keep_other_keys, with_people_joined
from finaudit.portfolios.figures.respelt_keys import with_former_keys, with_matches
from finaudit.portfolios.filings.joining import Joined, join
from finaudit.portfolios.imports.changes import Changes
from finaudit.portfolios.imports.column_matching import MatchedFile, fit
from finaudit.portfolios.imports.kinds import Confirmation
from finaudit.portfolios.imports.merging import known_entities, merge
from finaudit.portfolios.models import Import, Portfolio
from finaudit.portfolios.reports.incoming import WithTexts, counting
from finaudit.readers.observations.facts import COUNTS
from finaudit.readers.observations.mapping import ColumnRole
from finaudit.readers.observations.odd_units import in_one_unit
from finaudit.readers.observations.reading import Observations
from finaudit.storage import PACKED
from finaudit.trail.services import record
from scoring.running.progress import Progress

_COMPARING = "Comparing with the stored figures"


def compare_import(upload: Import, observations: Observations, progress: Progress) -> None:
    """Note in the report what the observations would change, or raise if they do not fit the portfolio."""
    portfolio = Portfolio.objects.get(pk=upload.portfolio_id)
    file, joined = _fitted(portfolio, upload, observations)
    if isinstance(observations, WithTexts) and observations.are_new_to(portfolio):
        file = counting(file, upload)
    upload.report["compared_with"] = portfolio.version
    if portfolio.observation_count:
        changes = merge(
            portfolio,
            file,
            _continuity(file, observations),
            progress=lambda fraction: progress(fraction, _COMPARING),
        )
        changes.new_filings = joined.new_filings if joined else 0
        _note_changes(upload, changes)


def _note_changes(upload: Import, changes: Changes) -> None:
    upload.report["changes"] = changes.to_json()
    if changes.adjusted and (reading := upload.report.get("reading")):
        # The file's own periods and totals are no longer what is stored.
        reading["facts"] = [fact for fact in reading["facts"] if fact["label"] in COUNTS]


def _continuity(file: MatchedFile, observations: Observations) -> Continuity:
    mapping = observations.mapping
    return Continuity(file.schema, mapping.answers, bool(mapping.having(ColumnRole.PERIOD_MONTHS)))


def _fitted(
    portfolio: Portfolio, upload: Import, observations: Observations
) -> tuple[MatchedFile, Joined | None]:
    if not len(observations.dataset):
        raise UserError("The file has no rows to import.")
    if observations.history is None:
        # An entity that is stored is judged by its own past.
        settled = in_one_unit(observations, partial(known_entities, portfolio))
        if settled is not observations:
            upload.report["reading"] = settled.report.to_json()
        file = with_people_joined(portfolio, with_former_keys(portfolio, fit(portfolio.schema, settled)))
        if not str(upload.file.name).endswith(PACKED):  # A program's keys are exact.
            file = with_matches(portfolio, file, observations.mapping.answers)
        return file, None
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
        file, joined = _fitted(portfolio, upload, observations)
        step = _COMPARING if compare else "Storing the observations"

        def advance(fraction: float, step: str = step) -> None:
            draft.fence()
            confirmation.progress(fraction, step)

        texts = 0
        if isinstance(observations, WithTexts) and observations.are_new_to(portfolio):
            texts = 0 if compare else observations.stage(draft, upload, file, advance)
            file = counting(file, upload) if texts or compare else file
        changes = merge(
            portfolio,
            file,
            _continuity(file, observations),
            draft=None if compare else draft,
            clear_blanks=confirmation.clear_blanks and not compare,
            progress=advance,
        )
        changes.new_filings = joined.new_filings if joined else 0
        if joined and not compare:
            joined.stage(draft, upload)
        upload.report["compared_with"] = portfolio.version
        _note_changes(upload, changes)
        with confirmation.finishing():
            if (compare and (changes or changes.kept)) or (changes.other_scale and reviewed is None):
                upload.state = Import.State.REVIEW
                upload.save()
                return
            if changes:
                keep_other_keys(portfolio, file, draft.number)
                upload.version = draft.publish(
                    user=user, schema=file.schema, summary=f"Imported {upload.name}"
                )
                upload.state = Import.State.APPLIED
                upload.figures_mapping = observations.mapping.to_remember()
                if str(upload.file.name).endswith(PACKED):  # A program may post thousands a day.
                    upload.options = {}
            else:
                upload.state = Import.State.UNCHANGED
            upload.summary = changes.summary + f". Reports: {texts:,} added" * bool(texts)
            upload.save()
            record(
                user=user,
                action=f"import.{upload.state.value}",
                summary=f"Imported {upload.name}. {upload.summary}",
                portfolio=portfolio,
                subject=upload,
                after={"sha256": upload.sha256, "version": upload.version, **changes.counts},
            )
