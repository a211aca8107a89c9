"""A small change, or new bands, made in the current ranking itself, at a cost that follows its own size.

A run has frozen what it needs of other entities, so only the changed entities' rows are scored again.
"""

import hashlib
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from math import inf

import numpy as np
import pandas as pd
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse

from finaudit.errors import Conflict
from finaudit.jobs.attempt import Attempt
from finaudit.portfolios.data.tables import FrozenTable, entity_table
from finaudit.portfolios.models import Entity, Observation, Portfolio
from finaudit.query_hints import looked_up
from finaudit.risk import places, publishing, stored_scores
from finaudit.risk.banding import Choice
from finaudit.risk.columns import model_values
from finaudit.risk.models import Ranking, Score, ScoreQuerySet, band_of
from finaudit.risk.moves import Moves
from finaudit.risk.orders import end_of
from finaudit.risk.stored_runs import model_behind
from finaudit.risk.tallies import Tallying
from scoring.evaluation.drift import Counts, Reference
from scoring.inputs.rows import known_rows
from scoring.results.words import counted

# A change is small up to a hundredth of the rows, within these limits. Fewer than 50 show no drift.
ALWAYS_SMALL, NEVER_SMALL = 50, 5_000
# After this share of the rows, all are scored again, which also renews the findings of drift.
MOST_RESCORED = 0.2


@dataclass(frozen=True)
class Rescored:
    """What takes the place of the rows of some entities, to bring a ranking up to `version`."""

    version: int
    sha256: str
    watched: Counts | None
    entities: list[int] = field(default_factory=list)
    table: pd.DataFrame | None = None
    columns: list[str] = field(default_factory=list)


def rescore(ranking: Ranking, portfolio: Portfolio) -> Rescored | None:
    """None if the change is large, or moves the scores or the listing of entities that it did not touch.

    Raises `UnreadableModel`.
    """
    then, version = ranking.version, portfolio.version
    schemas = portfolio.schema_at(then), portfolio.schema_at(version)
    if replace(schemas[0], excluded=schemas[1].excluded) != schemas[1]:
        return None
    entities = _changed_entities(ranking, portfolio)
    if entities is None or ranking.rescored + len(entities) > MOST_RESCORED * ranking.rows:
        return None
    sha256, watched = _chained(ranking, version, entities, schemas[1].excluded), ranking.watched
    if not entities:
        return Rescored(version, sha256, watched)

    def table_at(number: int) -> FrozenTable:
        return entity_table(portfolio, set(entities) - set(portfolio.schema_at(number).excluded), number)

    model, frozen = model_behind(ranking), table_at(version)
    if model.reference:
        if watched is None:
            return None
        watched = _recounted(model.reference, watched, table_at(then), frozen)
        if model.reference.muted(watched) != ranking.muted:
            return None
    listed = _listed(ranking, entities, frozen)
    if listed is None:
        return None
    if not len(frozen.dataset):
        return Rescored(version, sha256, watched, entities)
    scores = model.score(frozen.dataset)
    values, own = model_values(scores), Entity.objects.filter(pk__in=entities)
    table = stored_scores.score_table(schemas[1], own, frozen, values, scores.priority, listed)
    stored_scores.add_history(table, ranking, _rows_of(ranking, entities), ranking.run)
    return Rescored(version, sha256, watched, entities, table, list(values))


def revise(attempt: Attempt, ranking: Ranking, choice: Choice, rescored: Rescored | None = None) -> None:
    """All in the one transaction that ends the job. Raises `UnreadableModel`, and then changes nothing."""
    portfolio, before = ranking.portfolio, publishing.standing_of(ranking)
    with attempt.publish(
        url=reverse("risk:ranking", args=[portfolio.pk]), result={"model_run": ranking.run_id}
    ):
        unchanged = Ranking.objects.filter(pk=ranking.pk, is_current=True, revision=ranking.revision)
        if not unchanged.update(revision=ranking.revision + 1):
            raise Conflict("The ranking was replaced meanwhile.")
        ranking.revision, ranking.previous_cutoffs = ranking.revision + 1, ranking.cutoffs
        tallying, entities = Tallying(ranking), rescored.entities if rescored else []
        labels = _replace_rows(ranking, rescored, tallying) if rescored else {}
        # A capacity is filled afresh. Other cut-offs move only when a manager says so.
        if choice.capacity or not rescored:
            ranking.cutoffs = asdict(choice.cutoffs_of(ranking))
        crossing = _cross(ranking, tallying)
        tallying.save(labels)
        ranking.has_saved_bands, ranking.capacity = bool(choice.cutoffs), choice.capacity
        if outdated := ranking.scores_file.name:
            ranking.scores_file = ""
            transaction.on_commit(lambda: default_storage.delete(outdated), robust=True)
        among = [part.exclude(revision=ranking.revision) for part in crossing]
        among += [_rows_of(ranking, entities)] * bool(entities)
        left = set() if rescored is None or rescored.table is None else set(rescored.table.entity_id)
        moves = Moves(ranking, among, lost_entities=len(left) < len(entities), of_small_change=bool(rescored))
        done = f"scored {counted(len(entities), 'entity', 'entities')} again" if rescored else "got new bands"
        publishing.announce(attempt.job.user, moves, f"{ranking.run} {done}", before)


