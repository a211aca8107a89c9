"""Join a file's filings to the stored ones, so that every period stays as first reported.

The companies' periods are worked out with and without the file, and only the difference is written. So the
order of imports changes nothing, and a value that a user corrected stays corrected.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from finaudit.bulk import chunks
from finaudit.errors import UserError
from finaudit.portfolios.data.rows import FIGURES, OUTCOME, ObservationRows, differs, is_blank
from finaudit.portfolios.data.versions import Draft
from finaudit.portfolios.filings.stored import stage_filings, stored_history
from finaudit.portfolios.imports.column_matching import MatchedFile, fit
from finaudit.portfolios.imports.merging import entity_ids, known_entities, stored_rows
from finaudit.portfolios.imports.remembered_mapping import propose_for
from finaudit.portfolios.models import Import, Portfolio
from finaudit.readers.filings.history import History
from finaudit.readers.filings.statements import OWN
from finaudit.readers.filings.table import rescaled, table_of_history
from finaudit.readers.filings.wording import CAUTION, LATER_REVISED
from finaudit.readers.names import listed, quoted
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole
from finaudit.readers.observations.reading import Observations, read
from scoring.results.words import counted

_KEYS_AT_ONCE = 5000
_FIXED = (ColumnRole.KEY, ColumnRole.PERIOD, ColumnRole.PERIOD_MONTHS)


@dataclass(frozen=True, eq=False)
class Joined:
    """`file` holds every period of the file's companies, and `gone` the stored rows that are none now."""

    file: MatchedFile
    gone: ObservationRows
    new: History
    whole: History

    @property
    def new_filings(self) -> int:
        return self.new.statements["filing"].nunique()

    def stage(self, draft: Draft, upload: Import) -> None:
        draft.stage(old=self.gone, new=self.gone.take(slice(0)))
        stage_filings(draft, upload, self.new, self.whole)


def join(portfolio: Portfolio, observations: Observations, history: History) -> Joined:
    schema, mapping, keys = portfolio.schema, observations.mapping, set(observations.dataset.keys)
    given = History(history.statements[history.statements["key"].isin(keys)], history.currency)
    if given.statements.empty:
        raise UserError("Filings are told apart by their own key. Give that column the role Key again.")
    if mapping.name_of(ColumnRole.OUTCOME) == LATER_REVISED:
        if schema.outcome_name not in ("", LATER_REVISED):
            raise UserError(f"This portfolio has an outcome already: {quoted(schema.outcome_name)}.")
        if not schema.outcome_name:  # Every company gets it, and not only those of this file.
            keys |= set(portfolio.filings.published().values_list("key", flat=True))
    earlier = stored_history(portfolio, sorted(keys), history.currency)
    new = given.unseen_by(earlier)
    whole = earlier + new
    file = fit(schema, _read(portfolio, whole, mapping))
    base = None if earlier.statements.empty else fit(file.schema, _read(portfolio, earlier, mapping))
    file, gone = _settled(portfolio, file, base, (whole.periods["role"] == OWN).to_numpy())
    return Joined(replace(file, notes=[*file.notes, *_notes(new, whole)]), gone, new, whole)


def _read(portfolio: Portfolio, history: History, chosen: ColumnMapping) -> Observations:
    table = table_of_history(history, chosen.name_of(ColumnRole.KEY) or "")
    usual, columns = propose_for(portfolio, table), {column.name: column for column in chosen.columns}
    mapping = replace(
        usual,
        columns=tuple(
            c
            if c.role in _FIXED or (c.name, c.role) == (LATER_REVISED, ColumnRole.OUTCOME)
            else columns.get(c.name, c)
            for c in usual.columns
        ),
        industry=chosen.industry if chosen.industry in table.names else None,
        excluded=(),
    )
    return read(table, mapping, checks=False)


def _settled(
    portfolio: Portfolio, file: MatchedFile, base: MatchedFile | None, own: np.ndarray
) -> tuple[MatchedFile, ObservationRows]:
    """The file with the values that its rows are to have, and the stored rows that only `base` has.

    A stored row that came from no filing gives way to a filing's `own` period, but not to a comparative.
    """
    keys, known = pd.unique(file.keys).tolist(), dict[str, tuple[int, str]]()
    for some in chunks(keys, _KEYS_AT_ONCE):
        known |= known_entities(portfolio, some)
    ids = pd.Series(entity_ids(keys, known), keys)
    parts = chunks((pk for pk, _ in known.values()), _KEYS_AT_ONCE)
    nothing = ObservationRows.blank(0, file.schema)
    stored = ObservationRows.joined([nothing, *(stored_rows(portfolio, part, file.schema) for part in parts)])

    def rows_of(fitted: MatchedFile) -> ObservationRows:
        rows = fitted.rows(np.arange(len(fitted.keys)))
        rows.entity_ids[:] = ids[fitted.keys]
        return rows

    def beside(rows: ObservationRows) -> tuple[ObservationRows, np.ndarray]:
        at = rows.find(given)
        return ObservationRows.joined([rows, ObservationRows.blank(1, file.schema)]).take(at), at >= 0

    given, before = rows_of(file), nothing if base is None else rows_of(base)
    gone = stored.take((before.find(stored) >= 0) & (given.find(stored) < 0))
    before.numbers[:, FIGURES + portfolio.schema.width(texts=False) :] = np.nan
    before.texts[:, portfolio.schema.width(texts=True) :] = ""
    if not portfolio.schema.outcome_name:
        before.numbers[:, OUTCOME] = np.nan
    (held, is_held), (was, from_filing) = beside(stored), beside(before)
    # Of two periods that end together, one counts whole: a filing's own, if it is the longer.
    clash = is_held & (held.months != given.months)
    stays = clash & np.where(from_filing, was.months == given.months, ~own | (held.months > given.months))
    settled = {}
    for name in ("numbers", "texts"):
        now, old, new = (getattr(rows, name) for rows in (held, was, given))
        taken = differs(old, new) & ((from_filing | own)[:, None] | is_blank(now))
        values = np.where((taken | (clash | ~is_held)[:, None]) & ~stays[:, None], new, now)
        settled[name] = {
            index: values[:, index] for index in getattr(file, name) | getattr(base or file, name)
        }
    months = np.where(stays, held.months, given.months)
    return replace(
        file, months=months, numbers=settled["numbers"], texts=settled["texts"], settled=True
    ), gone


def _notes(new: History, whole: History) -> Iterator[str]:
    keys, said = set(new.statements["key"]), set(rescaled(new))  # The file's own report has those.
    yield from (note.message for note in rescaled(whole) if note.key in keys and note not in said)
    large = whole.revisions[whole.revisions["large"]]
    days = pd.MultiIndex.from_frame(new.statements[["key", "filed"]])
    if len(large := large[pd.MultiIndex.from_frame(large[["key", "filed"]]).isin(days)]):
        yield (
            f"These filings make {counted(len(large), 'large revision')} to earlier figures of "
            f"{listed(large['name'].unique().tolist(), 10)}. The figures stay as first reported, with the "
            f"revisions beside them. {CAUTION}"
        )
