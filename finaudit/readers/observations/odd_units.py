"""A few entities whose amounts are in ones, in a table of thousands or millions."""

from collections.abc import Callable, Collection
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd

from finaudit.readers.names import listed
from finaudit.readers.observations.facts import facts_of
from finaudit.readers.observations.reading import Observations
from finaudit.readers.questions import ask
from finaudit.readers.report import Remark, RemarkKind
from scoring.statements.figures import stated_item
from scoring.statements.items import NO_AMOUNTS
from scoring.statements.units import UNIT_WORDS

_GAP, _FEW = 100, 0.1


def in_one_unit(
    read: Observations, judged_elsewhere: Callable[[list[str]], Collection[str]] = lambda keys: ()
) -> Observations:
    """Raises `Unsettled` for observations over a hundred times the size of all others, until answered."""
    dataset = read.dataset
    items = [item for item in dataset.items if item not in NO_AMOUNTS]
    if (dataset.unit or 1) == 1 or len(items) < 3 or dataset.keys.nunique() < 4:
        return read
    sizes = np.zeros(len(dataset))
    for item in items:
        sizes = np.fmax(sizes, np.abs(stated_item(dataset, item)))
    largest = np.sort(sizes)[::-1][: max(int(_FEW * len(sizes)), len(sizes) // dataset.keys.nunique()) + 1]
    if not len(gaps := np.flatnonzero((largest[:-1] > _GAP * largest[1:]) & (largest[1:] > 0))):
        return read
    rows = sizes > largest[gaps[-1] + 1]
    rows &= ~dataset.keys.isin(judged_elsewhere(dataset.keys[rows].unique().tolist())).to_numpy()
    if not rows.any():
        return read
    names, unit = listed(dataset.keys[rows].unique().tolist()), dataset.unit or 1
    text = (
        f"Amounts of {names} are over {_GAP} times all others, which are in {UNIT_WORDS.get(unit, unit)}. "
        "Are they in a smaller unit?"
    )
    choices = {"convert": "Yes: divide their line items by 1,000", "keep": "No: they are right as they are"}
    if ask(read.mapping.answers, "far_larger", text, choices) == "keep":
        return read
    columns: pd.DataFrame = dataset.columns.copy()
    columns.loc[rows, [dataset.items[item] for item in items]] /= 1000
    converted = replace(dataset, columns=columns)
    report = deepcopy(read.report)
    report.add(Remark(RemarkKind.NOTE, f"The line items of {names} were divided by 1,000, as chosen."))
    report.facts = list(facts_of(converted))
    return replace(read, dataset=converted, report=report)
