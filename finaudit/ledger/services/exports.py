"""Handing out a ledger's entries, lines and file, and a sample. Each export is an event in the trail."""

from typing import IO, Any

from finaudit.accounts.models import User
from finaudit.jobs.exporting import Export, export_kind
from finaudit.ledger.exports import query_sheet, ranking_sheet, sample_sheet
from finaudit.ledger.lines.answers import Found, Groups
from finaudit.ledger.lines.query import Query
from finaudit.ledger.listing import Filters, FlaggedEntries, tested
from finaudit.ledger.models import Ledger, Sample
from finaudit.ledger.paper import working_paper
from finaudit.ledger.services.ledgers import LOCK
from finaudit.ledger.services.recording import record_work
from finaudit.portfolios.models import Portfolio

LINES_OF_AN_ENTRY = 2  # at least


def _event(ledger: Ledger, what: str, **after: Any) -> dict[str, Any]:
    return {
        "action": "ledger.exported",
        "summary": f"Exported {what} of {ledger}",
        "subject": ledger,
        "after": after,
    }


@export_kind("ledger.export", label="Exporting a ledger's entries", lock=LOCK)
def entries(user: User, portfolio: Portfolio, *, ledger_id: int, filters: dict[str, str]) -> Export:
    ledger, chosen = Ledger.objects.get(pk=ledger_id), Filters(**filters)
    return Export(
        f"{ledger} entries",
        ranking_sheet(ledger, chosen),
        [_event(ledger, "entries", **filters)],
        lambda: LINES_OF_AN_ENTRY * len(FlaggedEntries(ledger, chosen)),
        ledger.engagement_id,
    )


@export_kind("ledger.export_lines", label="Exporting a ledger's lines", lock=LOCK)
def lines(
    user: User, portfolio: Portfolio, *, ledger_id: int, query: dict[str, str], group: str, order: str
) -> Export:
    ledger = Ledger.objects.get(pk=ledger_id)
    found = Found(tested(ledger), Query(**query), order)
    return Export(
        f"{ledger} lines",
        query_sheet(ledger, Query(**query), group, order),
        [_event(ledger, "lines", query=query, group=group, order=order)],
        lambda: len(Groups(found, group) if group else found),
        ledger.engagement_id,
    )


def open_source(*, user: User, ledger: Ledger) -> IO[bytes]:
    record_work(user, ledger, "ledger.exported", f"Downloaded the file {ledger}")
    return ledger.file.open()


def items(sample: Sample) -> Export:
    event = {"action": "sample.exported", "summary": f"Exported {sample}", "subject": sample}
    title = f"{sample} withdrawn" if sample.withdrawn_at else sample.name
    return Export(title, sample_sheet(sample), [event], engagement_id=sample.engagement_id)


def export_paper(*, user: User, sample: Sample) -> bytes:
    items(sample).record(user, sample.engagement.portfolio, "pdf")
    return working_paper(sample)


def open_population(*, user: User, sample: Sample) -> IO[bytes]:
    items(sample).record(user, sample.engagement.portfolio, "population")
    return sample.population_file.open()
