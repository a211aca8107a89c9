"""Parties as a sheet, and the files that a sealed archive gets."""

import json
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from finaudit.cases.archive import Files, safe_name
from finaudit.cases.models import Engagement
from finaudit.cases.names import names_in
from finaudit.jobs.exporting import Export, export_kind
from finaudit.parties.models import Party, PartyList
from finaudit.parties.services import LOCK
from finaudit.spreadsheets import Sheet, csv_chunks
from finaudit.storage import chunks_of


def parties_sheet(listed: PartyList, parties: QuerySet[Party]) -> Sheet:
    names = names_in(listed.engagement)
    amounts = ["Balance", "Cash after the period end"] if listed.ageing else ["Amount"]

    def rows() -> Iterator[list[Any]]:
        for party in parties.select_related("marked_by").order_by("rank").iterator(2000):
            party.party_list = listed
            values = [party.balance_value, party.settled_value] if listed.ageing else [party.amount_value]
            reasons = " ".join(sentence for _, sentence in party.reasons)
            mark = [party.get_verdict_display(), party.note, names.of(party.marked_by)]
            yield [party.rank, party.row, party.key, party.name, party.bank, *values, reasons, *mark]

    header = ["Rank", "Row", "Key", "Name", "Bank account", *amounts, "Reasons", "Mark", "Note", "Marked by"]
    return Sheet("Parties", header, rows(), dict.fromkeys(amounts, "#,##0." + "0" * listed.decimals))


@export_kind("parties.export", label="Exporting a list of parties", lock=LOCK)
def ranking(user: Any, portfolio: Any, *, list_id: int, filters: dict[str, str]) -> Export:
    listed = PartyList.objects.get(pk=list_id)
    parties = listed.parties.matching(**filters)
    event = {"action": "parties.exported", "summary": f"Exported parties of {listed}", "subject": listed}
    return Export(f"{listed} ranking", parties_sheet(listed, parties), [event], parties, listed.engagement_id)


def archive_files(engagement: Engagement) -> Files:
    for listed in engagement.party_lists.published():
        folder = f"parties/{listed.pk}"
        yield f"{folder}/source-{safe_name(listed.name)}", chunks_of(listed.file.name)
        if listed.staff_file:
            yield f"{folder}/staff-{safe_name(listed.staff_name)}", chunks_of(listed.staff_file.name)
        about = {"entity": listed.entity.key, "settings": listed.settings, "ageing": listed.ageing}
        yield f"{folder}/summary.json", [json.dumps(about | listed.summary, indent=1).encode()]
        yield f"{folder}/ranking.csv", csv_chunks(parties_sheet(listed, listed.parties.all()))
