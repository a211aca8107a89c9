"""Segment a snapshot and store, still unseen, all that the pages will show."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustering import segmentation as library
from clustering.cohorts import build_cohorts, calendar_periods
from clustering.groups import Group
from clustering.maps import Map, draw_map, thin
from clustering.misfits import check_industries, find_misfits
from clustering.nearest import CHUNK, nearest_entities
from clustering.settings import MapProjection, Settings
from clustering.table import without_outcome_counts
from finaudit.bulk import change_rows, insert_rows
from finaudit.peers.earlier import recall
from finaudit.peers.models import Cohort, PeerBasis, Placement, Profile, Segmentation
from finaudit.peers.packing import pack_spreads
from finaudit.portfolios.data.snapshots import load_snapshot, take_snapshot
from finaudit.portfolios.data.tables import FrozenTable
from finaudit.portfolios.models import EntityKind, Portfolio
from finaudit.readers.observations.mapping import OutcomeKind
from finaudit.web.formats import number
from scoring.running.progress import Progress, part_of

NEIGHBOURS = 6
MAP_POINTS = 2_000


@dataclass(frozen=True)
class Built:
    """A stored segmentation, and the profiles and memories that publishing ties to their peer groups."""

    segmentation: Segmentation
    profiles: list[tuple[Group, Profile]]
    memories: dict[int, list[dict[str, Any]]]


def build(portfolio: Portfolio, settings: Settings, projection: MapProjection, progress: Progress) -> Built:
    progress(0.0, "Reading the data")
    _prune(portfolio)
    snapshot = take_snapshot(portfolio)
    frozen, schema = load_snapshot(snapshot), portfolio.schema_at(snapshot.version)
    of_people = portfolio.entity_kind == EntityKind.PERSON
    past = recall(Segmentation.objects.active_in(portfolio), frozen, settings)
    found = library.segment(
        without_outcome_counts(frozen.dataset, schema.outcome_name) if of_people else frozen.dataset,
        settings,
        earlier=past.earlier,
        progress=part_of(progress, 0.1, 0.43),
    )

    progress(0.45, "Drawing the map")
    drawn = draw_map(found.space, projection)
    progress(0.5, "Looking for members that do not fit")
    misfits, industries = find_misfits(found), check_industries(found)
    kind, outcomes = schema.outcome_kind, frozen.dataset.outcome
    if outcomes is None:
        outcomes = pd.Series(np.nan, index=frozen.dataset.keys.index)
    labels = [found.table.choices.get(axis, axis) for axis in found.space.axes]
    moved = found.table.latest & (past.was_in >= 0) & (past.was_in != found.numbers)
    findings = {"misfits": list(map(asdict, misfits)), "industries": industries and asdict(industries)}
    segmentation = Segmentation.objects.create(
        portfolio=portfolio,
        version=snapshot.version,
        snapshot_sha256=snapshot.sha256,
        method=settings.method,
        requested_k=settings.k,
        columns=list(settings.columns),
        projection=projection,
        k=found.k,
        suggested_k=found.suggested_k,
        stability=found.stability,
        structure=found.structure,
        entity_count=int(found.table.latest.sum()),
        row_count=len(found.numbers),
        moved_count=int(moved.sum()),
        misfit_count=len(misfits),
        has_industries=bool(found.table.industries.any()),
        has_outcomes=bool(outcomes.notna().any()),
        layout={
            "figures": [asdict(figure) for figure in found.table.figures],
            "used": [*found.space.figures, *found.space.categories],
            "sharpening": asdict(found.space.sharpening),
            "explained": drawn.explained,
            "leaning": [labels[place] for place in np.argmax(drawn.loadings, axis=0)]
            if drawn.loadings
            else [],
        },
        diagnostics={
            "candidates": [asdict(each) for each in found.candidates],
            "tree": [asdict(branch) for branch in found.tree],
            "loadings": list(zip(labels, drawn.loadings, strict=False)),
            "left_out": list(found.space.left_out.items()),
            "choices": list(found.table.choices.items()),
        },
        findings_json=json.dumps(findings, separators=(",", ":"), allow_nan=False),
    )

    moves = pd.Series(past.was_in).where(moved).astype("Int64")
    _store_rows(segmentation, found, frozen, drawn, _in_words(outcomes, kind), moves, progress)
    profiles = [
        Profile(
            segmentation=segmentation,
            description=group.description,
            size=group.size,
            outcomes=_summarise(outcomes[found.numbers == group.number].dropna(), kind),
            traits=[vars(trait) | {"figure": trait.figure.name} for trait in group.traits],
            categories=list(map(asdict, group.mixes)),
            typical=frozen.entity_ids[list(group.typical)].tolist(),
            industries=group.industries,
        )
        for group in found.groups
    ]
    return Built(segmentation, list(zip(found.groups, profiles, strict=True)), past.memories)


def _prune(portfolio: Portfolio) -> None:
    """Remove replaced and abandoned segmentations. Waiting until now let pages that were reading finish."""
    for old in portfolio.segmentations.exclude(state=Segmentation.State.ACTIVE).only("pk", "portfolio"):
        change_rows(old.placements.all(), None)
        change_rows(old.cohorts.all(), None)
        old.delete()


def _in_words(outcome: pd.Series, kind: OutcomeKind) -> pd.Series:
    """Each row's outcome as text, empty where it is unknown."""
    if kind == OutcomeKind.YES_NO:
        outcome = outcome.map({0.0: "no", 1.0: "yes"})
    elif kind != OutcomeKind.CLASSES:
        outcome = outcome.map(number, na_action="ignore")
    return outcome.astype(object).fillna("")


