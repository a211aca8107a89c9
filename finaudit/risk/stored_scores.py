"""Scores as rows of a ranking, and back."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from io import BytesIO
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from finaudit.bulk import BATCH_ROWS, change_rows, insert_rows, large_cache
from finaudit.moments import one_moment
from finaudit.portfolios.data.schema import Schema
from finaudit.portfolios.data.tables import FrozenTable
from finaudit.portfolios.models import Entity, Snapshot
from finaudit.readers.observations.mapping import OutcomeKind
from finaudit.risk import orders, places
from finaudit.risk.columns import OF_THE_MODEL, Form, ListColumn, Values, model_values
from finaudit.risk.models import ModelRun, Ranking, Score, ScoreQuerySet
from finaudit.risk.tallies import Tallying
from scoring.concerns.signs import OF_STATEMENTS
from scoring.dataset import Dataset
from scoring.inputs.rows import known_rows, outcomes
from scoring.model import Model, Scores
from scoring.results.bands import Cutoffs
from scoring.results.report import Drift
from scoring.running.progress import Progress

# Each batch rewrites much of the indexes by entity and by name, so there are few. One takes under a second.
_SCORES_AT_ONCE = 30_000
_NUMBERS = ("score", "priority", "expected_loss", "exposure", "previous_score", "open_score")
_KEPT = ("entity_id", "is_latest", "is_listed", "outcome", "open_band", *_NUMBERS)


def store_ranking(
    run: ModelRun,
    snapshot: Snapshot,
    frozen: FrozenTable,
    model: Model,
    scores: Scores,
    drift: Sequence[Drift],
    progress: Progress,
) -> Ranking:
    """The ranking stays unseen until `publishing.publish_ranking`."""
    portfolio, values = snapshot.portfolio, model_values(scores)
    schema, entities = portfolio.schema_at(snapshot.version), portfolio.entities.all()
    table = score_table(schema, entities, frozen, values, scores.priority, listed_rows(frozen))
    previous = Ranking.objects.current_of(portfolio)
    comparable = previous if previous and previous.run.score_label == run.score_label else None
    add_history(table, comparable, comparable.scores.all() if comparable else Score.objects.none(), run)
    ranking = portfolio.rankings.create(
        run=run,
        snapshot=snapshot,
        version=snapshot.version,
        sha256=snapshot.sha256,
        cutoffs=asdict(model.cutoffs),
        muted=model.muted,
        watched=model.reference and model.reference.count(frozen.dataset),
        drift=[asdict(finding) for finding in drift],
        counts={},
        periods=[],
        model_columns=list(values),
        has_losses=scores.expected_loss is not None,
    )
    with large_cache():
        insert_scores(ranking, table, lambda done: progress(done / len(table), "Saving the ranking"))
        tallying = Tallying(ranking)
        tallying.add(ranking.scores.all())
    tallying.save(period_labels(table))
    places.follow(ranking, [], placed(table))
    return ranking


def insert_scores(
    ranking: Ranking, table: pd.DataFrame, each_batch: Callable[[int], object] | None = None
) -> None:
    fields, rows = ["ranking", "revision", *table.columns], _rows(ranking, table)
    insert_rows(Score, fields, rows, each_batch=each_batch, batch_rows=_SCORES_AT_ONCE)


def placed(table: pd.DataFrame) -> Iterator[places.Placed]:
    return zip(table.position.tolist(), table.is_listed.tolist(), table.period_end.tolist(), strict=True)


def period_labels(table: pd.DataFrame) -> dict[str, str]:
    periods = table.drop_duplicates("period_end")
    return dict(zip(periods.period_end, periods.period_label, strict=True))


def load_scores(ranking: Ranking) -> pd.DataFrame:
    """All scores of any ranking, riskiest first. `period_end` is ISO text, and blank without periods."""
    with one_moment():  # Its rows may be revised, or put away, at any time.
        ranking.refresh_from_db(fields=["cutoffs", "scores_file"])
        if not ranking.scores_file:
            return _read(ranking, ranking.scores.all())
    with ranking.scores_file.open() as file:
        return pd.read_parquet(BytesIO(file.read()))


def put_away(ranking: Ranking, each_batch: Callable[[int], object], *, keep: bool) -> None:
    """Delete the rows of a ranking that is not current. With `keep`, its scores stay in a file."""
    if keep and not ranking.scores_file:
        content, name = BytesIO(), f"runs/{ranking.portfolio_id}/{uuid4().hex}-scores.parquet"
        load_scores(ranking).to_parquet(content, index=False)
        ranking.scores_file = default_storage.save(name, ContentFile(content.getvalue()))
        ranking.save(update_fields=["scores_file"])
    ranking.tallies.all().delete()
    ranking.rulers.all().delete()
    with large_cache():
        change_rows(ranking.scores.all(), None, each_batch=each_batch, batch_rows=_SCORES_AT_ONCE)


def _read(ranking: Ranking, scores: ScoreQuerySet) -> pd.DataFrame:
    rows = scores.order_by("position").values_list(*_KEPT, Cast("period_end", TextField()))
    table = pd.DataFrame(list(rows), columns=[*_KEPT, "period_end"]).fillna({"period_end": ""})
    table = table.astype(dict.fromkeys(_NUMBERS, float) | {"is_latest": bool})
    return table.assign(band=list(map(str, Cutoffs(**ranking.cutoffs).bands(table.priority.to_numpy()))))


def listed_rows(frozen: FrozenTable) -> np.ndarray:
    """Each entity's latest observation, less those whose outcome is known, unless that leaves none."""
    latest = latest_rows(frozen)
    open_ = latest & ~known_rows(frozen.dataset)
    return open_ if open_.any() else latest


