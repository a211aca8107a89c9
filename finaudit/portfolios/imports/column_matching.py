"""Fit what a file holds to a portfolio's stored columns, or say why it does not fit."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from finaudit.errors import UserError
from finaudit.portfolios.data.rows import FIGURES, LOSS, OUTCOME, Cell, ObservationRows
from finaudit.portfolios.data.schema import MAILBOX, UNITS, Column, ColumnKind, Schema
from finaudit.readers.limits import MAX_COLUMNS
from finaudit.readers.names import fold, quoted
from finaudit.readers.observations.mapping import ColumnRole, OutcomeKind
from finaudit.readers.observations.reading import Observations

OUTCOME_WORDS = {
    OutcomeKind.YES_NO: "yes or no",
    OutcomeKind.CLASSES: "one of several classes",
    OutcomeKind.NUMBER: "a number",
}


@dataclass(frozen=True, eq=False)
class MatchedFile:
    """A file in terms of `schema`, which is the portfolio's with the file's new columns added.

    `numbers` and `texts` give the file's values by their place in a row. `notes` say what was assumed.
    `percentages` are the columns that this file writes with a per-cent sign. A `settled` file has been
    joined with the stored rows already, so its blanks and lengths replace theirs. `other_keys` are the
    file's own, each with the stored key that is to take its place from now on.
    """

    schema: Schema
    keys: np.ndarray
    ends: np.ndarray | None
    months: np.ndarray | None
    labels: np.ndarray | None
    numbers: dict[int, np.ndarray]
    texts: dict[int, np.ndarray]
    notes: list[str]
    percentages: set[str]
    settled: bool = False
    other_keys: dict[str, str] = field(default_factory=dict)

    def has(self, cell: Cell) -> bool:
        return cell.index in (self.texts if cell.column and cell.column.is_text else self.numbers)

    def rows(self, positions: np.ndarray) -> ObservationRows:
        rows = ObservationRows.blank(len(positions), self.schema)
        for target, values in (
            (rows.ends, self.ends),
            (rows.months, self.months),
            (rows.labels, self.labels),
        ):
            if values is not None:
                target[:] = values[positions]
        for cells, given in ((rows.numbers, self.numbers), (rows.texts, self.texts)):
            for index, values in given.items():
                cells[:, index] = values[positions]
        return rows


def fit(stored: Schema, read: Observations) -> MatchedFile:
    notes = list[str]()
    read = _one_period_for_each_day(read, notes)
    dataset = read.dataset
    schema = _fit_amounts(_fit_identity(stored, read, notes), read, notes)
    numbers: dict[int, np.ndarray] = {}
    texts: dict[int, np.ndarray] = {}
    if dataset.outcome is not None:
        schema, numbers[OUTCOME] = _fit_outcome(schema, dataset.outcome, read, notes)
    if dataset.loss is not None:
        schema = replace(
            schema, loss_name=schema.loss_name or read.mapping.name_of(ColumnRole.LOSS) or "loss"
        )
        numbers[LOSS] = dataset.loss.to_numpy(float)
    schema = _retire_answers(schema, notes)

    given = [(str(name), _kind_of(values), values) for name, values in dataset.columns.items()]
    for role, kind, values in (
        (ColumnRole.NAME, ColumnKind.NAME, read.names),
        (ColumnRole.EMAIL, ColumnKind.EMAIL, read.emails),
    ):
        if values is not None:
            given.insert(0, (read.mapping.name_of(role) or kind.value, kind, values))
    item_of = {name: item for item, name in dataset.items.items()}
    columns = {fold(column.name): column for column in schema.columns}
    present = {fold(name) for name, _, _ in given}
    absent = [column for folded, column in columns.items() if folded not in present]
    widths = {is_text: schema.width(texts=is_text) for is_text in (False, True)}
    roles = {
        fold(name) for name in (schema.key_name, schema.period_name, schema.outcome_name, schema.loss_name)
    }
    percentages = set[str]()
    for name, kind, values in given:
        if fold(name) in roles:
            raise UserError(f"The column {quoted(name)} has another role in this portfolio. Keep that role.")
        item = item_of.get(name, "")
        column = columns.get(fold(name)) or _same_under_another_name(absent, kind, item)
        if column is None:
            column = Column(name, kind, 0)
            column = replace(column, position=widths[column.is_text])
            widths[column.is_text] += 1
        elif fold(column.name) != fold(name):
            notes.append(f"The file's {quoted(name)} goes into the stored column {quoted(column.name)}.")
        if item and item != column.item:
            columns = {f: replace(c, item="") if c.item == item else c for f, c in columns.items()}
        columns[fold(column.name)] = column = replace(column, item=item or column.item)
        if column.is_text:
            texts[column.position] = _converted(values, kind, column)
        else:
            numbers[FIGURES + column.position] = _converted(values, kind, column)
        if name in dataset.percentages:
            percentages.add(column.name)
        if name == dataset.industry:
            schema = replace(schema, industry=column.name)
    if len(columns) > max(MAX_COLUMNS, len(stored.columns)):
        raise UserError(
            f"This would give the portfolio {len(columns):,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Leave some of the new ones out."
        )
    periods = (dataset.period_end, dataset.period_months, read.period_labels)
    types = ("datetime64[D]", np.int64, object)
    ends, months, labels = (
        s if s is None else s.to_numpy().astype(t) for s, t in zip(periods, types, strict=True)
    )
    all_percentages = (*schema.percentages, *sorted(percentages - set(schema.percentages)))
    schema = replace(schema, columns=tuple(columns.values()), percentages=all_percentages)
    schema = replace(schema, filed=schema.filed or dataset.filed)
    keys = dataset.keys.to_numpy(object)
    return MatchedFile(schema, keys, ends, months, labels, numbers, texts, notes, percentages)


def _one_period_for_each_day(read: Observations, notes: list[str]) -> Observations:
    """Of an entity's periods that end together, keep its most frequent length, or else the longest."""
    dataset = read.dataset
    if dataset.period_months is None or dataset.period_months.nunique() < 2:
        return read
    periods = pd.DataFrame({"key": dataset.keys, "end": dataset.period_end, "months": dataset.period_months})
    periods["often"] = periods.groupby(["key", "months"])["end"].transform("size")
    kept = ~periods.sort_values(["often", "months"]).duplicated(["key", "end"], keep="last").sort_index()
    if kept.all():
        return read
    first = periods[~kept].iloc[0]
    notes.append(
        f"Periods that end on the same day as another of their entity were set aside: {(~kept).sum():,}, "
        f"such as the {first['months']} months to {first['end']:%Y-%m-%d} of {quoted(first['key'])}."
    )
    series = {name: getattr(read, name) for name in ("names", "emails", "period_labels")}
    taken: dict[str, Any] = {
        name: s[kept].reset_index(drop=True) for name, s in series.items() if s is not None
    }
    return replace(read, dataset=dataset.take(kept.to_numpy()), **taken)


