"""A dataset made ready to learn from. Every model that is run or compared on it starts here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from scoring.dataset import LARGEST, Dataset
from scoring.evaluation.validation import earlier_rows
from scoring.features.columns import Columns
from scoring.features.record import Record
from scoring.features.table import Design, FeatureTable
from scoring.inputs.exposure import Stakes
from scoring.inputs.rows import certain_rows, entity_ids, period_days
from scoring.outcomes import screening
from scoring.outcomes.events import OutcomeEvent
from scoring.outcomes.folds import Training
from scoring.results.report import LeftOut
from scoring.settings import DatasetFacts, Settings

LEAST_OF_EACH_OUTCOME = 5


@dataclass(frozen=True, eq=False)
class Study:
    """The outcome of `dataset` is yes or no: whether the `event` happened."""

    dataset: Dataset
    event: OutcomeEvent
    left_out: tuple[LeftOut, ...]
    design: Design
    table: FeatureTable
    stakes: Stakes | None = None

    @classmethod
    def of(cls, dataset: Dataset, event: OutcomeEvent, settings: Settings) -> Self:
        applied, known, months = event.applied_to(dataset), event.known, settings.outcome_known_after
        left_out = screening.screen(applied, settings.include, event.outcome, event.amounts)
        columns = Columns.of(dataset.columns, known).without([found.column for found in left_out])
        record = None if months is None else Record.of(dataset, event, months)
        # That a number is extreme says nothing of a loss.
        exposure = settings.exposure if event.amounts is None else None
        stakes = Stakes.of(applied, exposure, event.outcome == 1) if exposure else None
        return cls(
            applied, event, left_out, *Design.choose(dataset, columns, known, record, exposure), stakes
        )

    @cached_property
    def training(self) -> Training:
        dataset, event, table = self.dataset, self.event, self.table
        rows = np.flatnonzero(table.trained >= 0)
        rows = rows[np.argsort(table.trained[rows])]
        outcome, loss = event.outcome[rows], None
        losses = None if dataset.loss is None else dataset.loss.to_numpy(float)
        if (losses := self.stakes.lost if self.stakes else losses) is not None:
            # A recovery above the debt is no loss, and where nothing happened nothing was lost.
            loss = np.where(outcome == 1, losses[rows].clip(0), 0)
            loss[loss > LARGEST] = np.nan
            loss = loss if (loss > 0).any() else None
        days, record = period_days(dataset)[rows], self.design.record
        return Training(
            *(table, rows, outcome, days, certain_rows(dataset)[rows], loss),
            amounts=None if event.amounts is None else event.amounts[rows],
            codes=None if event.codes is None else event.codes[rows],
            known_from=record.known_from(days) if record else None,
        )

    @cached_property
    def facts(self) -> DatasetFacts:
        return DatasetFacts(
            known=len(self.training.rows),
            entities=len(np.unique(self.training.entities)),
            features=len(self.design.features),
            forward=earlier_rows(self.training) is not None,
            numeric=self.event.amounts is not None,
            has_loss=self.dataset.loss is not None,
            classes=self.event.classes,
        )


def obstacle_to_learning(dataset: Dataset, event: OutcomeEvent) -> str | None:
    """What keeps a model from learning these outcomes, as the start of a sentence."""
    if not event.known.any():
        return "No outcome is known"
    entities, certain, outcome = entity_ids(dataset), certain_rows(dataset), event.outcome
    for answer, word, other in ((1, "yes", "no"), (0, "no", "yes")):
        if not (outcome == answer).any():
            return "Every known outcome is the same" if event.words else f"Every known outcome is “{other}”"
        if len(np.unique(entities[outcome == answer])) < LEAST_OF_EACH_OUTCOME:
            which = (
                f"{'a risky' if answer else 'another'} outcome" if event.words else f"the outcome “{word}”"
            )
            return f"Too few entities have {which} to learn from (it takes {LEAST_OF_EACH_OUTCOME})"
        if len(np.unique(entities[certain & (outcome == answer)])) < LEAST_OF_EACH_OUTCOME:
            return "Nearly all outcomes come from cases, which are no fair sample to measure probabilities on"
    return None
