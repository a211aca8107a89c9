"""What a case keeps of an entity's peers, as plain data."""

import io
from collections.abc import Mapping
from typing import Any

from finaudit.errors import UserError
from finaudit.peers.comparison import PeerComparison, compare
from finaudit.peers.exports import review_sheet
from finaudit.peers.forms import comparison_asked_for
from finaudit.portfolios.models import Entity
from finaudit.spreadsheets import write_xlsx
from finaudit.web.downloads import file_name

FROZEN_ROWS = 12


def freeze(entity: Entity) -> dict[str, Any] | None:
    """The entity's latest period against its default peers, as JSON; None if it is in no segmentation."""
    comparison = compare(entity)
    if comparison is None:
        return None
    numbers = ("peers", "value", "median", "low", "high", "percentile")
    return {
        "group": comparison.peers_name,
        "compared_with": comparison.peers_in_words,
        "size": comparison.peer_count + 1,
        "period": comparison.placement.period_label,
        "rows": [
            {"label": each.figure.label, "shown": each.shown}
            | {name: getattr(each, name) for name in numbers}
            for each in comparison.most_unusual(FROZEN_ROWS)
        ],
        "neighbours": [
            {"name": str(each.entity), "period": each.period_label, "outcome": each.outcome}
            for each in comparison.neighbours()
        ],
    }


def requested_review(entity: Entity, parameters: Mapping[str, Any]) -> tuple[PeerComparison, float]:
    """The comparison and threshold that `period`, `basis` and `threshold` ask for."""
    period_end, basis, threshold = comparison_asked_for(parameters)
    comparison = compare(entity, period_end=period_end, basis=basis)
    if comparison is None or not comparison.standings:
        raise UserError(f"{entity} has too few peers in that period for an analytical review.")
    return comparison, threshold


def review_workbook(entity: Entity, parameters: Mapping[str, Any]) -> tuple[str, bytes, str]:
    """The analytical review as evidence: a file name, an XLSX file and a description."""
    comparison, threshold = requested_review(entity, parameters)
    file = io.BytesIO()
    write_xlsx(file, review_sheet(comparison, threshold))
    title = f"Analytical review {entity.key} {comparison.placement.period_label}"
    lines = comparison.review(threshold)
    description = (
        f"Analytical review against {comparison.peers_in_words}: "
        f"{sum(line.exceeds for line in lines)} of {len(lines)} figures differ by more than {threshold:g}%."
    )
    return file_name(title, "xlsx"), file.getvalue(), description