def _summarise(known: pd.Series, kind: OutcomeKind) -> str:
    if known.empty:
        return ""
    if kind == OutcomeKind.YES_NO:
        # An inquiry marks only those whose outcome is yes, and "100%" would then read as all of the group.
        share = f"of {len(known):,} ({known.mean():.1%})" if not known.all() else ""
        return f"{known.sum():,.0f} yes {share}".strip()
    if kind == OutcomeKind.CLASSES:
        return ", ".join(f"{count:,} {name}" for name, count in known.value_counts().head(5).items() if count)
    return f"Mean {number(known.mean())} of {len(known):,}"


def _store_rows(
    segmentation: Segmentation,
    found: library.Segmentation,
    frozen: FrozenTable,
    drawn: Map,
    outcomes: pd.Series,
    moves: pd.Series,
    progress: Progress,
) -> None:
    table, dataset, rows = found.table, frozen.dataset, np.arange(len(found.numbers))
    values = table.values[[figure.name for figure in table.figures]].to_numpy("<f8")
    periods = calendar_periods(dataset)
    progress(0.55, "Finding each entity's nearest neighbours")
    neighbours = nearest_entities(found.space.points, table.entities, NEIGHBOURS).astype("<i4")
    plain = pd.DataFrame(
        {
            "segmentation": segmentation.pk,
            "row": rows,
            "entity": frozen.entity_ids,
            "period_end": None if dataset.period_end is None else dataset.period_end.dt.strftime("%Y-%m-%d"),
            "period_label": frozen.period_labels,
            "period": periods,
            "latest": table.latest,
            "number": found.numbers,
            "moved_from": moves,
            "industry": table.industries,
            "outcome": outcomes,
            "x": drawn.xy[:, 0].astype(float).round(3),
            "y": drawn.xy[:, 1].astype(float).round(3),
            "on_map": np.isin(rows, thin(rows[table.latest], found.numbers, MAP_POINTS)),
            "on_outcome_map": np.isin(rows, _judged(outcomes, table.entities)),
        }
    )

    def placements() -> Iterator[tuple[Any, ...]]:
        for start in range(0, len(rows), CHUNK):
            part = plain.iloc[start : start + CHUNK].to_numpy(object, na_value=None).tolist()
            for row, cells in enumerate(part, start):
                yield (*cells, values[row].tobytes(), neighbours[row].tobytes())

    def report(done: int) -> None:
        progress(0.65 + 0.25 * done / len(rows), "Storing the groups")

    insert_rows(Placement, [*plain.columns, "values", "neighbours"], placements(), each_batch=report)

    keys = {
        PeerBasis.GROUP: found.numbers.astype(str),
        PeerBasis.INDUSTRY: table.industries,
        PeerBasis.PORTFOLIO: np.full(len(rows), PeerBasis.PORTFOLIO.value),
    }
    cohorts = (
        (segmentation.pk, cohort.period, basis.value, cohort.key, cohort.size, pack_spreads(cohort.spreads))
        for basis in PeerBasis
        for cohort in build_cohorts(values, periods, keys[basis], table.entities)
    )
    insert_rows(
        Cohort,
        ["segmentation", "period", "basis", "key", "size", "spreads"],
        cohorts,
        each_batch=lambda done: progress(0.92, "Summarising the peers of each period"),
        batch_rows=200,
    )


def _judged(outcomes: pd.Series, entities: np.ndarray) -> np.ndarray:
    """A sample of each entity's last row with a known outcome. A rare "yes" must not be thinned away."""
    known = outcomes[outcomes != ""]
    last = known[~pd.Series(entities).loc[known.index].duplicated(keep="last")]
    shuffled = last.sample(frac=1, random_state=0)
    return shuffled.index[:MAP_POINTS].union(shuffled.index[shuffled == "yes"][: MAP_POINTS // 4]).to_numpy()