def latest_rows(frozen: FrozenTable) -> np.ndarray:
    return np.diff(frozen.entity_ids, append=-1) != 0


def period_ends(dataset: Dataset) -> pd.Series:
    """As in `load_scores`."""
    if dataset.period_end is None:
        return pd.Series("", dataset.keys.index)
    return dataset.period_end.dt.strftime("%Y-%m-%d").fillna("")


def score_table(
    schema: Schema,
    entities: QuerySet[Entity],
    frozen: FrozenTable,
    values: Values,
    priority: np.ndarray,
    listed: np.ndarray,
) -> pd.DataFrame:
    """A row for each observation, riskiest first, under the names of the fields of `Score`."""
    table = pd.DataFrame(
        {
            "entity_id": frozen.entity_ids,
            "period_end": period_ends(frozen.dataset),
            "period_label": frozen.period_labels,
            "outcome": _outcomes_in_words(schema, frozen.dataset),
            **{c.name: _stored(c, values.get(c.name)) for c in OF_THE_MODEL if c.form is not Form.BAND},
            "priority": priority,
            "is_latest": latest_rows(frozen),
            "is_listed": listed,
        }
    )
    names = {pk: name or key for pk, key, name in entities.values_list("pk", "key", "name")}
    keys = _falling(table, table.priority)
    return table.assign(
        position=keys,
        name_position=orders.by_name(map(names.__getitem__, frozen.entity_ids.tolist()), keys),
        **{f"{name}_position": _falling(table, table[name]) for name in OF_STATEMENTS if name in values},
    ).sort_values("position")


def _falling(table: pd.DataFrame, values: pd.Series) -> list[str]:
    return orders.falling(values.to_numpy(float), table.entity_id.to_numpy(), table.period_end.to_numpy())


def _outcomes_in_words(schema: Schema, dataset: Dataset) -> pd.Series:
    if dataset.outcome is None or schema.outcome_kind == OutcomeKind.YES_NO:
        words = pd.Series(outcomes(dataset)).map({0: "no", 1: "yes"})
    elif schema.outcome_kind == OutcomeKind.NUMBER:
        words = dataset.outcome.map("{:,.15g}".format, na_action="ignore")
    else:
        words = dataset.outcome
    return words.astype(object).fillna("").astype(str)


def add_history(table: pd.DataFrame, previous: Ranking | None, scores: ScoreQuerySet, run: ModelRun) -> None:
    """What each row scored before: a latest observation is compared with the entity's latest at that time."""
    table[["previous_score", "open_score"]], table[["band_before", "open_band"]] = np.nan, ""
    if previous and len(earlier := _read(previous, scores)):
        same = earlier.set_index(["entity_id", "period_end"]).index.get_indexer(
            pd.MultiIndex.from_frame(table[["entity_id", "period_end"]])
        )
        latest = table.entity_id.map(
            pd.Series(earlier.index, earlier.entity_id)[earlier.is_latest.to_numpy()]
        )
        then = earlier.reindex(np.where(table.is_latest, latest.fillna(-1), same).astype(int))
        then = then.set_axis(table.index)
        # Correcting one entity must not wipe out the change that every other one shows.
        untouched = (then.score == table.score) & (previous.run == run)
        table["previous_score"] = then.previous_score.where(untouched, then.score)
        table["band_before"] = then.band.fillna("")
        if previous.run == run:
            then, known = earlier.reindex(same).set_axis(table.index), table.outcome != ""
            table["open_score"] = then.score.where(then.outcome == "", then.open_score).where(known)
            table["open_band"] = then.band.where(then.outcome == "", then.open_band).where(known).fillna("")
    table["change_position"] = _falling(table, (table.score - table.previous_score).fillna(0))


def _stored(column: ListColumn, values: Any) -> Any:
    if values is None:
        return "" if column.form is Form.TEXT else None
    if column.form in (Form.REASONS, Form.CLASSES):
        return [json.dumps(value) if value else "[]" for value in values]
    return values


def _rows(ranking: Ranking, table: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(table), BATCH_ROWS):
        part = table.iloc[start : start + BATCH_ROWS].replace({"period_end": {"": None}})
        columns = (values.to_numpy(object, na_value=None).tolist() for _, values in part.items())
        yield from zip([ranking.pk] * len(part), [ranking.revision] * len(part), *columns, strict=True)
