"""Merge a file's rows onto the stored ones by key, period and column, a batch of entities at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pandas as pd

from finaudit.bulk import BATCH_ROWS, analyse, change_rows, insert_rows, taking_turns
from finaudit.errors import UserError
from finaudit.portfolios.data.rows import (
    FIGURES,
    Cell,
    ObservationRows,
    cells_of,
    differs,
    is_blank,
    load_rows,
)
from finaudit.portfolios.data.schema import ColumnKind, Schema
from finaudit.portfolios.data.versions import Draft
from finaudit.portfolios.figures.continuity import Continuity
from finaudit.portfolios.figures.replaced_corrections import corrected_entities, replaced_corrections
from finaudit.portfolios.imports.changes import MAX_LISTED, Changes, ValueChange
from finaudit.portfolios.imports.column_matching import MatchedFile
from finaudit.portfolios.imports.percentages import check_percentages
from finaudit.portfolios.models import Entity, Observation, Portfolio
from finaudit.portfolios.search.searchable_text import fold
from finaudit.readers.names import quoted

BATCH_CELLS = 1_000_000


def merge(
    portfolio: Portfolio,
    file: MatchedFile,
    continuity: Continuity,
    *,
    draft: Draft | None = None,
    clear_blanks: bool = False,
    progress: Callable[[float], None] = lambda fraction: None,
) -> Changes:
    """Count what the file would change and, given a draft, stage it. Raises `Unsettled`."""
    check_percentages(portfolio, file)
    stored_names = {column.name for column in portfolio.schema.columns}
    changes = Changes(
        settings_differ=file.schema != portfolio.schema,
        new_columns=[column.name for column in file.schema.columns if column.name not in stored_names],
        notes=file.notes,
    )
    batches, corrected = list(_batches(file)), corrected_entities(portfolio)
    for i, (keys, codes, positions) in enumerate(taking_turns(batches) if draft else batches):
        progress((changes.added + changes.changed + changes.unchanged) / len(file.keys))
        known = known_entities(portfolio, keys)
        changes.new_entities += len(keys) - len(known)
        changes.new_keys += islice(
            (key for key in keys if key not in known), MAX_LISTED - len(changes.new_keys)
        )
        stored = stored_rows(portfolio, [pk for pk, _ in known.values()], file.schema)
        given = file.rows(positions)
        if draft:
            known |= _stage_entities(
                draft, [key for key in keys if key not in known], keys, codes, given, file
            )
        ids = entity_ids(keys, known)
        given.entity_ids[:] = ids[codes]
        if len(stored) and changes.added + changes.changed + changes.unchanged < BATCH_ROWS:
            changes.other_scale |= _other_scale(stored, given, file.schema)
        key_of = dict(zip(ids.tolist(), keys, strict=True))
        continuity.follow(stored, given, key_of, units=not changes.other_scale)
        old, new = overlay(stored, given, file, key_of, changes, clear_blanks=clear_blanks)
        changes.corrections += replaced_corrections(portfolio, corrected, old, new, file.schema)
        if listed := changes.listed_keys.intersection(keys):
            names = _names(keys, codes, given, file) | {key: name for key, (_, name) in known.items() if name}
            changes.names |= {key: names[key] for key in sorted(listed & names.keys())}
        if draft:
            if file.schema.period_name != portfolio.schema.period_name:
                old = stored  # They have no period, and no values.
            draft.stage(old=old, new=new)
            if file.schema.of_kind(ColumnKind.NAME):
                draft.rename(after_change(stored, new), file.schema, dict(known.values()))
            if i and i in (1, len(batches) - 1):  # for this import's own look-ups, and then for the pages
                analyse(Entity, Observation)
    changes.notes = [*changes.notes, *continuity.settle()]
    changes.adjusted = continuity.adjusted
    return changes


def _batches(file: MatchedFile) -> Iterator[tuple[list[str], np.ndarray, np.ndarray]]:
    """Whole entities at a time: their keys, each row's place among those, and the rows' positions."""
    codes, keys = pd.factorize(file.keys)
    order = np.argsort(codes, kind="stable") if file.ends is None else np.lexsort((file.ends, codes))
    codes = codes[order]
    size = min(BATCH_ROWS, BATCH_CELLS // (len(file.schema.columns) + 1))
    cuts = [*np.unique(np.searchsorted(codes, codes[::size])).tolist(), len(codes)]
    for start, stop in pairwise(cuts):
        first, last = codes[start], codes[stop - 1]
        yield keys[first : last + 1].tolist(), codes[start:stop] - first, order[start:stop]


def _other_scale(stored: ObservationRows, given: ObservationRows, schema: Schema) -> bool:
    """Whether most rows' amounts are some thousand times larger or smaller than the entity's latest."""
    figures = [column for column in schema.columns if column.kind == ColumnKind.FIGURE]
    amounts = [FIGURES + column.position for column in [c for c in figures if c.item] or figures]
    stored = stored.in_order()
    latest = np.searchsorted(stored.entity_ids, given.entity_ids, side="right") - 1
    known = stored.entity_ids[latest] == given.entity_ids
    with np.errstate(all="ignore"):
        digits = np.log10(
            np.abs(given.numbers[known][:, amounts] / stored.numbers[latest[known]][:, amounts])
        )
    digits = digits[np.isfinite(digits)]
    return len(digits) >= 3 and abs(float(np.median(digits))) > 2.5


def known_entities(
    portfolio: Portfolio, keys: list[str], version: int | None = None
) -> dict[str, tuple[int, str]]:
    """The id and name of each published entity among the keys."""
    version = portfolio.version if version is None else version
    if not version:
        return {}
    found = Entity.objects.filter(portfolio=portfolio, key__in=keys).published(version)
    return {key: (pk, name) for key, pk, name in found.values_list("key", "pk", "name")}


def entity_ids(keys: list[str], known: dict[str, tuple[int, str]]) -> np.ndarray:
    """Each key's entity id, with a negative stand-in for an entity that is not stored."""
    return np.array([known[key][0] if key in known else -1 - i for i, key in enumerate(keys)], np.int64)


