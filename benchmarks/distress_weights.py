"""Fits the weights of `scoring/concerns/distress.py` on the known rows of us_bankruptcy, and prints them.

One logistic regression weighs the signs that need no market value, and a second the rest beside their sum.
The blank rows and their answers are not read. Signs that the file cannot show keep their declared weights.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.harness import print_table, shared_data
from scoring.concerns.directed import SignRanker
from scoring.concerns.fit import fit_concern
from scoring.concerns.peers import rows_by_set
from scoring.concerns.readings import Readings
from scoring.dataset import Dataset
from scoring.statements.catalogue import items_in
from scoring.statements.items import recognise

# One country's listed companies must not silence an indicator that the standard names.
LEAST = 0.08
RIDGE = 20


def known_rows() -> tuple[Dataset, np.ndarray]:
    table = pd.read_csv(shared_data() / "tasks" / "us_bankruptcy.csv").dropna(subset="bankrupt")
    table = table.reset_index(drop=True)
    figures = table.drop(columns=["company", "year", "bankrupt"]).astype(float)
    ends, months = pd.to_datetime(table["year"].astype(str) + "-12-31"), pd.Series(12, table.index)
    return Dataset(table["company"], figures, ends, months, items=recognise(figures)), table[
        "bankrupt"
    ].to_numpy()


def unweighted_points(ranker: SignRanker, dataset: Dataset) -> np.ndarray:
    readings, signs = Readings(dataset), [replace(sign, weight=1, rescales=1) for sign in ranker.signs]
    points = readings.values(signs)
    for number, rows in rows_by_set([period.day for period in ranker.periods], readings.days):
        points[:, rows] = ranker.periods[number].points(signs, points[:, rows], readings, rows)
    return points.T


def fit(points: np.ndarray, failed: np.ndarray) -> np.ndarray:
    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins, slopes = weights[0] + points @ weights[1:], weights[1:]
        errors = expit(margins) - failed
        loss = np.sum(np.logaddexp(0, margins) - failed * margins) + RIDGE * slopes @ slopes
        return loss, np.r_[errors.sum(), errors @ points + 2 * RIDGE * slopes]

    bounds = [(None, None)] + [(LEAST, None)] * points.shape[1]
    return minimize(cost, np.r_[-5, np.full(points.shape[1], LEAST)], jac=True, bounds=bounds).x[1:]


def main() -> None:
    dataset, failed = known_rows()
    ranker = fit_concern(dataset, "distress").ranker
    assert isinstance(ranker, SignRanker)
    points = unweighted_points(ranker, dataset)
    signs = [sign for sign, shown in zip(ranker.signs, points.any(axis=0), strict=True) if shown]
    points, weights = points[:, points.any(axis=0)], np.zeros(len(signs))
    market = np.array(["market_value" in items_in(sign.measure.expression) for sign in signs])
    weights[~market] = fit(points[:, ~market], failed)
    rescales, *of_market = fit(np.column_stack([points @ weights, points[:, market]]), failed)
    weights[market] = np.array(of_market) / rescales
    rows = [(s.label, f"{weight:.2f}", f"{s.weight:.2f}") for s, weight in zip(signs, weights, strict=True)]
    declared = min(sign.rescales for sign in signs)
    rows.append(("All points of a row with a market value, times", f"{rescales:.2f}", f"{declared:.2f}"))
    print_table(["Sign", "Fitted", "Declared"], rows)


if __name__ == "__main__":
    main()
