"""Scoring and explaining with the fold models that learnt from outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from scoring.dataset import Dataset
from scoring.features.accounts import Amount, Ratio
from scoring.features.feature import Feature
from scoring.features.pairs import Pair, is_plain_figure
from scoring.features.table import Design, FeatureTable
from scoring.outcomes.calibration import Blend, logistic
from scoring.outcomes.classes import Classes
from scoring.outcomes.events import Definition
from scoring.outcomes.folds import Folds, Training
from scoring.outcomes.stand_ins import Ladder, weights_for
from scoring.ranker import Assessment, Attribution, Muted, Reason
from scoring.results.report import Importance
from scoring.running.blocks import blocks

_USUAL_ROWS = 1500
_STEPS = 8


@dataclass(frozen=True, eq=False)
class _Layout:
    """The features of all folds in one list, with those of a group side by side.

    Attributes:
        places: For each fold, where its features stand in the list.
        starts: Where each group begins, and then the length of the list.
    """

    features: Sequence[Feature]
    places: Sequence[np.ndarray]
    starts: list[int]


@dataclass(frozen=True, eq=False)
class SupervisedRanker:
    """Scores are probabilities.

    Attributes:
        groups: The result of `column_groups`.
        usual: What each feature contributes to the log-odds in a sample of the training rows.
        usual_margins: The log-odds of those rows.
        exact: False where the contributions are sampled.
        number: For a numeric outcome, what a margin of zero predicts and what each unit of margin adds.
        ladder: With it, the other features stand in for muted ones.
    """

    design: Design
    folds: Folds
    blend: Blend
    groups: dict[str, str]
    usual: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    usual_margins: np.ndarray = field(default_factory=lambda: np.empty(0))
    exact: bool = True
    number: tuple[float, float] | None = None
    classes: Classes | None = None
    definition: Definition = field(default_factory=Definition)
    ladder: Ladder | None = None

    def with_usual(self, training: Training) -> Self:
        sample = training.take(slice(_USUAL_ROWS))
        margins = self.blend.margin(self.folds.predict(sample)[:, :-1])
        usual = self._contributions(sample)[0].astype(np.float32)
        return replace(self, usual=usual, usual_margins=margins, ladder=Ladder.of(sample))

    def assess(self, dataset: Dataset, muted: Muted) -> Assessment:
        table = self.design.table(dataset, muted)
        return self.assessment(table, self.folds.predict(table))

    def assessment(self, table: FeatureTable, predicted: np.ndarray) -> Assessment:
        margins = self.blend.margin(predicted[:, :-1])
        if len(changed := np.flatnonzero(table.muted.any(axis=1))):
            for some in blocks(len(changed), len(table.features)):
                rows = table.take(changed[some])
                parts, _, muted = self._contributions(rows)
                taken_over, allowance = self._for_muted(rows, parts, muted)
                margins[changed[some]] += taken_over.sum(axis=1) + allowance
        scores = logistic(margins)
        sizes = predicted[:, -1] if any(fold.size is not None for fold in self.folds.models) else None
        shown, lack = scores, ""
        if table.exposure is not None:
            sizes = table.exposure * (1 if sizes is None else sizes.clip(max=1))
            shown = np.where(np.isnan(sizes), np.nan, scores)
            lack = f"Lacks {self.design.exposure}, so it has no expected loss"

        def attribute(rows: np.ndarray) -> Attribution:
            return self._attribute(table.take(rows), margins[rows])

        return Assessment(
            *(shown, attribute, None if sizes is None else scores * sizes),
            predicted=None if self.number is None else self.number[0] + self.number[1] * predicted[:, 0],
            classes=self.classes.probabilities(table, scores) if self.classes else {},
            lack=lack,
        )

    @property
    def usual_of_first_fold(self) -> np.ndarray:
        """The columns of `usual` for the design's own features, and then for those that the fold adds."""
        return self.usual[:, self._layout.places[0]]

    def importance(self) -> tuple[Importance, ...]:
        """By the mean size of each group's contribution to the log-odds."""
        layout, strength = self._layout, np.abs(self.usual).mean(axis=0)
        sizes = np.abs(np.add.reduceat(self.usual, layout.starts[:-1], axis=1)).mean(axis=0)
        found = []
        for group in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:
            start, end = layout.starts[group : group + 2]
            members = [
                layout.features[start + place] for place in np.argsort(-strength[start:end], kind="stable")
            ]
            columns = tuple(dict.fromkeys(name for member in members for name in member.columns))
            found.append(
                Importance(members[0].code, members[0].label, columns, float(sizes[group] / sizes.sum()))
            )
        return tuple(found)

    @cached_property
    def _layout(self) -> _Layout:
        def group(feature: Feature) -> tuple[bool, str]:
            if isinstance(feature, Amount):
                return True, feature.family
            return False, self.groups.get(feature.columns[0], feature.columns[0])

        of_folds = [(*self.design.features, *fold.preparation.added) for fold in self.folds.models]
        distinct = {(type(f), f.label): f for features in of_folds for f in features}
        features = sorted(distinct.values(), key=group)
        place = {(type(f), f.label): number for number, f in enumerate(features)}
        starts = [n for n, f in enumerate(features) if not n or group(f) != group(features[n - 1])]
        places = [np.array([place[type(f), f.label] for f in own]) for own in of_folds]
        return _Layout(features, places, [*starts, len(features)])

    @cached_property
    def _figures(self) -> dict[str, int]:
        """The place in the design of each column that may be one of a pair."""
        return {f.columns[0]: place for place, f in enumerate(self.design.features) if is_plain_figure(f)}

    def _contributions(self, table: FeatureTable) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Rows by the layout's features: their parts in the log-odds, their values, and which are muted."""
        parts = np.zeros((len(table), len(self._layout.features)))
        values, muted = np.full(parts.shape, np.nan), np.zeros(parts.shape, bool)
        answers = self.folds.each(table, lambda fold, rows: fold.contributions(rows, self.blend.weights))
        for number, rows, shares, (own_parts, prepared) in answers:
            cells = rows[:, None], self._layout.places[number]
            parts[cells] += shares * own_parts
            values[cells], muted[cells] = prepared.values, prepared.muted
        return parts, values, muted

    def _for_muted(
        self, table: FeatureTable, parts: np.ndarray, muted: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The log-odds that each other feature takes over from the muted ones, and those to add to the base.

        With the same features muted, training rows would then keep their mean score. Merely dropping parts
        would lower it: most of a rare event's risk lies with the few rows that have extreme values.
        """
        own, count = self._layout.places[0][: len(table.features)], parts.shape[1]
        masks, mask_of_row = np.unique(muted, axis=0, return_inverse=True)
        lost = np.array([self.usual[:, mask].sum(axis=1) for mask in masks], float)
        remaining, taken_over = self.usual_margins - lost, np.zeros(parts.shape)
        if self.ladder:
            terms = np.hstack([self.usual, self.ladder.ranks()])
            centred, usable = terms - terms.mean(axis=0), ~np.hstack([masks, masks[:, own]])
            weights = np.array([weights_for(a, centred, b) for a, b in zip(lost, usable, strict=True)])
            remaining += [terms @ each for each in weights]
            taken_over = weights[mask_of_row, :count] * parts
            taken_over[:, own] += weights[mask_of_row, count:] * self.ladder.ranks(table)
        wanted, allowance = logistic(self.usual_margins).mean(), np.zeros((len(masks), 1))
        for _ in range(_STEPS):
            mean = logistic(remaining + allowance).mean(axis=1, keepdims=True)
            allowance += np.log(wanted / (1 - wanted) * (1 - mean) / mean)
        return taken_over, allowance[mask_of_row, 0]

    def _attribute(self, table: FeatureTable, margins: np.ndarray) -> Attribution:
        parts, values, muted = self._contributions(table)
        if len(changed := np.flatnonzero(table.muted.any(axis=1))):
            parts[changed] += self._for_muted(table.take(changed), parts[changed], muted[changed])[0]
        layout = self._layout
        grouped = np.add.reduceat(parts, layout.starts[:-1], axis=1)
        total = grouped.sum(axis=1)
        scores, base = logistic(margins), logistic(margins - total)
        # Log-odds become points of probability at the slope of the chord from the base to the score.
        moved = np.abs(total) > 1e-9
        slope = np.where(moved, (scores - base) / np.where(moved, total, 1), scores * (1 - scores))
        causes = np.full(parts.shape, -1, np.int8)
        causes[:, layout.places[0][: len(table.features)]] = table.causes

        def describe(row: int, group: int) -> Reason:
            start = layout.starts[group]
            members = parts[row, start : layout.starts[group + 1]]
            leader = start + int(members.argmax() if grouped[row, group] > 0 else members.argmin())
            feature = layout.features[leader]
            if isinstance(feature, Ratio) and causes[row, leader] >= 0:
                return feature.blank_because(causes.item(row, leader))
            if isinstance(feature, Pair):
                places = [self._figures[name] for name in feature.columns]
                sides = [table.features[place] for place in places]
                return feature.reason_from(
                    values.item(row, leader),
                    sides,
                    table.values[row, places].tolist(),
                    table.remark(row, *sides),
                )
            value = values.item(row, leader)
            return feature.reason(value, "" if np.isnan(value) else table.remark(row, feature))

        return Attribution(base, grouped * slope[:, None], describe, self.exact)