def stored_rows(
    portfolio: Portfolio, ids: list[int], schema: Schema, version: int | None = None
) -> ObservationRows:
    """The observations of entities that are known to be the portfolio's."""
    found = Observation.objects.filter(entity_id__in=ids)
    return load_rows(found.published(portfolio.version if version is None else version), schema)


def _names(keys: list[str], codes: np.ndarray, given: ObservationRows, file: MatchedFile) -> dict[str, str]:
    if not (column := file.schema.of_kind(ColumnKind.NAME)):
        return {}
    return {keys[code]: name for code, name in zip(codes, given.values(column), strict=True) if name}


def _stage_entities(
    draft: Draft,
    new: list[str],
    keys: list[str],
    codes: np.ndarray,
    given: ObservationRows,
    file: MatchedFile,
) -> dict[str, tuple[int, str]]:
    if not new:
        return {}
    portfolio, names = draft.portfolio, _names(keys, codes, given, file)
    entities = Entity.objects.filter(portfolio=portfolio, key__in=new)
    undone = set(entities.values_list("key", flat=True)) if portfolio.version else set()
    if undone:
        change_rows(entities, {"added_in": draft.number}, each_batch=draft.fence)
    named = ((key, names.get(key, "")) for key in new if key not in undone)
    fresh = [(portfolio.pk, key, name, fold(key, name), draft.number) for key, name in named]
    insert_rows(Entity, ("portfolio", "key", "name", "folded", "added_in"), fresh, each_batch=draft.fence)
    draft.entities_gained += len(new)
    return {key: (pk, name) for key, pk, name in entities.values_list("key", "pk", "name")}


def overlay(
    stored: ObservationRows,
    given: ObservationRows,
    file: MatchedFile,
    key_of: dict[int, str],
    changes: Changes,
    *,
    clear_blanks: bool = False,
) -> tuple[ObservationRows, ObservationRows]:
    """The stored rows that change, and the rows to add. A blank or absent cell erases nothing."""
    at = stored.find(given)
    matched = at >= 0
    changes.added += int((~matched).sum())
    if not matched.any():
        return stored.take(slice(0)), given
    old, new = stored.take(at[matched]), given.take(matched)
    clash = np.flatnonzero((old.months != new.months) & (old.months > 0) & (new.months > 0))
    if clash.size and not file.settled:
        row = clash[0]
        raise UserError(
            f"For {quoted(key_of[old.entity_ids[row]])}, the file's period that ends on {old.ends[row]} is "
            f"{new.months[row]} months long, and the stored one is {old.months[row]}. Keep periods of "
            "different lengths in separate portfolios."
        )
    clear_blanks |= file.settled
    resized = new.months != old.months if file.settled else new.months > old.months
    new = replace(
        new,
        months=np.where(resized, new.months, old.months),
        labels=np.where(resized, new.labels, old.labels),
    )

    def listed(examples: list[ValueChange], cell: Cell, where: np.ndarray) -> int:
        """Count the rows, and list as many as there is room for."""
        for row in np.flatnonzero(where)[: MAX_LISTED - len(examples)]:
            values = (cell.show(cell.of(rows)[row]) for rows in (old, new))
            examples.append(ValueChange(key_of[old.entity_ids[row]], old.labels[row], cell.name, *values))
        return int(where.sum())

    changed = resized
    for cell in cells_of(file.schema):
        before, after = cell.of(old), cell.of(new)
        held, blank, present = ~is_blank(before), is_blank(after), file.has(cell)
        if present and not clear_blanks:
            changes.kept += listed(changes.kept_examples, cell, held & blank)
        if not (present and clear_blanks):
            after[blank] = before[blank]
        different = differs(before, after)
        changes.filled += int((different & ~held).sum())
        changes.overwritten += listed(changes.examples, cell, different & held)
        changed |= different
    changes.changed += int(changed.sum())
    changes.unchanged += int((~changed).sum())
    return old.take(changed), ObservationRows.joined([new.take(changed), given.take(~matched)])


def after_change(stored: ObservationRows, new: ObservationRows) -> ObservationRows:
    """The stored rows with the new ones added or put in their place."""
    return ObservationRows.joined([stored.take(new.find(stored) < 0), new])
