"""An attachment named only its case. Find the evidence files that hold its entry."""

import csv
import io
from functools import cache
from typing import Any

from django.db import migrations


def find_evidence(apps: Any, schema_editor: Any) -> None:
    @cache
    def rows_in(evidence: Any) -> set[str]:
        try:
            with evidence.file.open("rb") as file:
                text = file.read().decode(errors="replace")
        except FileNotFoundError:
            return set()
        return {cells[0] for cells in csv.reader(io.StringIO(text, newline="")) if cells}

    for attachment in list(apps.get_model("ledger", "Attachment").objects.all()):
        own = attachment.case.evidence.filter(
            name__startswith=f"ledger-{attachment.ledger_id}-row-", description__startswith="From the ledger"
        ).order_by("pk")
        holding = [evidence for evidence in own if str(attachment.entry_row) in rows_in(evidence)]
        attachment.delete()
        for evidence in holding or own[:1]:
            attachment.pk, attachment.evidence = None, evidence
            attachment.save()


class Migration(migrations.Migration):
    dependencies = [("ledger", "0003_withdrawals")]
    operations = [migrations.RunPython(find_evidence)]
