"""The weights of a linear model, with odds ratios."""

import math

import numpy as np
from scipy import special

from scoring.details.results import Coefficient, Coefficients
from scoring.features.feature import Category, Feature
from scoring.learners.linear import FittedLinear
from scoring.learners.pipeline import FittedPipeline
from scoring.learners.recipes import Recipe
from scoring.learners.recoding import Recoding
from scoring.outcomes.folds import Fold
from scoring.outcomes.study import Study

_Z = float(special.ndtri(0.975))
# In log-odds for a standard deviation. Only columns that separate the outcomes, or near twins, get there.
_UNBOUNDED = 50


def coefficients(study: Study, recipe: Recipe, example: Fold, seed: int) -> Coefficients | None:
    """None unless the `example` is linear. Weights of a numeric outcome are in its own unit."""
    if not isinstance(getattr(example.fitted[0], "core", None), FittedLinear):
        return None
    training, event = study.training, study.event
    whole = Fold.fit(recipe, training, np.ones(len(training.rows), bool), (seed, 2**32 - 1), thin=False)
    fitted = whole.fitted[0]
    assert isinstance(fitted, FittedPipeline) and isinstance(fitted.core, FittedLinear)
    core, recoding, gain = fitted.core, fitted.recoding, fitted.gain * event.scale
    spreads = recoding.apply(whole.preparation.apply(training.take()).matrix).std(axis=0)
    units = np.append(recoding.scale, np.ones(len(recoding.flagged))) / gain
    labels = _labels((*study.design.features, *whole.preparation.added), recoding)
    terms = [
        _term(labels[place], core, place, units[place], gain * spreads[place])
        for place in np.argsort(-np.abs(core.weights) * spreads, kind="stable")
        if core.weights[place] and spreads[place]
    ]
    at_zero = fitted.offset + fitted.gain * core.margins(_origin(recoding))[0]
    unit = "standard deviation of the figure's ranks" if recoding.curves else "unit of the figure"
    moves = "the log-odds" if core.log_odds else "the margin" if event.amounts is None else "the outcome"
    note = f"Each weight is what one more {unit} adds to {moves}, all else being equal."
    if np.isfinite(recoding.high).any():
        note += " Extreme values were pulled in first."
    if unused := len(labels) - len(terms):
        note += f" Columns without a weight: {unused}."
    if core.errors is not None:
        note += " Intervals take the rows as independent, and do not allow for any selection of figures."
        if (core.errors * spreads > _UNBOUNDED).any():
            note += " A weight with a vast standard error has no reliable size: choose a penalty."
    return Coefficients(float(event.centre + event.scale * at_zero), tuple(terms), unit, note, core.aic)


def _origin(recoding: Recoding) -> np.ndarray:
    """The columns of a row in which every figure is zero and no flag is set."""
    return np.append(-recoding.centre / recoding.scale, np.zeros(len(recoding.flagged)))[None]


def _term(label: str, core: FittedLinear, place: int, unit: float, spread: float) -> Coefficient:
    value, standardised = float(core.weights[place] / unit), float(core.weights[place] * spread)
    ratio = math.exp(value) if core.log_odds and abs(value) < 700 else None
    if core.errors is None:
        return Coefficient(label, value, standardised, ratio)
    error = float(core.errors[place] / unit)
    chance = float(2 * special.ndtr(-abs(value) / error))
    return Coefficient(
        label, value, standardised, ratio, error, value - _Z * error, value + _Z * error, chance
    )


def _labels(features: tuple[Feature, ...], recoding: Recoding) -> list[str]:
    figures = [features[place] for place in recoding.figures]
    labels = [f"{f.label}, as its level's rate" if isinstance(f, Category) else f.label for f in figures]
    for place, level in zip(recoding.flagged, recoding.levels, strict=True):
        labels.append(features[place].say_blank() if np.isnan(level) else features[place].say(level))
    return labels
