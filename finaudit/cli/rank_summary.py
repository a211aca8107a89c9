"""What `finaudit rank` prints about a run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from scoring.concerns.signs import Concern
from scoring.details.results import Coefficients, Details
from scoring.evaluation.gains import UNMEASURED, size_of_high_band
from scoring.evaluation.leaderboard import Leaderboard
from scoring.model import Scores
from scoring.results.bands import Band
from scoring.results.report import Cause, ClassValidation, DriftKind, Estimate, Report, SignUse, Validation

_WEIGHTS_SHOWN = 15


def set_aside(report: Report) -> Iterator[str]:
    for found in report.left_out:
        hint = "" if found.cause is Cause.CONSTANT else " Name it with --include to use it."
        yield found.sentence + hint
    for findings in report.drift_by_column():
        if findings[0].muted:
            periods = [drift.period for drift in findings]
            when = (
                periods[0] if len(periods) == 1 else f"{len(periods)} periods, {periods[0]} to {periods[-1]}"
            )
            yield f"{when or 'Rows to score'}: {findings[0].sentence}"


def summary(
    report: Report, scores: Scores, known: np.ndarray, capacity: int | None, loss: str | None
) -> Iterator[str]:
    """`loss` names the column of losses."""
    order = f" Rows are ranked by expected loss, {report.unit or f'in the unit of “{loss}”'}."
    yield f"{report.why}{order * (scores.expected_loss is not None)} {report.loss_basis}".strip()
    yield " ".join((f"Model: {report.model}.", *report.notes))
    shown = known if known.all() else ~known
    counts = Counter(compress(scores.band, shown))
    kind = "Rows" if known.all() else "Rows to score"
    bands = [band for band in Band if counts[band] or band is not Band.NOT_ASSESSED]
    yield f"{kind}: {shown.sum():,} ({', '.join(f'{counts[band]:,} {band}' for band in bands)})."
    if capacity:
        yield _outlook(
            report.validation, counts[Band.HIGH], shown.sum() - counts[Band.NOT_ASSESSED], capacity
        )
    yield from _signs(report.signs)
    if scores.exposure is not None:
        yield from ("", *_totals(scores, scores.exposure, shown, report.unit))
    if report.validation:
        yield from ("", *_validation(report.validation), "")
    if report.details and (lines := list(_details(report.details))):
        yield from (*lines, "")
    if report.importance:
        yield f"Strongest: {'; '.join(f'{one.label} ({one.share:.0%})' for one in report.importance[:5])}."
    shifted = dict.fromkeys(drift.column for drift in report.drift if drift.change is DriftKind.SHIFT)
    if shifted:
        yield f"Distributed differently than in training, and still used: {', '.join(shifted)}."
    yield from (f"Warning: {warning}" for warning in report.warnings)
    if report.validation and report.validation.like_chance:
        yield "For the ranking without outcomes, give --concern in place of --outcome."


def _outlook(validation: Validation | None, high: int, listed: int, capacity: int) -> str:
    size = size_of_high_band(high, listed, capacity)
    if not (validation and validation.gains):
        return f"{size} {UNMEASURED}"
    return (
        f"{size} {validation.gains.sentence(high / listed)}" if high and not validation.like_chance else size
    )


def _totals(scores: Scores, exposure: np.ndarray, shown: np.ndarray, unit: str) -> Iterator[str]:
    bands = np.array(scores.band)
    parts = {band.label: rows for band in Band if (rows := shown & (bands == band)).any()} | {"All": shown}
    amounts = {"Exposure": exposure} | (
        {} if scores.expected_loss is None else {"Expected loss": scores.expected_loss}
    )
    yield f"Totals, {unit}:"
    yield f"{'':<14}{'Rows':>10}" + "".join(f"{name:>22}" for name in amounts)
    for label, rows in parts.items():
        sums = "".join(f"{np.nansum(values[rows]):>22,.2f}" for values in amounts.values())
        yield f"{label:<14}{rows.sum():>10,}{sums}"
    if blank := np.isnan(exposure[shown]).sum():
        yield f"Rows without an exposure, which the totals leave out: {blank:,}."


def _signs(signs: Sequence[SignUse]) -> Iterator[str]:
    for concern in map(Concern, dict.fromkeys(sign.concern for sign in signs)):
        own = [sign for sign in signs if sign.concern == concern]
        yield f"{concern.label}, computed: {'; '.join(sign.label for sign in own if sign.rows)}."
        if missing := [sign.label for sign in own if not sign.rows]:
            yield f"{concern.label}, not computed: {'; '.join(missing)}."


def _validation(validation: Validation) -> Iterator[str]:
    def line(name: str, estimate: Estimate, form: str) -> str:
        interval = f"{estimate.low:{form}} to {estimate.high:{form}}"
        return f"{name:<30}{estimate.value:>8{form}}{interval:>22}{estimate.baseline:>16{form}}"

    yield validation.description
    yield f"{'':<30}{'Model':>8}{'95% interval':>22}{'Doing nothing':>16}"
    for top in validation.top:
        yield line(f"Known failures in the top {top.share:.0%}", top.recall, ".0%")
    yield line("AUC", validation.auc, ".3f")
    yield line("Average precision", validation.average_precision, ".3f")
    yield line("Brier score", validation.brier, ".4f")
    yield line("Log loss", validation.log_loss, ".4f")
    if loss := validation.loss:
        shares = ", ".join(f"{share:.0%}" for share in loss.shares_in_top)
        yield f"Share of all losses in the top 1%, 5% and 10%: {shares}"
        beside = "{} of expected loss: {:,.2f} (predicting the mean: {:,.2f}; predicting zero: {:,.2f})"
        yield beside.format("RMSE", loss.rmse, loss.rmse_of_mean, loss.rmse_of_zero)
        yield beside.format("MAE", loss.mae, loss.mae_of_mean, loss.mae_of_zero)
    if number := validation.number:
        beside = "{} of the predicted outcome: {:,.6g} (predicting the mean: {:,.6g})"
        yield beside.format("RMSE", number.rmse, number.rmse_of_mean)
        yield beside.format("MAE", number.mae, number.mae_of_mean)
        yield f"R²: {number.r_squared:.3f}"
    if validation.repeat_aucs:
        yield f"AUC of each repeat: {', '.join(f'{auc:.3f}' for auc in validation.repeat_aucs)}."
    if validation.classes:
        yield from ("", *_classes(validation.classes))


def _classes(found: ClassValidation) -> Iterator[str]:
    yield f"{'Class':<28}{'Rows':>8}{'AUC':>8}{'Precision':>11}{'Recall':>8}"
    for one in found.classes:
        name, auc = one.name + " (risky)" * one.risky, "" if one.auc is None else f"{one.auc:.3f}"
        yield f"{name:<28}{one.rows:>8,}{auc:>8}{one.precision:>11.0%}{one.recall:>8.0%}"
    yield f"Log loss over all classes: {found.log_loss:.4f} (doing nothing: {found.log_loss_of_shares:.4f})."
    yield "To choose the risky classes, give --risky-class NAME for each."


def _details(details: Details) -> Iterator[str]:
    if details.published:
        yield "Known failures in the top 1%, 5% and 10%, on the rows that have a published score:"
    for score in details.published:
        theirs, ours = (", ".join(map(str, found)) for found in (score.found, score.model_found))
        yield f"  {score.label}: {theirs} of {score.cases:,} (the model: {ours})"
    if details.coefficients:
        yield from _weights(details.coefficients)
    if details.tuning:
        chosen = Counter(
            ", ".join(f"{name}={value:g}" for name, value in fold.items()) for fold in details.tuning.chosen
        )
        listed = "; ".join(words + f" ({count} folds)" * (count > 1) for words, count in chosen.items())
        yield f"Chosen inside the folds: {listed}."


def _weights(found: Coefficients) -> Iterator[str]:
    def cell(value: float | None) -> str:
        return f"{'' if value is None else format(value, '.6g'):>14}"

    terms = found.terms[:_WEIGHTS_SHOWN]
    titles = {"value": "Weight", "odds_ratio": "Odds ratio", "error": "Std. error", "p_value": "p"}
    shown = [name for name in titles if any(getattr(term, name) is not None for term in terms)]
    width = max([28, *(len(term.label) for term in terms)])
    yield f"{f'Weights ({len(terms)} of {len(found.terms)})':<{width}}" + "".join(
        f"{titles[n]:>14}" for n in shown
    )
    for term in terms:
        yield f"{term.label:<{width}}" + "".join(cell(getattr(term, name)) for name in shown)
    yield f"{'Intercept':<{width}}{cell(found.intercept)}"
    yield found.note + ("" if found.aic is None else f" AIC: {found.aic:,.2f}.")


def leaderboard(board: Leaderboard) -> Iterator[str]:
    titles = f"{'AUC':>7}{'Avg. precision':>16}{'Brier':>9}{'Top 5%':>8}"
    yield f"{'On the same folds':<18}{titles}  AUC against the leader"
    for entry in board.entries:
        if not (entry.auc and entry.average_precision and entry.brier):
            yield f"{entry.name:<18}{entry.error}"
            continue
        gap = entry.auc_gap
        against = f"{gap.value:+.3f}{', within noise' * gap.within_noise}" if gap else "leader"
        figures = f"{entry.auc.value:>7.3f}{entry.average_precision.value:>16.3f}{entry.brier.value:>9.4f}"
        rmse = "" if entry.rmse is None else f"; RMSE {entry.rmse:,.6g}"
        yield f"{entry.name:<18}{figures}{entry.top[1].recall.value:>8.0%}  {against}{rmse}"
    yield board.sentence