def _changed_entities(ranking: Ranking, portfolio: Portfolio) -> list[int] | None:
    most = min(max(ranking.rows // 100, ALWAYS_SMALL), NEVER_SMALL)
    since = (ranking.version + 1, portfolio.version)
    found = set(portfolio.schema_at(ranking.version).excluded) ^ set(portfolio.schema.excluded)
    for rows in (
        portfolio.observations.filter(added_in__range=since),
        portfolio.observations.filter(replaced_in__range=since),
        portfolio.case_outcomes.filter(added_in__range=since),
    ):
        ids = list(rows.values_list("entity", flat=True)[: most + 1])
        if len(ids) > most:
            return None
        found.update(ids)
    return sorted(found)


def _chained(ranking: Ranking, version: int, entities: list[int], excluded: tuple[int, ...]) -> str:
    """Of the hash so far, the version, and all that the changed entities now hold."""
    digest = hashlib.sha256(f"{ranking.sha256} {version}".encode())
    rows = Observation.objects.filter(entity__in=entities).published(version).order_by("entity", "period_end")
    fields = ("entity", "entity__key", "period_end", "period_months", "outcome", "loss", "texts")
    for figures, *others in rows.values_list("figures", *fields):
        if others[0] not in excluded:
            digest.update(f"\n{[*map(str, others[1:]), bytes(figures).hex()]}".encode())
    return digest.hexdigest()


def _recounted(reference: Reference, counts: Counts, gone: FrozenTable, new: FrozenTable) -> Counts:
    totals = {period: np.array(values) for period, values in counts.items()}
    for sign, frozen in ((-1, gone), (1, new)):
        for period, values in reference.count(frozen.dataset).items():
            totals[period] = totals.get(period, 0) + sign * np.array(values)
    return {period: values.tolist() for period, values in totals.items() if values.any()}


def _listed(ranking: Ranking, entities: list[int], frozen: FrozenTable) -> np.ndarray | None:
    """As `stored_scores.listed_rows` among all rows. None if the list changes its kind, or may be empty."""
    latest = stored_scores.latest_rows(frozen)
    open_ = latest & ~known_rows(frozen.dataset)
    others = ranking.scores.filter(is_listed=True).exclude(entity__in=entities).order_by("position")
    outcome = others.values_list("outcome", flat=True).first()
    if outcome is None or (outcome and open_.any()):
        return None
    return latest if outcome else open_


def _rows_of(ranking: Ranking, entities: list[int]) -> ScoreQuerySet:
    return ranking.scores.filter(entity__in=looked_up(entities))


def _replace_rows(ranking: Ranking, rescored: Rescored, tallying: Tallying) -> dict[str, str]:
    """Returns the labels of the new rows' periods."""
    rows, table = _rows_of(ranking, rescored.entities), rescored.table
    gone = list(rows.values_list("position", "is_listed", "period_end"))
    tallying.remove(rows)
    rows._raw_delete(Score.objects.db)
    if table is not None:
        stored_scores.insert_scores(ranking, table)
        tallying.add(rows)
    places.follow(ranking, gone, [] if table is None else stored_scores.placed(table))
    ranking.version, ranking.sha256, ranking.watched = rescored.version, rescored.sha256, rescored.watched
    ranking.rescored += len(rescored.entities)
    ranking.model_columns = list(dict.fromkeys([*ranking.model_columns, *rescored.columns]))
    return {} if table is None else stored_scores.period_labels(table)


def _cross(ranking: Ranking, tallying: Tallying) -> list[ScoreQuerySet]:
    """Tally anew the rows between the previous cut-offs and the present ones, and return them."""
    both, crossing = (ranking.previous_cutoffs, ranking.cutoffs), []
    for above, least in pairwise(sorted({inf, *both[0].values(), *both[1].values()}, reverse=True)):
        was, now = (band_of(least, cutoffs) for cutoffs in both)
        if was != now:
            crossing.append(ranking.scores.filter(position__gt=end_of(above), position__lte=end_of(least)))
            tallying.move(crossing[-1], out_of=was, into=now)
    return crossing