def _fit_identity(schema: Schema, read: Observations, notes: list[str]) -> Schema:
    dated = read.dataset.period_end is not None
    period = (read.mapping.name_of(ColumnRole.PERIOD) or "period") if dated else ""
    if schema.key_name == MAILBOX and not (schema.columns or schema.outcome_name or schema.period_name):
        return replace(schema, period_name=period)  # So far only who the people are is stored.
    if not schema.key_name:
        return replace(schema, key_name=read.mapping.name_of(ColumnRole.KEY) or "entity", period_name=period)
    if dated and not schema.period_name:
        raise UserError(
            "This portfolio's observations have no periods, and the file's have. Leave the period column "
            "out, or import the file into a new portfolio."
        )
    if schema.period_name and not dated:
        raise UserError(
            f"This portfolio's observations each have a period ({quoted(schema.period_name)}), and the file "
            "has none. Give one of its columns the role Period."
        )
    if (key := read.mapping.name_of(ColumnRole.KEY)) and fold(key) != fold(schema.key_name):
        notes.append(f"The file's {quoted(key)} is matched with the stored key {quoted(schema.key_name)}.")
    return schema


def _fit_amounts(schema: Schema, read: Observations, notes: list[str]) -> Schema:
    unit, currency = read.dataset.unit, read.dataset.currency or ""
    if any(column.kind == ColumnKind.FIGURE for column in schema.columns):
        if currency and schema.currency and currency != schema.currency:
            raise UserError(
                f"The file's amounts are in {currency}, and this portfolio's are in {schema.currency}. "
                "Convert the file, or import it into a portfolio of its own."
            )
        if unit and unit != (schema.unit or 1):
            stored = f"are in {UNITS[schema.unit]}" if schema.unit else "have no unit recorded"
            raise UserError(
                f"The file's amounts are in {UNITS[unit]}, and this portfolio's {stored}. Convert the file "
                "or, if the portfolio's unit is wrong, set it under Settings, Columns."
            )
        if currency and not schema.currency:
            notes.append(f"The stored amounts had no currency recorded. They are taken as {currency} too.")
    return replace(schema, unit=unit or schema.unit, currency=currency or schema.currency)


