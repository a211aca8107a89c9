"""Columns that a model must not read: identifiers, and those that give the outcome away."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from scoring.dataset import Dataset
from scoring.features.columns import Columns, ModelColumn, ValueKind
from scoring.features.ranks import correlations, percentiles
from scoring.features.table import varies
from scoring.inputs.rows import entity_ids
from scoring.results.report import Cause, LeftOut

_NAMED_AS_ID = re.compile(
    r"(^|[\W_])(id|key|no|nr|num|number|ref|reference|code|row|index|unnamed)([\W_\d]*)$|#"
)
_LEAST_ENTITIES = 10
_LEAST_CASES = 10
_FEW_VALUES = 20


def screen(
    dataset: Dataset,
    include: Collection[str],
    outcome: np.ndarray | None = None,
    amounts: np.ndarray | None = None,
) -> tuple[LeftOut, ...]:
    """What to leave out, unless the user includes it. Without the rows' `outcome`, only identifiers.

    With it, only the rows where it is known are read. `amounts` are the values of a numeric outcome, whose
    extreme ones are the failures of `outcome`.
    """
    rows = np.arange(len(dataset)) if outcome is None else np.flatnonzero(~np.isnan(outcome))
    outcome, amounts = (None if values is None else values[rows] for values in (outcome, amounts))
    columns, entities = Columns.of(dataset.columns, rows), entity_ids(dataset)[rows]
    read = (values for _, part in columns.read_in_parts(dataset, rows) for values in part.T)
    left_out = []
    for column, values in zip(columns.all, read, strict=True):
        # A line item that never changes, such as no preferred stock, still counts in ratios.
        is_item = column.name in dataset.items.values()
        found = None if outcome is None or is_item else _constant(column, values)
        if not found and column.name not in include:
            if any(family.supersedes(column.name) for family in dataset.families):
                found = _replaced(column)
            elif not is_item:
                found = _identifier(column, values, entities)
            if not found and outcome is not None:
                found = _leak(column, values, outcome, amounts)
        left_out += [found] if found else []
    return tuple(left_out)


def _identifier(column: ModelColumn, values: np.ndarray, entities: np.ndarray) -> LeftOut | None:
    """Whether a column numbers the rows or names the entities."""
    known = ~np.isnan(values)
    values = values[known]
    if column.kind is ValueKind.DATE or (values != np.floor(values)).any():
        return None
    distinct, count = len(np.unique(values)), len(pd.unique(entities[known]))
    if count < _LEAST_ENTITIES or distinct < 0.9 * count:
        return None
    if column.kind is ValueKind.FIGURE:
        one_each = distinct in (count, len(values))
        # Among so few possible numbers, measurements would repeat.
        dense = np.ptp(values) < distinct * max(1, min(distinct / 20, 10))
        named = _NAMED_AS_ID.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name).lower())
        if not (named or (one_each and dense)):
            return None
    return LeftOut(column.name, Cause.IDENTIFIER, f"{column.name} is left out: it only identifies the rows.")


def _replaced(column: ModelColumn) -> LeftOut:
    sentence = (
        f"{column.name} is left out: it seems to count contact with persons of interest, using everyone's "
        "outcome. Links counted from the messages replace it."
    )
    return LeftOut(column.name, Cause.LEAK, sentence)


def _constant(column: ModelColumn, values: np.ndarray) -> LeftOut | None:
    if varies(values):
        return None
    what = "blank" if np.isnan(values[0]) else "the same"
    sentence = f"{column.name} is left out: it is {what} in every row with a known outcome."
    return LeftOut(column.name, Cause.CONSTANT, sentence)


def _leak(
    column: ModelColumn, values: np.ndarray, outcome: np.ndarray, amounts: np.ndarray | None
) -> LeftOut | None:
    """Whether a column on its own tells the outcome better than anything known beforehand could."""
    rare = outcome == (outcome.mean() <= 0.5)
    if _levels_tell(np.isnan(values).astype(int), rare):
        how = "whether it is blank gives"
    elif _values_tell(column, values, rare) if amounts is None else _restates(values, amounts):
        how = "its values give"
    else:
        return None
    return LeftOut(column.name, Cause.LEAK, f"{column.name} is left out: {how} the outcome away.")


def _restates(values: np.ndarray, amounts: np.ndarray) -> bool:
    """An honest column, such as last year's amount, may come close, but only a copy this close."""
    return bool(correlations(np.column_stack([values, amounts]))[0, 1] >= 0.999)


def _values_tell(column: ModelColumn, values: np.ndarray, rare: np.ndarray) -> bool:
    _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
    if column.kind is ValueKind.CATEGORY or len(counts) <= _FEW_VALUES:
        # The rate of a level with a row or two is 0 or 1 by itself, so such levels are judged together.
        if _levels_tell(np.where(counts[levels] < 5, len(counts), levels), rare):
            return True
    elif counts.max() > len(values) / 3 and _levels_tell((levels == counts.argmax()).astype(int), rare):
        return True  # Such as an amount recovered, which is nil unless the loan failed.
    limit = 0.985 if rare.sum() >= 2 * _LEAST_CASES else 1 - 1e-9
    return column.kind is not ValueKind.CATEGORY and abs(_auc(values, rare) - 0.5) >= limit - 0.5


def _levels_tell(levels: np.ndarray, rare: np.ndarray) -> bool:
    """Whether the levels all but separate the outcomes, or some hold many of the failures and no more."""
    rows, failures = np.bincount(levels), np.bincount(levels, rare)
    rates = failures / np.maximum(rows, 1)
    given_away = failures[rates >= 0.98].sum()
    if given_away >= min(rare.sum(), max(_LEAST_CASES, 0.3 * rare.sum())):
        return True
    # A flag on a tenth of the rows may well hold all of a few failures; a leak is also right about most.
    precise = failures[rates >= 0.5].sum() >= 0.8 * rare.sum()
    return bool(precise and rare.sum() >= _LEAST_CASES and _auc(rates[levels], rare) >= 0.96)


def _auc(values: np.ndarray, rare: np.ndarray) -> float:
    ranks = percentiles(values)
    return float(0.5 + ranks[rare].mean() - ranks[~rare].mean())
