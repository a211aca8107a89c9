"""Stored observations as the `Dataset` that analyses read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from finaudit.portfolios.data.families import with_own_families
from finaudit.portfolios.data.rows import LOSS, OUTCOME, ObservationRows, load_rows
from finaudit.portfolios.data.schema import Column, ColumnKind, Schema
from finaudit.portfolios.imports.changes import Changes
from finaudit.portfolios.imports.column_matching import fit
from finaudit.portfolios.imports.merging import after_change, entity_ids, known_entities, overlay, stored_rows
from finaudit.portfolios.imports.percentages import check_percentages
from finaudit.portfolios.models import Entity, Portfolio
from finaudit.readers.observations.mapping import OutcomeKind
from finaudit.readers.observations.reading import Observations
from scoring.dataset import Dataset
from scoring.statements.figures import compute_ratios


@dataclass(frozen=True, eq=False)
class FrozenTable:
    """The table of one version, by entity and then period, with what leads back to the database.

    Attributes:
        observation_ids: They change with every correction. Across versions, use entity and period end.
        emails: Each row's addresses joined by ";", where the portfolio has such a column.
    """

    dataset: Dataset
    entity_ids: np.ndarray
    observation_ids: np.ndarray
    period_labels: pd.Series
    emails: pd.Series | None = None

    @cached_property
    def ratios(self) -> pd.DataFrame:
        """Each row's ratios and published scores; no columns where no line item is recognised."""
        return (
            compute_ratios(self.dataset)
            if self.dataset.items
            else pd.DataFrame(index=self.dataset.keys.index)
        )


def portfolio_table(portfolio: Portfolio, version: int | None = None) -> FrozenTable:
    """A whole version, by default the published one, without its excluded entities.

    Jobs use `snapshots.take_snapshot`.
    """
    version = portfolio.version if version is None else version
    schema = portfolio.schema_at(version)
    expected = portfolio.observation_count if version == portfolio.version else 0
    rows = load_rows(portfolio.observations.published(version), schema, expected=expected)
    rows, keys = rows.in_order(), dict(portfolio.entities.values_list("pk", "key"))
    if schema.excluded:
        rows = rows.take(~np.isin(rows.entity_ids, schema.excluded))
    return _frozen(portfolio, version, schema, rows, keys)


def entity_table(portfolio: Portfolio, entity_ids: Iterable[int], version: int | None = None) -> FrozenTable:
    """The rows of a few entities, excluded or not, as a snapshot of that version would hold them."""
    version = portfolio.version if version is None else version
    found = Entity.objects.filter(pk__in=list(entity_ids)).values_list("pk", "key", "portfolio_id")
    keys = {pk: key for pk, key, owner in found if owner == portfolio.pk}
    schema = portfolio.schema_at(version)
    rows = stored_rows(portfolio, list(keys), schema, version)
    return with_own_families(portfolio, version, _frozen(portfolio, version, schema, rows.in_order(), keys))


def merged_table(portfolio: Portfolio, posted: Observations) -> tuple[FrozenTable, np.ndarray]:
    """The posted entities' rows as an import would leave them, and where each posted row stands.

    Nothing is stored. An entity that the portfolio does not have gets a negative id.
    """
    file = fit(portfolio.schema, posted)
    check_percentages(portfolio, file)
    codes, distinct = pd.factorize(file.keys)
    keys = distinct.tolist()
    known = known_entities(portfolio, keys)
    ids = entity_ids(keys, known)
    key_of = dict(zip(ids.tolist(), keys, strict=True))
    stored = stored_rows(portfolio, [pk for pk, _ in known.values()], file.schema)
    given = file.rows(np.arange(len(codes)))
    given.entity_ids[:] = ids[codes]
    rows = after_change(stored, overlay(stored, given, file, key_of, Changes())[1]).in_order()
    frozen = _frozen(portfolio, portfolio.version, file.schema, rows, key_of)
    return with_own_families(portfolio, portfolio.version, frozen), rows.find(given)


def _frozen(
    portfolio: Portfolio, version: int, schema: Schema, rows: ObservationRows, keys: Mapping[int, str]
) -> FrozenTable:
    columns = {column.name: _input(rows, column) for column in schema.columns if column.is_input}
    outcome, uncertain = _outcome(portfolio, version, schema, rows)
    dated, emails = bool(schema.period_name), schema.of_kind(ColumnKind.EMAIL)
    dataset = Dataset(
        keys=pd.Series([keys[pk] for pk in rows.entity_ids.tolist()], dtype=str),
        columns=pd.DataFrame(columns, index=pd.RangeIndex(len(rows))),
        period_end=pd.Series(rows.ends) if dated else None,
        period_months=pd.Series(rows.months) if dated else None,
        outcome=outcome,
        loss=pd.Series(rows.numbers[:, LOSS]) if schema.loss_name else None,
        uncertain=uncertain,
        items=schema.items,
        unit=schema.unit,
        currency=schema.currency or None,
        percentages=schema.percentages,
        industry=schema.industry if schema.industry in columns else None,
        filed=schema.filed,
    )
    addresses = pd.Series(rows.values(emails), dtype=str) if emails else None
    return FrozenTable(dataset, rows.entity_ids, rows.ids, pd.Series(rows.labels, dtype=str), addresses)


def _input(rows: ObservationRows, column: Column) -> np.ndarray | pd.Categorical:
    values = rows.typed(column)
    if column.as_category:
        codes, numbers = pd.factorize(values, sort=True)
        return pd.Categorical.from_codes(codes, pd.Index([f"{n:.17g}" for n in numbers], dtype=str))
    return pd.Categorical(pd.Series(values, dtype=str).replace("", None)) if column.is_text else values


def _outcome(
    portfolio: Portfolio, version: int, schema: Schema, rows: ObservationRows
) -> tuple[pd.Series | None, pd.Series | None]:
    """The outcomes, and which of them were recorded in cases."""
    imported = rows.numbers[:, OUTCOME]
    if schema.outcome_kind == OutcomeKind.CLASSES:
        codes = np.nan_to_num(imported, nan=-1).astype(int)
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(schema.classes, dtype=str))), None
    if schema.case_outcomes and schema.outcome_kind == OutcomeKind.YES_NO:
        found = portfolio.case_outcomes.filter(added_in__lte=version).order_by("pk")
        latest = {(e, end): o for e, end, o in found.values_list("entity_id", "period_end", "outcome")}
        places = zip(rows.entity_ids.tolist(), rows.ends.tolist(), strict=True)
        recorded = np.array([latest.get(place) for place in places], float)
        if (uncertain := np.isnan(imported) & ~np.isnan(recorded)).any():
            return pd.Series(np.where(uncertain, recorded, imported)), pd.Series(uncertain)
    return pd.Series(imported) if schema.outcome_name else None, None
