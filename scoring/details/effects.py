"""How the strongest features move the scores."""

import numpy as np

from scoring.details.results import Axis, Effect
from scoring.features.feature import BLANK, Category, Feature
from scoring.features.ranks import percentiles
from scoring.outcomes.folds import Training
from scoring.outcomes.supervised import SupervisedRanker

_MOST_EFFECTS = 12
_MOST_AXES = 40
_STEPS = 12


def _strongest(usual: np.ndarray) -> list[int]:
    """The places of the features, by the mean size of their contributions."""
    return np.argsort(-np.abs(usual).mean(axis=0), kind="stable").tolist()


def effects(ranker: SupervisedRanker, training: Training) -> tuple[Effect, ...]:
    """Of the features that the first fold reads, so that a strong pair of figures has its curve too."""
    usual, preparation = ranker.usual_of_first_fold, ranker.folds.models[0].preparation
    features = (*ranker.design.features, *preparation.added)
    values = preparation.apply(training.take(slice(len(usual)))).values
    return tuple(
        _effect(features[place], values[:, place], usual[:, place])
        for place in _strongest(usual)[:_MOST_EFFECTS]
        if usual[:, place].any()
    )


def axes(ranker: SupervisedRanker) -> tuple[Axis, ...]:
    """An axis is known by its label, since a figure and its change share their code."""
    own = ranker.design.features
    features = [own[place] for place in _strongest(ranker.usual_of_first_fold) if place < len(own)]
    return tuple(Axis(f.label, f.label) for f in features if not isinstance(f, Category))[:_MOST_AXES]


def _effect(feature: Feature, values: np.ndarray, parts: np.ndarray) -> Effect:
    blank, is_category = np.isnan(values), isinstance(feature, Category)
    few = len(np.unique(values)) <= _STEPS
    slots = values if is_category or few else np.floor(percentiles(values) * _STEPS)
    groups = [~blank & (slots == slot) for slot in np.unique(slots[~blank])]
    if is_category:
        groups = sorted(sorted(groups, key=lambda rows: -rows.sum())[:_STEPS], key=lambda r: parts[r].mean())
    middles = [float(np.median(values[rows])) for rows in groups]
    blanks = [blank] * bool(blank.any())
    return Effect(
        code=feature.code,
        label=feature.label,
        values=[None if is_category else middle for middle in middles] + [None for _ in blanks],
        labels=[feature.show(middle) for middle in middles] + [BLANK for _ in blanks],
        effects=[float(parts[rows].mean()) for rows in groups + blanks],
        rows=[int(rows.sum()) for rows in groups + blanks],
    )
