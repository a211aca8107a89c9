"""Reasons in plain words."""

from scoring.dataset import Dataset
from scoring.features.feature import Feature, share_of_peers, with_verb
from scoring.ranker import Reason
from scoring.statements.catalogue import sources_of
from scoring.statements.measure import Measure


def measure_reason(measure: Measure, dataset: Dataset, value: float, peer: float, remark: str = "") -> Reason:
    """Such as "Altman Z is 0.85: distress zone (peers: 3.10)". `peer` is NaN without peers."""
    zone = measure.zone(value)
    sentence = measure.sentence(value) + (f": {zone.reading.lower()}" if zone and zone.warns else remark)
    shown, usual = measure.show(value), measure.show(peer)
    columns = tuple(dataset.items[item] for item in sources_of(measure.expression, frozenset(dataset.items)))
    sentence += f" (peers: {measure.phrase(peer, beside=value)})" if usual else ""
    return Reason(measure.name, measure.label, sentence, columns, shown or "blank", usual)


def figure_reason(column: str, unit: str, value: float, peer: float, remark: str = "") -> Reason:
    return Feature(column, column, (column,), peer, unit).reason(value, remark)


def category_reason(column: str, value: str, share: float) -> Reason:
    usual = share_of_peers(share)
    sentence = f"{with_verb(column)} {value} (as for {usual} of peers)"
    return Reason(column, column, sentence, (column,), value, usual)
