"""Scores in order, written as a ranking that no reader sees yet."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from datetime import date
from io import BytesIO
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef

from finaudit.bulk import BATCH_ROWS, change_rows, insert_rows, large_cache
from finaudit.portfolios.data.schema import Schema
from finaudit.portfolios.data.tables import FrozenTable
from finaudit.portfolios.models import Portfolio, Snapshot
from finaudit.readers.observations.mapping import OutcomeKind
from finaudit.risk.columns import OF_THE_MODEL, Form, ListColumn, Values, model_values
from finaudit.risk.models import BAND_CHOICES, ModelRun, Ranking, Score, Tally
from scoring.concerns.signs import OF_STATEMENTS
from scoring.dataset import Dataset
from scoring.inputs.rows import known_rows, outcomes
from scoring.model import Model, Scores
from scoring.results.report import Drift
from scoring.running.progress import Progress

# Years of 52 weeks end up to six days early.
OLD_AFTER_DAYS = 359
# Each batch rewrites much of the indexes by entity and by name, so there are few. One takes under a second.
_SCORES_AT_ONCE = 30_000
_KEPT = ["entity_id", "period_end", "is_latest", "is_listed", "outcome", "rank", "previous_score"]


def store_ranking(
    run: ModelRun,
    snapshot: Snapshot,
    frozen: FrozenTable,
    model: Model,
    scores: Scores,
    drift: Sequence[Drift],
    progress: Progress,
) -> Ranking:
    """The ranking stays unseen until `services.publish_ranking`."""
    portfolio = snapshot.portfolio
    values = model_values(scores)
    table = _in_order(portfolio, snapshot, frozen, values, scores.priority)
    previous = Ranking.objects.current_of(portfolio)
    comparable = previous if previous and previous.run.score_label == run.score_label else None
    _add_changes(table, comparable, run)
    listed = table.band[table.is_listed].value_counts()
    periods = table[table.period_end != ""].drop_duplicates("period_end").sort_values("period_end")
    kept = BytesIO()
    table[[*_KEPT, *(name for name in values if "reason" not in name)]].to_parquet(kept, index=False)
    ranking = portfolio.rankings.create(
        run=run,
        snapshot=snapshot,
        cutoffs=asdict(model.cutoffs),
        old_until=_old_until(table),
        muted=model.muted,
        drift=[asdict(finding) for finding in drift],
        counts={band: int(listed.get(band, 0)) for band in BAND_CHOICES},
        periods=periods[["period_end", "period_label"]].to_numpy()[::-1].tolist(),
        model_columns=list(values),
        has_losses=scores.expected_loss is not None,
        scores_file=default_storage.save(
            f"runs/{portfolio.pk}/{uuid4().hex}-scores.parquet", ContentFile(kept.getvalue())
        ),
    )
    Tally.objects.bulk_create(_tallies(ranking, table), batch_size=500)
    with large_cache():
        insert_rows(
            Score,
            ["ranking", *table.columns],
            _rows(ranking, table),
            each_batch=lambda done: progress(done / len(table), "Saving the ranking"),
            batch_rows=_SCORES_AT_ONCE,
        )
    return ranking


def load_scores(ranking: Ranking) -> pd.DataFrame:
    """All scores of any ranking, riskiest first. `period_end` is ISO text, and blank without periods."""
    with ranking.scores_file.open() as file:
        return pd.read_parquet(BytesIO(file.read()))


def listed_rows(frozen: FrozenTable) -> np.ndarray:
    """Each entity's latest observation, less those whose outcome is known, unless that leaves none."""
    latest = _latest(frozen.entity_ids)
    open_ = latest & ~known_rows(frozen.dataset)
    return open_ if open_.any() else latest


def _latest(entity_ids: np.ndarray) -> np.ndarray:
    return np.append(entity_ids[1:] != entity_ids[:-1], True)


def period_ends(dataset: Dataset) -> pd.Series:
    """As in `load_scores`."""
    if dataset.period_end is None:
        return pd.Series("", dataset.keys.index)
    return dataset.period_end.dt.strftime("%Y-%m-%d").fillna("")


def remove_leftovers(portfolio: Portfolio, each_batch: Callable[[int], object]) -> None:
    """Remove what dead attempts wrote, and the rows of rankings that only their file need keep."""
    retired = portfolio.rankings.filter(
        Exists(Score.objects.filter(ranking=OuterRef("pk"))), is_current=False
    )
    for ranking in retired:
        with large_cache():
            change_rows(ranking.scores.all(), None, each_batch=each_batch, batch_rows=_SCORES_AT_ONCE)
    Tally.objects.filter(ranking__portfolio=portfolio, ranking__is_current=False).delete()
    for ranking in portfolio.rankings.filter(published_at=None):
        ranking.scores_file.delete(save=False)
        ranking.delete()
    for run in portfolio.runs.filter(finished_at=None):
        run.model_file.delete(save=False)
        run.report_file.delete(save=False)
        run.delete()


