"""Sort a table's rows into peer groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from clustering import choice, quality
from clustering.choice import Candidate
from clustering.condensing import condense, count_distinct
from clustering.dendrogram import Branch
from clustering.groups import Group, describe_groups
from clustering.identity import Earlier, hold_borderline, number_groups
from clustering.methods import METHODS, NO_LABEL, Fit
from clustering.settings import NOISE, Settings, Structure
from clustering.sharpening import Sharpening
from clustering.space import Space, build_space, topic_space
from clustering.table import PeerTable, build_table
from scoring.dataset import Dataset
from scoring.errors import DataError
from scoring.inputs.rows import entity_ids, period_days
from scoring.running.progress import Progress, unheard


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The peer groups of a dataset.

    Attributes:
        numbers: The group number of each row.
        candidates: The gap, silhouette and elbow curves.
        suggested_k: What the gap statistic chose, even if the user or DBSCAN decided otherwise.
        stability: Agreement with groups formed on resamples: 1 is identical and 0 chance. None for one group.
        tree: The dendrogram, for the hierarchical method.
    """

    table: PeerTable
    space: Space
    numbers: np.ndarray
    groups: tuple[Group, ...]
    candidates: tuple[Candidate, ...]
    suggested_k: int
    stability: float | None
    structure: Structure
    tree: tuple[Branch, ...]

    @property
    def k(self) -> int:
        return sum(group.number != NOISE for group in self.groups)

    @property
    def names(self) -> pd.Series:
        """The name of each row's group."""
        return pd.Series(self.numbers).map({group.number: group.name for group in self.groups})


def segment(
    dataset: Dataset,
    settings: Settings | None = None,
    *,
    earlier: Earlier | None = None,
    progress: Progress = unheard,
) -> Segmentation:
    """Group every row. The result depends on neither the outcome nor the order of the rows.

    Pass `earlier` on a refresh, so that groups keep their numbers and names. Raises `DataError` where the
    table cannot be grouped.
    """
    settings = settings or Settings()
    settings.check(len(dataset))
    progress(0.0, "Scaling the figures")
    table = build_table(dataset, settings.columns)
    order = sampling_order(dataset, settings.seed)
    chosen = table.values[list(table.chosen)]
    space = (
        topic_space(chosen)
        if table.on_topics
        else build_space(chosen, order, table.entities, _settled(table, earlier))
    )
    tame = order[~space.wild[order]]
    with threadpool_limits(1):
        parts = [condense(part, tame) for part in np.hsplit(space.points, [len(space.figures)])]
    everyone = np.hstack(parts)
    points = everyone[tame]
    # Any category splits a table perfectly, so groups are counted on the figures alone where there are some.
    figures, sampled = points[:, : parts[0].shape[1] or None], table.entities[tame[: choice.SAMPLE]]
    loyal = earlier is not None and earlier.same_settings and bool((earlier.groups[tame] > NOISE).any())
    before = np.where(earlier.groups > NOISE, earlier.groups, NO_LABEL)[tame] if earlier and loyal else None

    # The fits are many and small, so threads cost more than they save.
    with threadpool_limits(1):
        progress(0.2, "Choosing the number of groups")
        candidates = choice.compare_ks(figures[: choice.SAMPLE], sampled, settings.seed)
        earlier_k = None if before is None or settings.k else len(np.unique(before[before != NO_LABEL]))
        suggested = choice.choose_k(candidates, len(np.unique(sampled)), earlier_k)
        k = settings.k or suggested
        if k > (distinct := count_distinct(points[: quality.SAMPLE])):
            raise DataError(
                f"{k} groups cannot be formed: only {distinct} rows differ once extreme values are "
                "set aside. Ask for fewer groups."
            )

        progress(0.5, "Forming the groups")
        method = METHODS[settings.method]
        fit = method(points, k, before, settings.seed)
        labels = fit.assign(everyone)

        def refit(sample: np.ndarray) -> Fit:
            return method(sample, min(k, count_distinct(sample)), None, settings.seed)

        progress(0.7, "Testing the groups on resamples")
        several = len(np.unique(labels[labels != NO_LABEL])) > 1
        stability = quality.stability(points, labels[tame], refit, settings.seed) if several else None

    progress(0.9, "Describing the groups")
    number_of = number_groups(labels, earlier)
    numbers = pd.Series(labels).map(number_of).to_numpy()
    if earlier and loyal:
        numbers = hold_borderline(everyone, numbers, earlier, dataset)
    return Segmentation(
        table=table,
        space=space,
        numbers=numbers,
        groups=describe_groups(table, space, numbers, earlier.names if earlier else {}),
        candidates=candidates,
        suggested_k=suggested,
        stability=stability,
        structure=quality.structure(figures, labels[tame]),
        tree=tuple(
            Branch(b.x, b.height, None if b.group is None else number_of.get(b.group)) for b in fit.tree
        ),
    )


def _settled(table: PeerTable, earlier: Earlier | None) -> Sharpening | None:
    """Each ratio matters to an accountant, and a few new rows must not change the scales under the groups."""
    if any(figure.is_ratio for figure in table.figures if figure.name in table.chosen):
        return Sharpening()
    if earlier and earlier.same_settings and (earlier.groups >= NOISE).mean() > 0.8:
        return earlier.sharpening
    return None


def sampling_order(dataset: Dataset, seed: int = 0) -> np.ndarray:
    """The rows shuffled by a hash of key and period, so that a sample outlasts the adding of rows."""
    when = pd.util.hash_array(period_days(dataset) + seed * 1_000_003)
    return np.argsort(pd.util.hash_array(entity_ids(dataset) ^ when), kind="stable")
