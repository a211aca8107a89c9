"""One of a model's trees, as questions about the user's own values."""

import numpy as np

from scoring.details.results import Drawing, Node
from scoring.features.feature import Category, Feature, show_number, with_verb
from scoring.learners.forests import FittedForest
from scoring.learners.pipeline import FittedPipeline, Projected
from scoring.learners.trees import FittedTrees, described_trees
from scoring.outcomes.folds import Fold, Training

_LEVELS_OF_ONE_TREE = 5
_LEVELS_OF_MANY = 3
_ROWS = 20_000
_CODES_NAMED = 4


def drawing(fold: Fold, training: Training) -> Drawing | None:
    """This fold's first tree, with the known rows that reach each node. None without trees."""
    table, outcome = training.take(slice(_ROWS)), training.outcome[:_ROWS]
    features = (*table.features, *fold.preparation.added)
    core: object = getattr(fold.fitted[0], "members", fold.fitted)[0]
    if (trees := _trees_in(core)) is None:
        return None
    prepared = fold.preparation.apply(table)
    columns, owners = prepared.matrix, list(range(len(features)))
    if isinstance(core, FittedPipeline):
        columns, owners = core.recoding.apply(columns), core.recoding.owners.tolist()
        if isinstance(core.core, Projected):
            columns, owners = core.core.project(columns), []
    booster = trees.booster
    tree, *others = described_trees(booster[:1])
    count = booster.num_boosted_rounds() * (1 + len(others))
    levels, nodes = _LEVELS_OF_ONE_TREE if count == 1 else _LEVELS_OF_MANY, list[Node]()

    def add(node: int, rows: np.ndarray, depth: int) -> int:
        place, facts = len(nodes), (depth, len(rows), len(rows) / len(table), float(outcome[rows].mean()))
        nodes.append(Node(*facts))
        if tree["left_children"][node] < 0 or depth == levels:
            return place
        column, limit = tree["split_indices"][node], tree["split_conditions"][node]
        values = columns[rows, column].astype(np.float32)
        left = np.where(np.isnan(values), tree["default_left"][node], values < np.float32(limit)).astype(bool)
        if left.any() and not left.all():
            words, yes = f"Component {column + 1} is below {show_number(limit)}", left
            if owners:
                words, yes = _question(features[owners[column]], prepared.values[rows, owners[column]], left)
            children = [tree[f"{side}_children"][node] for side in ("left", "right")]
            first, second = children if yes is left else children[::-1]
            below = add(first, rows[yes], depth + 1), add(second, rows[~yes], depth + 1)
            nodes[place] = Node(*facts, words, *below)
        return place

    add(0, np.arange(len(table)), 0)
    which = "The tree" if count == 1 else f"The first of the {count} trees"
    return Drawing(
        tuple(nodes), f"{which} of one fold, to {levels} levels at most, on {len(table):,} known rows."
    )


def _trees_in(core: object) -> FittedTrees | None:
    while isinstance(core, FittedPipeline | Projected):
        core = core.core
    return core.trees if isinstance(core, FittedForest) else core if isinstance(core, FittedTrees) else None


def _question(feature: Feature, values: np.ndarray, left: np.ndarray) -> tuple[str, np.ndarray]:
    """What tells the two sides apart, read from the rows so that no preparation has to be undone.

    Also the rows for which it is true: `left` itself, or the others.
    """
    blank = np.isnan(values)
    for side in (left, ~left):
        if blank[side].all():
            return feature.say_blank(), side
    if isinstance(feature, Category):
        side = min(left, ~left, key=lambda rows: len(np.unique(values[rows])))
        names = [feature.show(code) for code in np.unique(values[side & ~blank])]
        more = [f"{len(names) - _CODES_NAMED} others"] * (len(names) > _CODES_NAMED)
        words = " or ".join(names[:_CODES_NAMED] + more)
    else:
        side, words = left, f"below {feature.show(values[~left & ~blank].min())}"
    return f"{with_verb(feature.label)} {words}{', or blank' * bool(blank[side].any())}", side