def _in_order(
    portfolio: Portfolio, snapshot: Snapshot, frozen: FrozenTable, values: Values, priority: np.ndarray
) -> pd.DataFrame:
    """A row for each observation, riskiest first. The index is its position in the snapshot."""
    dataset, ids = frozen.dataset, frozen.entity_ids
    table = pd.DataFrame(
        {
            "entity_id": ids,
            "period_end": period_ends(dataset),
            "period_label": frozen.period_labels,
            "outcome": _outcomes_in_words(portfolio.schema_at(snapshot.version), dataset),
            **{c.name: _stored(c, values.get(c.name)) for c in OF_THE_MODEL},
            "is_latest": _latest(ids),
            "is_listed": listed_rows(frozen),
        }
    )
    names = {
        pk: (name or key).casefold() for pk, key, name in portfolio.entities.values_list("pk", "key", "name")
    }
    places = {pk: place for place, pk in enumerate(sorted(names, key=names.__getitem__))}
    table["name_position"] = _places(table.entity_id.map(places))
    table = table.iloc[np.lexsort((table.name_position, -priority))]
    period_rank = table.groupby("period_end", sort=False).cumcount() + 1
    rank, assessed = table.is_listed.cumsum().where(table.is_listed, period_rank), table.score.notna()
    return table.assign(
        position=np.arange(1, len(table) + 1),
        period_rank=period_rank.astype("Int64").where(assessed),
        rank=rank.astype("Int64").where(assessed),
        **{f"{name}_position": _places(-table[name].fillna(-1)) for name in OF_STATEMENTS if name in values},
    )


def _outcomes_in_words(schema: Schema, dataset: Dataset) -> pd.Series:
    if dataset.outcome is None or schema.outcome_kind == OutcomeKind.YES_NO:
        words = pd.Series(outcomes(dataset)).map({0: "no", 1: "yes"})
    elif schema.outcome_kind == OutcomeKind.NUMBER:
        words = dataset.outcome.map("{:,.15g}".format, na_action="ignore")
    else:
        words = dataset.outcome
    return words.astype(object).fillna("").astype(str)


def _add_changes(table: pd.DataFrame, previous: Ranking | None, run: ModelRun) -> None:
    """What each row scored before: a latest observation is compared with the entity's latest at that time."""
    table["previous_score"], table["previous_band"] = np.nan, ""
    if previous:
        then = load_scores(previous)
        same = then.set_index(["entity_id", "period_end"]).index.get_indexer(
            pd.MultiIndex.from_frame(table[["entity_id", "period_end"]])
        )
        latest = table.entity_id.map(pd.Series(then.index, then.entity_id)[then.is_latest.to_numpy()])
        then = then.reindex(np.where(table.is_latest, latest.fillna(-1), same).astype(int)).set_axis(
            table.index
        )
        # Correcting one entity must not wipe out the change that every other one shows.
        untouched = (then.score == table.score) & (previous.run == run)
        table["previous_score"] = then.previous_score.where(untouched, then.score)
        table["previous_band"] = then.band.fillna("")
    table["change_position"] = _places((table.previous_score - table.score).fillna(0))


def _stored(column: ListColumn, values: Any) -> Any:
    if values is None:
        return "" if column.form is Form.TEXT else None
    if column.form in (Form.REASONS, Form.CLASSES):
        return [json.dumps(value) if value else "[]" for value in values]
    return values


def _old_until(table: pd.DataFrame) -> date | None:
    """A year before the newest tenth of the list, so that one early report does not make all others old."""
    ends = table.period_end[table.is_listed & (table.period_end != "")].to_numpy("datetime64[D]")
    return (np.sort(ends)[len(ends) * 9 // 10] - OLD_AFTER_DAYS).item() if len(ends) else None


def _tallies(ranking: Ranking, table: pd.DataFrame) -> Iterator[Tally]:
    amounts = table[["expected_loss", "exposure"]].astype(float)
    amounts = amounts.assign(rows=1, with_exposure=amounts.exposure.notna())
    for tally in amounts.groupby([table[name] for name in Tally.BY]).sum().reset_index().to_dict("records"):
        yield Tally(ranking=ranking, **tally | {"period_end": tally["period_end"] or None})


def _places(values: pd.Series) -> pd.Series:
    return values.rank(method="first").astype(int)


def _rows(ranking: Ranking, table: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(table), BATCH_ROWS):
        part = table.iloc[start : start + BATCH_ROWS].replace({"period_end": {"": None}})
        columns = (values.to_numpy(object, na_value=None).tolist() for _, values in part.items())
        yield from zip([ranking.pk] * len(part), *columns, strict=True)
