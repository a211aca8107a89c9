"""Scores for rows that are not stored, by the same reading, merging and model as an import's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from math import isnan
from typing import Any
from uuid import uuid4

from finaudit.errors import Conflict, UserError
from finaudit.portfolios.data.tables import merged_table
from finaudit.portfolios.imports.remembered_mapping import remembered_mapping
from finaudit.portfolios.models import Portfolio
from finaudit.readers.names import fold, listed, quoted
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, Layout
from finaudit.readers.observations.reading import read
from finaudit.readers.table import Table
from finaudit.risk.columns import OF_THE_MODEL, Form, ListColumn, plain_reasons
from finaudit.risk.models import ModelRun, Ranking
from finaudit.risk.stored_runs import model_behind
from scoring.model import Model
from scoring.storage.archive import UnreadableModel


@dataclass(frozen=True)
class Scorer:
    """All that scoring needs of one ranking and one version of the data, neither of which ever changes."""

    portfolio: Portfolio
    run: ModelRun
    model: Model
    remembered: ColumnMapping

    def score(self, records: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """One result for each record, in their order. A lone one without a key is a new entity."""
        key = self.remembered.name_of(ColumnRole.KEY)
        if key and len(records) == 1 and fold(key) not in map(fold, records[0]):
            return [self.score([{**records[0], key: f"new {uuid4()}"}])[0] | {"key": ""}]
        table = Table.from_records(records)
        posted = read(table, _mapping(self.remembered, table), strict=True, checks=False)
        frozen, places = merged_table(self.portfolio, posted)
        if len(places) != len(records):
            raise UserError("A row belongs to an entity that the portfolio's imports set aside.")
        keys, labels = frozen.dataset.keys.tolist(), frozen.period_labels.tolist()
        return [
            {
                "key": keys[each.row],
                "period": labels[each.row],
                **{column.name: _plain(column, getattr(each, column.name)) for column in OF_THE_MODEL},
                "reasons": plain_reasons(each.reasons),
            }
            for each in self.model.explain(frozen.dataset, places.tolist(), change=False)
        ]


def _plain(column: ListColumn, value: Any) -> Any:
    """Blank as the ranking stores it."""
    if column.form is Form.TEXT:
        return value or ""
    return None if isinstance(value, float) and isnan(value) else value


def scorer_of(portfolio: Portfolio) -> Scorer:
    current = Ranking.objects.filter(portfolio=portfolio, is_current=True).values_list("pk", "updated_at")
    for ranking in current:
        return _scorer(portfolio, portfolio.version, *ranking)
    raise Conflict("This portfolio has no active model yet.")


@lru_cache(maxsize=8)
def _scorer(portfolio: Portfolio, version: int, ranking_id: int, updated_at: datetime) -> Scorer:
    """`version` and `updated_at` only tell the entries apart: a restored database reuses ids."""
    ranking = Ranking.objects.get(pk=ranking_id)
    try:
        model = model_behind(ranking)
    except UnreadableModel as error:
        raise Conflict(f"{error} Train the model again.") from error
    return Scorer(portfolio, ranking.run, model, remembered_mapping(portfolio) or ColumnMapping())


def _mapping(remembered: ColumnMapping, table: Table) -> ColumnMapping:
    known = {fold(column.name): column for column in remembered.columns}
    if unknown := [name for name in table.names if fold(name) not in known]:
        raise UserError(f"The portfolio has no column {listed(unknown)}.")
    columns = [known[fold(name)] for name in table.names]
    if not any(column.role == ColumnRole.KEY for column in columns):
        raise UserError(f"Each row needs its key, {quoted(remembered.name_of(ColumnRole.KEY) or 'entity')}.")
    unread = (ColumnRole.OUTCOME, ColumnRole.LOSS)
    return replace(
        remembered,
        columns=tuple(replace(c, role=ColumnRole.LEFT_OUT) if c.role in unread else c for c in columns),
        layout=Layout.OBSERVATIONS,
        item_column=None,
        amount_column=None,
        decimal=".",
    )
