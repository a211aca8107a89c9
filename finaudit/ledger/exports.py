"""Entries and samples as sheets, and the files that a sealed archive gets."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from django.db.models import Q

from finaudit.bulk import chunks
from finaudit.cases.archive import Files, safe_name
from finaudit.cases.models import Engagement
from finaudit.cases.names import names_in
from finaudit.ledger.listing import BATCH, Filters, all_entries, tested
from finaudit.ledger.models import Ledger, Sample, SampleItem
from finaudit.ledger.paper import working_paper
from finaudit.planning import looked_up
from finaudit.spreadsheets import Sheet, csv_chunks
from finaudit.storage import chunks_of

_LINE = ("row", "entry", "date", "account", "party", "reference", "description", "poster", "entered")


def _entries_sheet(ledger: Ledger, batches: Iterable[list[int]]) -> Sheet:
    """Every line of the entries whose first rows are given, with the entry's rank and mark."""
    run, names = tested(ledger), names_in(ledger.engagement)

    def rows() -> Iterator[list[Any]]:
        for entry_rows in batches:
            chosen = Q(entry_row__in=looked_up(entry_rows))
            marks = {
                mark.entry_row: (str(mark), mark.note, names.of(mark.author))
                for mark in ledger.marks.filter(chosen).select_related("author")
            }
            lines, places = defaultdict(list), {}
            columns = ("entry_row", "rank", "score", "amount", "reasons", *_LINE)
            for entry, rank, score, amount, reasons, *own in run.lines.filter(chosen).values_list(*columns):
                lines[entry].append((own, Decimal(amount).scaleb(-run.decimals), reasons))
                if rank:
                    places[entry] = rank, score
            for entry in entry_rows:
                place, mark = places.get(entry, (None, None)), marks.get(entry, ("", "", ""))
                yield from ([*own, value, *place, why, *mark] for own, value, why in sorted(lines[entry]))

    header = [*map(str.capitalize, _LINE), "Amount", "Rank", "Score", "Tests", "Mark", "Note", "Marked by"]
    return Sheet("Entries", header, rows(), {"Amount": "#,##0." + "0" * run.decimals})


def ranking_sheet(ledger: Ledger, filters: Filters) -> Sheet:
    return _entries_sheet(ledger, all_entries(ledger, filters))


def chosen_sheet(ledger: Ledger, entry_rows: Iterable[int]) -> Sheet:
    """These entries in the file's order, whether or not a test hit them."""
    return _entries_sheet(ledger, chunks(sorted(set(entry_rows)), BATCH))


def sample_sheet(sample: Sample) -> Sheet:
    header = ["Item", "Key", "Description", "Stratum", "Misstated", "Note", "Examined by", "Examined at"]
    names = names_in(sample.engagement)
    amounts = ["Book value", "Audited value", "Misstatement"] if sample.has_amounts else []

    def row(item: SampleItem) -> list[Any]:
        misstated = None if item.audited is None else item.misstated
        showed = [misstated, item.note, names.of(item.examiner), item.examined_at]
        values = [item.book_value, item.audited_value, item.misstatement] if amounts else []
        return [item.number, item.key, item.label, item.stratum, *showed, *values]

    rows = map(row, sample.items.select_related("examiner"))
    return Sheet(
        "Withdrawn sample" if sample.withdrawn_at else "Sample",
        header + amounts,
        rows,
        dict.fromkeys(amounts, "#,##0.00"),
    )


def archive_files(engagement: Engagement) -> Files:
    for ledger in engagement.ledgers.filter(discarded=False).select_related("run"):
        folder = f"ledgers/{ledger.pk}"
        for kind, file, name in (
            ("source", ledger.file, ledger.name),
            ("trial", ledger.trial_file, ledger.trial_name),
        ):
            if file:
                yield f"{folder}/{kind}-{safe_name(name)}", chunks_of(file.name)
        if ledger.run:
            about = {
                "entity": ledger.entity.key,
                "columns": ledger.run.columns,
                "settings": ledger.run.settings,
            }
            yield f"{folder}/summary.json", [json.dumps(about | ledger.run.summary_json, indent=1).encode()]
            yield f"{folder}/flagged.csv", csv_chunks(ranking_sheet(ledger, Filters()))
            marked = ledger.marks.values_list("entry_row", flat=True)
            yield f"{folder}/marked.csv", csv_chunks(chosen_sheet(ledger, marked))
    for sample in engagement.samples.all():
        folder = f"samples/{sample.pk}{' withdrawn' if sample.withdrawn_at else ''}"
        yield f"{folder}/working-paper.pdf", [working_paper(sample)]
        yield f"{folder}/items.csv", csv_chunks(sample_sheet(sample))
        yield f"{folder}/population.csv", chunks_of(sample.population_file.name)
