"""The features that need no learning. Each reads only its own row and the same entity's earlier ones."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from scoring.dataset import LARGEST, Dataset
from scoring.features.accounts import Amount, Ratio, account_features
from scoring.features.blanks import find_causes
from scoring.features.columns import UNSEEN, Columns, ModelColumn, ValueKind
from scoring.features.feature import Age, Category, Date, Feature, Trend, unit_of, unit_of_amounts
from scoring.features.ranks import median_of
from scoring.features.record import EarlierOutcomes, Record
from scoring.inputs.exposure import exposures
from scoring.inputs.families import Facts, Family
from scoring.inputs.rows import entity_ids, find, period_days, period_name, previous_rows, row_ids
from scoring.people.features import Derived
from scoring.ranker import Muted
from scoring.results.report import DriftKind
from scoring.statements.figures import Figures
from scoring.statements.periods import Timeline, values_at


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """Rows by `features`.

    Attributes:
        muted: Where a value may not move the score, because a column behind it has changed meaning.
        causes: Why a ratio is blank, as from `find_causes`; otherwise -1.
        entities: Each row's `scoring.inputs.rows.entity_ids`.
        trained: Each row's position among the training rows, or -1 for a row to score.
        ids: Each row's `scoring.inputs.rows.row_ids`.
        families: The dataset's, from which each fold counts links to its own failures.
        exposure: Of each row, where the expected loss is money.
        filed: The figures of filings, in which each row has its place in `filed_rows`.
    """

    features: tuple[Feature, ...]
    values: np.ndarray
    muted: np.ndarray
    causes: np.ndarray
    entities: np.ndarray
    trained: np.ndarray
    ids: np.ndarray
    families: tuple[Family, ...]
    exposure: np.ndarray | None = None
    filed: Figures | None = None
    filed_rows: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.values)

    def remark(self, row: int, *features: Feature) -> str:
        """Such as ", from 3 months, annualised", for features that an interim filing gave."""
        if self.filed is None or self.filed_rows is None:
            return ""
        formulas = (feature.formula for feature in features if isinstance(feature, Amount))
        remarks = dict.fromkeys(self.filed.remark(formula, self.filed_rows.item(row)) for formula in formulas)
        return "".join(f", {remark}" for remark in remarks if remark)

    def take(self, rows: np.ndarray) -> "FeatureTable":
        return replace(self, **{name: a[rows] for name, a in vars(self).items() if isinstance(a, np.ndarray)})


@dataclass(frozen=True, eq=False)
class Design:
    """Which features a run reads. `trained` holds the sorted `row_ids` of its training rows."""

    columns: Columns
    items: dict[str, str]
    features: tuple[Feature, ...]
    trained: np.ndarray
    facts: Facts
    record: Record | None = None
    exposure: str | None = None

    @classmethod
    def choose(
        cls,
        dataset: Dataset,
        columns: Columns,
        rows: np.ndarray,
        record: Record | None = None,
        exposure: str | None = None,
    ) -> tuple[Self, FeatureTable]:
        """The design for these training rows, and the dataset's table. Only the `record` reads outcomes."""
        entities, days = entity_ids(dataset), period_days(dataset)
        items = {item: name for item, name in dataset.items.items() if name in columns.place}
        accounts = account_features(items, unit_of_amounts(dataset))
        # Without a balance sheet, a few ratios would lose much of what the amounts say.
        replacing = [f for f in accounts if "total_assets" in items or not isinstance(f, Ratio)]
        replaced = {name for feature in replacing for name in feature.columns}
        plain = [_feature(column, dataset) for column in columns.all if column.name not in replaced]
        facts = Facts.of(dataset, columns.place, rows, selected=True)
        features = [*accounts, *plain, *facts.features, *(record.features if record else ())]
        if np.mean(previous_rows(entities, days)[rows] >= 0) >= 0.25:
            features += [
                Trend(f.code, f"{f.label}, change", f.columns, unit=f.unit)
                for f in plain
                if type(f) is Feature
            ]

        draft = cls(
            columns, items, tuple(features), np.sort(row_ids(entities, days)[rows]), facts, record, exposure
        )
        table = draft.table(dataset, {})
        chosen: list[Feature] = []
        so_far = days <= days[rows].max()
        cells = {name: getattr(table, name) for name in ("values", "muted", "causes")}
        for place, feature in enumerate(features):
            if varies(known := table.values[:, place][rows]):
                # Closing the gaps in place saves a second copy of the table.
                for array in cells.values():
                    array[:, len(chosen)] = array[:, place]
                chosen.append(_with_peer(feature, known, table.values[:, place][so_far]))
        cells = {name: array[:, : len(chosen)] for name, array in cells.items()}
        table = replace(table, features=tuple(chosen), **cells)
        return replace(draft, features=table.features), table

    def table(self, dataset: Dataset, muted: Muted) -> FeatureTable:
        raw, entities, days = self.columns.read(dataset), entity_ids(dataset), period_days(dataset)
        previous = previous_rows(entities, days)
        figures = Figures(replace(dataset, items=self.items)) if self.items else None
        derived, ids = self.facts.read(dataset), row_ids(entities, days)
        derived = {**derived, **(self.record.read(dataset) if self.record else {})}
        values = np.empty((len(raw), len(self.features)), order="F")
        for place, feature in enumerate(self.features):
            if figures is not None and isinstance(feature, Amount):
                values[:, place] = figures.compute(feature.formula)
                continue
            if isinstance(feature, Derived | EarlierOutcomes):
                values[:, place] = derived[feature.code]
                continue
            own = raw[:, self.columns.place[feature.columns[0]]]
            if isinstance(feature, Trend):
                own = own.clip(-LARGEST, LARGEST)
                own = own - values_at(own, previous)
            values[:, place] = days - own if isinstance(feature, Age) else own
        unseen = (values == UNSEEN) & self._is_category
        causes = np.full(values.shape, -1, np.int8, order="F")
        if figures is not None:
            ratios = {place: f.formula for place, f in enumerate(self.features) if isinstance(f, Ratio)}
            blank = np.isnan(values)[:, list(ratios)]
            causes[:, list(ratios)] = find_causes(figures, list(ratios.values()), blank)
        trained = find(ids, self.trained)
        exposure = exposures(dataset, self.exposure) if self.exposure else None
        table = FeatureTable(
            self.features, values, unseen, causes, entities, trained, ids, dataset.families, exposure
        )
        if dataset.filed:
            table = replace(table, filed=figures, filed_rows=np.arange(len(table)))
        return self.muted(table, dataset, muted)

    def muted(self, table: FeatureTable, dataset: Dataset, muted: Muted) -> FeatureTable:
        """The dataset's table, with the features of these columns muted in the rows to score."""
        days = period_days(dataset)
        if not muted or not (changes := self._changes(muted, days, table.trained)).any():
            return table
        previous = previous_rows(table.entities, days)
        last_year = Timeline(dataset).earlier() if self.items else previous
        return replace(table, muted=table.muted | self._affected(changes, previous, last_year))

    @cached_property
    def _is_category(self) -> np.ndarray:
        return np.array([isinstance(feature, Category) for feature in self.features], bool)

    def _changes(self, muted: Muted, days: np.ndarray, trained: np.ndarray) -> np.ndarray:
        """Rows by columns: 0 where a column means what it did, 1 in another unit, 2 otherwise changed."""
        periods, period_of_row = np.unique(days, return_inverse=True)
        changes = np.zeros((len(periods), len(self.columns.all)), np.int8)
        for period, day in enumerate(periods.tolist()):
            for name, change in muted.get(period_name(day), {}).items():
                changes[period, self.columns.place[name]] = 1 if change == DriftKind.UNIT else 2
        return changes[period_of_row] * (trained < 0)[:, None]

    def _affected(self, changes: np.ndarray, previous: np.ndarray, last_year: np.ndarray) -> np.ndarray:
        affected = np.empty((len(changes), len(self.features)), bool)
        for place, feature in enumerate(self.features):
            sources = [self.columns.place[name] for name in feature.columns if name in self.columns.place]
            read = own = changes[:, sources]
            earlier = last_year if isinstance(feature, Amount) else previous
            for _ in range(feature.years_back if isinstance(feature, Amount) else isinstance(feature, Trend)):
                read = np.hstack([own, read[np.where(earlier >= 0, earlier, np.arange(len(own)))]])
            # A ratio survives when all its amounts have moved to another unit together.
            survives = (read == 1).all(axis=1) & isinstance(feature, Ratio)
            affected[:, place] = read.any(axis=1) & ~survives
        return affected


def varies(values: np.ndarray) -> bool:
    """Whether there are two different values, of which blank is one."""
    return bool((values != values[0]).any() and not np.isnan(values).all())


def _with_peer(feature: Feature, known: np.ndarray, so_far: np.ndarray) -> Feature:
    """With the portfolio's median `so_far`, whatever the outcomes, or the levels of the training rows."""
    if not isinstance(feature, Category):
        return replace(feature, peer=median_of(so_far))
    blank = len(feature.levels)
    counts = np.bincount(np.fmin(known, blank).astype(int), minlength=blank + 1)
    return replace(feature, peer=float(counts[:blank].argmax()), shares=tuple((counts / len(known)).tolist()))


def _feature(column: ModelColumn, dataset: Dataset) -> Feature:
    name = column.name
    if column.kind is ValueKind.CATEGORY:
        return Category(name, name, (name,), levels=column.levels)
    if column.kind is ValueKind.DATE:
        return (Date if dataset.period_end is None else Age)(name, name, (name,))
    return Feature(name, name, (name,), unit=unit_of(dataset, name))
