"""One stored score taken apart, from the model and the figures that gave it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING

from finaudit.risk.columns import plain_reasons
from finaudit.risk.concerns import Judgement, judgements
from finaudit.risk.models import Ranking, Score

if TYPE_CHECKING:
    from scoring.results.explanations import Explanation

STEPS = 8
Reasons = list[dict[str, str]]


@dataclass(frozen=True)
class Step:
    label: str
    sentence: str
    amount: float
    before: str = ""


@dataclass(frozen=True)
class ScoreBreakdown:
    """`base` and the amounts of `steps` add up to the score. The smallest drivers share the last step.

    A row that is not assessed has no steps, and one reason: what it lacks.

    Attributes:
        reasons: Up to three, each with `text` and `code`, in any band.
        classes: The probability of each, where the outcome has several.
        since: The label of the previous period, if any. Its `previous_score` and the amounts of `movements`
            add up to the score as well.
        concerns: How it stands by each concern whose signs the model has.
    """

    base: float
    steps: list[Step]
    reasons: list[dict[str, str]]
    classes: dict[str, float] = field(default_factory=dict)
    since: str = ""
    previous_score: float = 0.0
    movements: tuple[Step, ...] = ()
    concerns: tuple[Judgement, ...] = ()


def explain(ranking: Ranking, score: Score) -> ScoreBreakdown | None:
    """None while the run's model cannot be read."""
    from finaudit.portfolios.data.tables import entity_table
    from finaudit.risk.stored_runs import model_behind
    from scoring.storage.archive import UnreadableModel

    try:
        model = model_behind(ranking)
    except UnreadableModel:
        return None
    frozen = entity_table(score.entity.portfolio, [score.entity_id], ranking.version)
    ends = frozen.dataset.period_end
    row = 0 if ends is None else ends.dt.date.tolist().index(score.period_end)
    account = account_of(model.explain(frozen.dataset, [row], beside=False)[0], frozen.period_labels.tolist())
    return replace(account, concerns=judgements(model, frozen.dataset, row))


def with_reasons(scores: list[Score]) -> list[Score]:
    """Give each score the reasons of its present band. They may be of several rankings."""
    for ranking in {score.ranking for score in scores}:
        own = [score for score in scores if score.ranking == ranking]
        found = reasons_now(ranking, [(s.entity_id, s.period_end, s.band, s.reasons) for s in own])
        for score, reasons in zip(own, found, strict=True):
            score.reasons = reasons
    return scores


def reasons_now(ranking: Ranking, rows: Sequence[tuple[int, date | None, str, Reasons]]) -> list[Reasons]:
    """For each entity, period, band and stored reasons. A row that has left the low band gets them here."""
    missing = {entity for entity, _, band, stored in rows if band != "low" and not stored}
    found = _reasons_of(ranking, missing) if missing else {}
    return [[] if band == "low" else stored or found.get((e, end), []) for e, end, band, stored in rows]


def _reasons_of(ranking: Ranking, entities: set[int]) -> dict[tuple[int, date | None], Reasons]:
    from finaudit.portfolios.data.tables import entity_table
    from finaudit.risk.stored_runs import model_behind
    from scoring.storage.archive import UnreadableModel

    try:
        model = replace(model_behind(ranking), beside=())
    except UnreadableModel:
        return {}
    frozen = entity_table(ranking.portfolio, entities, ranking.version)
    ends, ids = frozen.dataset.period_end, frozen.entity_ids.tolist()
    rows = zip(ids, [None] * len(ids) if ends is None else ends.dt.date.tolist(), strict=True)
    return dict(zip(rows, map(plain_reasons, model.score(frozen.dataset).reasons), strict=True))


def account_of(explanation: "Explanation", period_labels: list[str]) -> ScoreBreakdown:
    parts = [Step(c.reason.label, c.reason.sentence, c.amount) for c in explanation.contributions]
    reasons = [{"text": reason.sentence, "code": reason.code} for reason in explanation.reasons]
    account = ScoreBreakdown(explanation.base, _largest(parts, STEPS), reasons, explanation.classes)
    if not (change := explanation.change):
        return account
    # Another member may have spoken for the group a period earlier, and would be no fair comparison.
    moved = [
        Step(m.now.label, m.now.sentence, m.amount, m.before.sentence if m.before.code == m.now.code else "")
        for m in change.movements
    ]
    movements = tuple(_largest(moved, STEPS // 2, change.base_change))
    since = period_labels[change.previous_row]
    return replace(account, since=since, previous_score=change.previous_score, movements=movements)


def _largest(steps: list[Step], count: int, rest: float = 0.0) -> list[Step]:
    rest += sum(step.amount for step in steps[count:])
    return [*steps[:count], Step("Everything else", "", rest)] if rest else steps[:count]
