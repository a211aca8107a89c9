"""Short forms of what the readers take and give."""

import numpy as np
import pandas as pd

from finaudit.readers.cells import Cells
from finaudit.readers.files import open_table
from finaudit.readers.observations.proposal import propose
from finaudit.readers.observations.reading import read
from finaudit.readers.report import RemarkKind


def cells(*values):
    return Cells.from_values("Amount", np.arange(2, len(values) + 2), values)


def plain(values):
    return [None if value != value else value for value in np.asarray(values).tolist()]


def figures(observations):
    return {name: plain(values) for name, values in observations.dataset.columns.items()}


def keys(observations):
    return observations.dataset.keys.tolist()


def rows_of(observations, kind):
    return [finding.row for finding in observations.report.of(kind)]


def notes(observations):
    return " ".join(finding.message for finding in observations.report.of(RemarkKind.NOTE))


def items(observations):
    values = figures(observations)
    return {item: values[column] for item, column in observations.dataset.items.items()}


def observations(path):
    table = open_table(path)
    return read(table, propose(table))


def by_item(found):
    dataset = found.dataset
    frame = pd.DataFrame({item: dataset.columns[column] for item, column in dataset.items.items()})
    frame["months"] = dataset.period_months
    return frame.set_index([dataset.keys, dataset.period_end.dt.strftime("%Y-%m-%d")]).sort_index()
