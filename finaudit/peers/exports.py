"""Peer groups and analytical reviews as tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from clustering.figure import Figure
from finaudit.errors import Conflict
from finaudit.jobs.exporting import Export, export_kind
from finaudit.peers.amounts import ExpectedAmount
from finaudit.peers.comparison import PeerComparison
from finaudit.peers.models import Placement, Segmentation
from finaudit.peers.packing import unpack
from finaudit.portfolios.models import Portfolio
from finaudit.spreadsheets import Sheet
from scoring.statements.measure import Format

_BATCH = 2_000


def members_sheet(segmentation: Segmentation, members: QuerySet[Placement]) -> Sheet:
    """One row per member, with its group, the group's notes and its latest figures."""
    groups = {group.number: group for group in segmentation.portfolio.peer_groups.all()}
    figures = list(segmentation.figures.values())
    fields = ("row", "entity__key", "entity__name", "period_label", "number", "industry", "outcome", "values")
    count = members.count()

    def rows() -> Iterator[list[Any]]:
        # Short queries, so that a slow download keeps no read open on the database.
        last, sent, noted = -1, 0, set()
        while batch := list(members.filter(row__gt=last).values_list(*fields)[:_BATCH]):
            last, sent = batch[-1][0], sent + len(batch)
            for _, key, name, period, number, industry, outcome, values in batch:
                notes = "" if number in noted else groups[number].notes
                noted.add(number)
                yield [key, name, period, groups[number].name, industry, outcome, *unpack(values), notes]
        if sent < count:  # A download must break off rather than end as if it were whole.
            raise Conflict("The peer groups were formed again during the export. Start it again.")

    header = ["Key", "Name", "Period", "Peer group", "Industry", "Outcome"]
    formats = {figure.label: "0.0%" if figure.format == Format.PERCENT else "#,##0.00" for figure in figures}
    return Sheet(
        "Peer groups", [*header, *(figure.label for figure in figures), "Group notes"], rows(), formats
    )


def review_sheet(comparison: PeerComparison, threshold: float) -> Sheet:
    """The analytical review. Each row says what it was compared with, so the sheet stands alone in a file."""
    placement = comparison.placement
    rows = [
        [
            *_in_reading_units(
                line.standing.figure, line.standing.median, line.standing.value, line.difference
            ),
            line.relative,
            threshold / 100,
            line.result,
            f"Median of {line.standing.peers:,} peers: {comparison.peers_name}",
            str(placement.entity),
            placement.period_label,
            *_amount_cells(line.amount),
        ]
        for line in comparison.review(threshold)
    ]
    header = ["Figure", "Expected", "Recorded", "Difference", "Difference of expected", "Threshold", "Result"]
    amounts = ["Line item", "Expected amount", "Recorded amount", "Difference in amount"]
    formats = dict.fromkeys(header[1:4] + amounts[1:], "#,##0.00") | dict.fromkeys(header[4:6], "0.0%")
    return Sheet("Analytical review", [*header, "Expectation", "Entity", "Period", *amounts], rows, formats)


def _amount_cells(amount: ExpectedAmount | None) -> list[Any]:
    return [amount.item, amount.expected, amount.recorded, amount.difference] if amount else [None] * 4


def _in_reading_units(figure: Figure, *values: float) -> list[Any]:
    if figure.format == Format.PERCENT:
        return [f"{figure.label} (%)", *(100 * value for value in values)]
    return [figure.label, *values]


@export_kind("peers.export", label="Exporting peer groups")
def members(
    user: Any, portfolio: Portfolio, *, group_id: int | None, entity_ids: Sequence[int] = ()
) -> Export:
    """All members, one group's, or some entities."""
    if (segmentation := Segmentation.objects.active_in(portfolio)) is None:
        raise Conflict("The portfolio has no peer groups to export.")
    group = None if group_id is None else portfolio.peer_groups.get(pk=group_id)
    found, what = segmentation.members(group), f"the peer group “{group}”" if group else "the peer groups"
    if entity_ids:
        found, what = found.filter(entity__in=entity_ids), f"{len(entity_ids):,} entities from the map"
    sheet = members_sheet(segmentation, found)
    return Export(f"{portfolio} peer groups", sheet, [_event(what, segmentation)], found)


def review(comparison: PeerComparison, threshold: float) -> Export:
    entity = comparison.placement.entity
    event = _event(f"the analytical review of {entity}", entity)
    return Export(f"Analytical review {entity.key}", review_sheet(comparison, threshold), [event])


def _event(what: str, subject: Any) -> dict[str, Any]:
    return {"action": "peers.exported", "summary": f"Exported {what}", "subject": subject}