def _fit_outcome(
    schema: Schema, outcome: pd.Series, read: Observations, notes: list[str]
) -> tuple[Schema, np.ndarray]:
    name, kind = read.mapping.name_of(ColumnRole.OUTCOME) or "outcome", read.mapping.outcome_kind
    if not schema.outcome_name:
        schema = replace(schema, outcome_name=name, outcome_kind=kind)
    if outcome.isna().all():
        return schema, np.full(len(outcome), np.nan)
    if kind != schema.outcome_kind:
        raise UserError(
            f"This portfolio's outcome is {OUTCOME_WORDS[schema.outcome_kind]}, and the file's "
            f"{quoted(name)} is {OUTCOME_WORDS[kind]}."
        )
    if fold(name) != fold(schema.outcome_name):
        notes.append(f"The file's {quoted(name)} goes into the stored outcome {quoted(schema.outcome_name)}.")
    if kind != OutcomeKind.CLASSES:
        return schema, outcome.to_numpy(float)
    classes = {fold(label): label for label in schema.classes}
    for label in outcome.cat.categories:
        classes.setdefault(fold(label), label)
    codes = np.array([*(list(classes).index(fold(label)) for label in outcome.cat.categories), np.nan])
    return replace(schema, classes=tuple(classes.values())), codes[outcome.cat.codes]


def _retire_answers(schema: Schema, notes: list[str]) -> Schema:
    """A stored column that has become the outcome or the loss would give a model its answer."""
    answers, columns = {fold(schema.outcome_name), fold(schema.loss_name)}, list(schema.columns)
    for place, column in enumerate(schema.columns):
        if fold(column.name) in answers:
            columns[place] = old = replace(column, name=f"{column.name} (earlier)", item="", included=False)
            notes.append(
                f"The stored {quoted(column.name)} is kept as {quoted(old.name)}, out of every analysis."
            )
    return replace(schema, columns=tuple(columns))


def _kind_of(values: pd.Series) -> ColumnKind:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return ColumnKind.CATEGORY
    return ColumnKind.DATE if values.dtype.kind == "M" else ColumnKind.FIGURE


def _same_under_another_name(absent: list[Column], kind: ColumnKind, item: str) -> Column | None:
    single = kind in (ColumnKind.NAME, ColumnKind.EMAIL)
    return next((c for c in absent if c.kind == kind and (single or (item and c.item == item))), None)


def _converted(values: pd.Series, kind: ColumnKind, column: Column) -> Any:
    if kind == column.kind == ColumnKind.FIGURE:
        return values.to_numpy(float)
    if values.isna().all():
        return np.full(len(values), "", object) if column.is_text else np.full(len(values), np.nan)
    if kind == ColumnKind.CATEGORY and column.as_category:
        codes = pd.to_numeric(values.cat.categories, errors="coerce").to_numpy(float)
        if not np.isnan(codes).any():
            return np.append(codes, np.nan)[values.cat.codes]
    if kind != column.kind:
        raise UserError(
            f"The column {quoted(column.name)} has the role {column.kind.value} in this portfolio and "
            f"{kind.value} in the file. Give it the same role, or undo the import that brought it."
        )
    if kind == ColumnKind.CATEGORY:
        return np.append(values.cat.categories.to_numpy(object), "")[values.cat.codes]
    if kind == ColumnKind.DATE:
        return np.where(values.isna(), np.nan, values.to_numpy().astype("datetime64[D]").astype(np.int64))
    return values.to_numpy(object)
