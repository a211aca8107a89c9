"""Who does not fit: members far from their own group, and entities that resemble another industry."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from clustering.nearest import CHUNK, nearest
from clustering.segmentation import Segmentation
from clustering.settings import LISTED, NOISE
from scoring.features.ranks import median_of
from scoring.inputs.rows import rows_by_label

# A misfit lies at least this many times as far from its group's centre as the group's median member.
FAR = 2.5
VOTERS = 10
VOTES_TO_FLAG = 7
REFERENCE = 5_000
FEWEST_DECLARED = 30


@dataclass(frozen=True)
class OutlyingFigure:
    """A figure that puts a member far out: its value, and its group's median."""

    figure: str
    value: float
    median: float


@dataclass(frozen=True)
class Misfit:
    """`distance` is a multiple of the median member's. Noise is measured against the nearest group."""

    row: int
    group: int
    distance: float
    causes: tuple[OutlyingFigure, ...]


@dataclass(frozen=True)
class Lookalike:
    """An entity of whose `VOTERS` nearest neighbours `votes` declare the industry that it `resembles`."""

    row: int
    declared: str
    resembles: str
    votes: int


@dataclass(frozen=True)
class IndustryCheck:
    """`accuracy` is held out: no entity votes on itself. `baseline` always guesses the commonest industry."""

    accuracy: float
    baseline: float
    found: int
    lookalikes: tuple[Lookalike, ...]


def find_misfits(segmentation: Segmentation) -> tuple[Misfit, ...]:
    """The entities whose latest row is far from its group, furthest first. Blanks count for nothing."""
    space, table = segmentation.space, segmentation.table
    if not space.figures:
        return ()
    points, numbers = space.points[:, : len(space.figures)], segmentation.numbers.copy()
    middles = {n: np.median(points[rows], axis=0) for n, rows in rows_by_label(numbers).items() if n != NOISE}
    if (noise := numbers == NOISE).any():
        closest = nearest(np.array(list(middles.values())), points[noise])[1][:, 0]
        numbers[noise] = np.array(list(middles))[closest]

    misfits = []
    for number, rows in rows_by_label(numbers).items():
        # Each figure is judged by its spread in the group, floored so that a near-constant one cannot decide.
        spread = np.maximum(points[rows].std(axis=0), 0.15)
        deviations = np.nan_to_num((space.unclipped[rows] - middles[number]) / spread)
        distances = np.linalg.norm(deviations, axis=1)
        usual = max(float(np.median(distances)), 1.0)
        far = np.flatnonzero((distances >= FAR * usual) & (distances >= 4) & table.latest[rows])
        median = cache(partial(_median_among, table.values, rows))
        for member in far[np.argsort(-distances[far])[:LISTED]]:
            share = (deviations[member] / distances[member]) ** 2
            leading = np.argsort(-share)[:3]
            names = [space.figures[axis] for axis in leading[share[leading] >= min(0.1, share.max())]]
            causes = tuple(
                OutlyingFigure(name, float(table.values[name].iat[rows[member]]), median(name))
                for name in names
            )
            misfits.append(Misfit(int(rows[member]), number, float(distances[member] / usual), causes))
    return tuple(sorted(misfits, key=lambda misfit: -misfit.distance)[:LISTED])


def _median_among(values: pd.DataFrame, rows: np.ndarray, figure: str) -> float:
    return median_of(values[figure].to_numpy()[rows])


def check_industries(segmentation: Segmentation) -> IndustryCheck | None:
    """Let each entity's nearest neighbours vote on its industry. None where too few declare one.

    Only latest rows take part, or an entity's own earlier periods would vouch for it.
    """
    table, space = segmentation.table, segmentation.space
    rows = np.flatnonzero(table.latest & (table.industries != ""))
    declared, names = pd.factorize(table.industries[rows])
    if len(rows) < FEWEST_DECLARED or len(names) < 2 or not space.figures:
        return None
    points = space.points[rows, : len(space.figures)]
    voters = np.random.default_rng(0).permutation(len(rows))[:REFERENCE]
    winners, votes, own_votes = (np.empty(len(rows), dtype=int) for _ in range(3))
    for start in range(0, len(rows), CHUNK):
        part = np.arange(start, min(start + CHUNK, len(rows)))
        near = voters[nearest(points[voters], points[part], VOTERS + 1)[1]]
        others = np.argsort(near == part[:, None], axis=1, kind="stable")[:, :VOTERS]
        ballots = declared[np.take_along_axis(near, others, axis=1)]
        agreeing = (ballots[:, :, None] == ballots[:, None, :]).sum(axis=2)
        winners[part] = ballots[np.arange(len(part)), agreeing.argmax(axis=1)]
        votes[part], own_votes[part] = agreeing.max(axis=1), (ballots == declared[part, None]).sum(axis=1)

    # An industry with a handful of members could never win a vote, so losing one says nothing about them.
    could_win = np.bincount(declared[voters], minlength=len(names))[declared] > VOTES_TO_FLAG
    odd = np.flatnonzero((votes >= VOTES_TO_FLAG) & (own_votes <= 1) & could_win)
    return IndustryCheck(
        accuracy=float((winners == declared).mean()),
        baseline=float(np.bincount(declared).max() / len(rows)),
        found=len(odd),
        lookalikes=tuple(
            Lookalike(int(rows[each]), names[declared[each]], names[winners[each]], int(votes[each]))
            for each in odd[np.argsort(-votes[odd], kind="stable")[:LISTED]]
        ),
    )
