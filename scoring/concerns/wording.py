"""Reasons in an auditor's words."""

import math
from dataclasses import dataclass

from scoring.concerns.own import OwnSign
from scoring.concerns.readings import Readings
from scoring.concerns.signs import Shape, Sign
from scoring.dataset import Dataset
from scoring.features.feature import BLANK, Feature, share_of_peers, with_verb
from scoring.ranker import Reason
from scoring.statements.catalogue import sources_of
from scoring.statements.formula import parse
from scoring.statements.measure import Measure, movement


@dataclass(frozen=True, slots=True)
class Peers:
    """Who a row is held against, such as "Retail industry", and their `Norms.typical`."""

    name: str
    typical: float


def sign_reason(sign: Sign, readings: Readings, row: int, value: float, peers: Peers | None) -> Reason:
    """Such as "Creditor days rose from 49 to 77 (Retail industry: rose by 2)"."""
    measure, typical = sign.measure, peers.typical if peers else math.nan
    feature = sign.feature if isinstance(sign, OwnSign) else None
    if math.isnan(value):
        sentence, shown, usual = f"{measure.label} cannot be computed", BLANK, ""
    elif sign.shape is Shape.FLAG:
        sentence, shown = _flag(sign, readings, row, value > 0), "yes" if value else "no"
        usual = "" if not peers else share_of_peers(typical) if typical else "none"
    elif feature:
        sentence, shown = feature.say(value), feature.show(value)
        usual = feature.show(typical) if peers else ""
    elif sign.quotes:
        sentence, shown, usual = _moved(sign, sign.quotes, readings, row, typical)
    else:
        sentence, shown, usual = _level(measure, value), measure.show(value), measure.phrase(typical, value)
    if sign.paced and not math.isnan(value) and math.isnan(readings.compute(measure.expression)[row]):
        sentence += " a year, at this period's pace"
    if readings.dataset.filed and not (feature or math.isnan(value)):
        sentence += (remark := readings.figures.remark(measure.expression, row)) and f", {remark}"
    if peers and usual and sign.shape is not Shape.FLAG:
        sentence += f" ({peers.name}: {usual})"
    elif peers and usual and value:
        sentence += f" ({usual} of the {peers.name} {sign.peers_did})"
    columns = feature.columns if feature else _columns_of(measure, readings.dataset)
    return Reason(measure.name, measure.label, sentence, columns, shown, usual, sign.part)


def _flag(sign: Sign, readings: Readings, row: int, raised: bool) -> str:
    if isinstance(sign, OwnSign):
        return sign.breach(readings, row, raised)
    if not raised:
        return f"{sign.label}: no"
    if sign.quotes and (amount := _beside(sign, sign.quotes.expression, readings, row)) >= 0.0001:
        return sign.measure.template.format(sign.quotes.template.format(sign.quotes.format.spell(amount)))
    return sign.measure.template.format("")


def _moved(sign: Sign, quotes: Measure, readings: Readings, row: int, typical: float) -> tuple[str, str, str]:
    now, before = (
        _beside(sign, each.format(quotes.expression), readings, row) for each in ("{}", "prior({})")
    )
    if math.isnan(now - before):  # Such as days of a revenue that fell to nil.
        return sign.label, BLANK, ""
    old, new = quotes.format.spell(before), quotes.format.spell(now)
    words = f"stayed at {new}" if old == new else f"{'rose' if now > before else 'fell'} from {old} to {new}"
    size = quotes.show(abs(typical)).replace("%", " points")
    return quotes.template.format(words), new, size and movement(typical, size)


def _beside(sign: Sign, formula: str, readings: Readings, row: int) -> float:
    """A figure of the period that the sign was read in, which for an interim filing may be an earlier one."""
    if not readings.dataset.filed:
        return readings.compute(formula)[row]
    figures, source = readings.figures.source(sign.measure.expression, row)
    return figures.evaluate(parse(formula))[source]


def _level(measure: Measure, value: float, remark: str = "") -> str:
    zone = measure.zone(value)
    return measure.sentence(value) + (f": {zone.reading.lower()}" if zone and zone.warns else remark)


def _columns_of(measure: Measure, dataset: Dataset) -> tuple[str, ...]:
    return tuple(dataset.items[item] for item in sources_of(measure.expression, frozenset(dataset.items)))


def measure_reason(measure: Measure, dataset: Dataset, value: float, peer: float, remark: str = "") -> Reason:
    """Such as "Cash is 2.9% of current liabilities (portfolio: 40%)". `peer` is NaN without peers."""
    sentence, shown, usual = _level(measure, value, remark), measure.show(value), measure.show(peer)
    sentence += f" (portfolio: {measure.phrase(peer, beside=value)})" if usual else ""
    return Reason(measure.name, measure.label, sentence, _columns_of(measure, dataset), shown or BLANK, usual)


def figure_reason(column: str, unit: str, value: float, peer: float, remark: str = "") -> Reason:
    return Feature(column, column, (column,), peer, unit).reason(value, remark)


def category_reason(column: str, value: str, share: float) -> Reason:
    usual = share_of_peers(share)
    sentence = f"{with_verb(column)} {value} (as for {usual} of the portfolio)"
    return Reason(column, column, sentence, (column,), value, usual)
