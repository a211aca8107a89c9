"""Distress and misstatement side by side, whatever a table of statements is ranked by."""

from typing import TYPE_CHECKING, Any

import numpy as np

from scoring.concerns.directed import SignRanker
from scoring.concerns.readings import Readings
from scoring.dataset import Dataset
from scoring.inputs.exposure import exposures
from scoring.inputs.families import with_evidence
from scoring.ranker import Assessment
from scoring.results.explanations import reasons_of

if TYPE_CHECKING:
    from scoring.model import Model


def columns_beside(
    model: "Model", assessment: Assessment, dataset: Dataset, rows: np.ndarray
) -> dict[str, Any]:
    """The fields of `Beside` for these rows, given the model's own assessment of the dataset."""
    readings, columns = Readings(dataset), dict[str, Any]()
    if model.exposure:
        columns["exposure"] = exposures(dataset, model.exposure)[rows]
    if len(readings.industry_names) > 1:
        columns["industry"] = np.array(readings.industry_names, object)[readings.industries[rows]].tolist()
    if coverage := assessment.coverage:
        columns["coverage"] = coverage.computed[rows] / coverage.possible[rows]
    for concern, each in model.concerns.items():
        assert isinstance(each.ranker, SignRanker)
        judged = assessment if each is model else with_evidence(each.ranker.judge(readings), dataset)
        columns[concern] = judged.scores[rows]
        columns |= {part: scores[rows] for part, scores in judged.parts.items()}
        if each is not model:
            found = reasons_of(judged, rows, each.cutoffs.high, most=1)
            columns[f"{concern}_reason"] = [reasons[0].sentence if reasons else "" for reasons in found]
    return columns
