"""Entries and samples as sheets, and the files that a sealed archive gets."""

import json
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from finaudit.cases.archive import Files, safe_name
from finaudit.cases.models import Engagement
from finaudit.cases.names import names_in
from finaudit.ledger.lines.answers import GROUPS, Found, Groups
from finaudit.ledger.lines.line import Line
from finaudit.ledger.lines.query import Query
from finaudit.ledger.listing import Filters, FlaggedEntries, lines_of_entries, tested
from finaudit.ledger.models import Ledger, Run, Sample, SampleItem
from finaudit.ledger.paper import working_paper
from finaudit.spreadsheets import Sheet, csv_chunks
from finaudit.storage import chunks_of

_LINE = ("row", "entry", "date", "account", "party", "reference", "description", "poster", "entered")
_MORE = ("account_name", "account_type", "other_side", "source")


def _lines_sheet(ledger: Ledger, title: str, lines: Iterable[Line]) -> Sheet:
    """Each line with its finding's rank and its entry's mark."""
    run, names = tested(ledger), names_in(ledger.engagement)
    marks = {
        mark.entry_row: (str(mark), mark.note, names.of(mark.author))
        for mark in ledger.marks.select_related("author")
    }
    own, more = attrgetter(*_LINE, "value", "finding", "score", "reasons"), attrgetter(*_MORE)
    rows = ((*own(line), *marks.get(line.entry_row, ("", "", "")), *more(line)) for line in lines)
    header = [*_LINE, "amount", "rank", "score", "tests", "mark", "note", "marked by", *_MORE]
    headings = [name.replace("_", " ").capitalize() for name in header]
    return Sheet(title, headings, rows, {"Amount": _money(run)})


def _money(run: Run) -> str:
    return "#,##0." + "0" * run.decimals


def ranking_sheet(ledger: Ledger, filters: Filters) -> Sheet:
    return _lines_sheet(ledger, "Entries", FlaggedEntries(ledger, filters).all_lines())


def chosen_sheet(ledger: Ledger, entry_rows: Iterable[int]) -> Sheet:
    """These entries in the file's order, whether or not a test hit them."""
    return _lines_sheet(ledger, "Entries", lines_of_entries(tested(ledger), entry_rows))


def query_sheet(ledger: Ledger, query: Query, group: str = "", order: str = "row") -> Sheet:
    """The lines that a query finds or, with a `group`, their totals."""
    found = Found(tested(ledger), query, order)
    if not group:
        return _lines_sheet(ledger, "Lines", found)
    named, sums = group == "account", ["Debits", "Credits", "Net"]
    rows = (
        [each.key, *[each.name][:named], each.lines, each.debits, each.credits, each.net]
        for each in Groups(found, group)
    )
    header = [GROUPS[group], *["Account name"][:named], "Lines", *sums]
    return Sheet("Totals", header, rows, dict.fromkeys([*sums, "Amount"], _money(found.run)))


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
