"""The probability of each of several classes, in step with the score."""

from dataclasses import dataclass

import numpy as np

from scoring.features.table import FeatureTable
from scoring.outcomes.calibration import Blend, logistic
from scoring.outcomes.folds import Folds


@dataclass(frozen=True, eq=False)
class ClassModel:
    """One class against the rest. Where nothing is `learnt`, every row gets its `share` of the known rows."""

    name: str
    risky: bool
    share: float
    learnt: tuple[Folds, Blend] | None = None

    def chances(self, table: FeatureTable) -> np.ndarray:
        if self.learnt is None:
            return np.full(len(table), self.share)
        folds, blend = self.learnt
        return logistic(blend.margin(folds.predict(table)[:, :-1]))


@dataclass(frozen=True, eq=False)
class Classes:
    models: tuple[ClassModel, ...]

    def probabilities(self, table: FeatureTable, scores: np.ndarray) -> dict[str, np.ndarray]:
        shared = self.shared_out(scores, np.column_stack([model.chances(table) for model in self.models]))
        return {model.name: shared[:, place] for place, model in enumerate(self.models)}

    def shared_out(self, scores: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """Rows by classes: the risky ones share the score by their `chances`, and the others the rest."""
        risky = np.array([model.risky for model in self.models])
        parts = (scores / chances[:, risky].sum(axis=1), (1 - scores) / chances[:, ~risky].sum(axis=1))
        return chances * np.where(risky, parts[0][:, None], parts[1][:, None])
