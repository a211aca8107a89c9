"""The figures of inline XBRL reports, by the same mapping and history as the SEC's data."""

from collections.abc import Sequence
from typing import IO

import pandas as pd

from finaudit.readers.filings.table import table_of_facts
from finaudit.readers.names import listed
from finaudit.readers.report import Remark, RemarkKind
from finaudit.readers.reports.documents import DocumentFormat, documents_in
from finaudit.readers.reports.inline_xbrl import Tagged, TaggedFigure
from finaudit.readers.reports.readable_documents import contents_of
from finaudit.readers.table import Table
from finaudit.readers.values.periods import parse_period

_NOTE = (
    "Segments and filers' own tags are set aside. A report does not say when it was filed, so the last day "
    "of its period stands for that day."
)


def read_tagged(stream: IO[bytes]) -> Table | None:
    """The figures alone, or None if the file holds no inline XBRL."""
    findings: list[Remark] = []
    with documents_in(stream, "") as documents:
        if not any(document.format is DocumentFormat.TAGGED for document in documents):
            return None
        contents = contents_of(documents, {}, findings, with_text=False)
        filings = [(content.sha256, content.tagged) for _, content in contents if content.tagged]
    return table_of_filings(filings, findings)


def table_of_filings(filings: Sequence[tuple[str, Tagged]], findings: Sequence[Remark]) -> Table:
    """Each comes with its file's SHA-256, which tells it from all others."""
    notes = [*findings, Remark(RemarkKind.NOTE, _NOTE)]
    for _, tagged in filings:
        if tagged.unreadable:
            text = (
                f"{tagged.name or tagged.key}: the number under {listed(tagged.unreadable)} cannot be read."
            )
            notes.append(Remark(RemarkKind.STRAY, text, key=tagged.key))
        if (stated := parse_period(tagged.stated_end, "dmy")) and stated.end != tagged.end:
            text = (
                f"{tagged.name or tagged.key} dates its balance sheet {stated.end}, but tags its figures "
                f"{tagged.end}. The tags are followed."
            )
            notes.append(Remark(RemarkKind.NOTE, text, key=tagged.key))
    about = pd.DataFrame(
        [(sha256, t.key, t.name, t.form, t.fiscal_period, t.end) for sha256, t in filings],
        columns=["filing", "key", "name", "form", "fp", "period"],
    ).drop_duplicates("filing")
    # An amendment comes after what it amends.
    about["filed"] = pd.to_datetime(about["period"]) + pd.to_timedelta(
        about["form"].str.endswith("/A") * 1, "D"
    )
    # A filing with no usable figure stays as one empty row, so that the report can name it.
    empty = [("", None, 0, "", float("nan"))]
    rows = [(sha256, *figure) for sha256, tagged in filings for figure in tagged.figures or empty]
    facts = about.merge(pd.DataFrame(rows, columns=["filing", *TaggedFigure._fields]), on="filing")
    return table_of_facts(facts, notes, filings[0][1].register)
