"""Reports to their figures and the profiles of their texts. Only one text is in memory at a time."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from finaudit.readers import limits
from finaudit.readers.files import reading
from finaudit.readers.names import quoted
from finaudit.readers.observations.reading import Observations
from finaudit.readers.questions import Answers
from finaudit.readers.report import Fact, ReadingReport, Remark, RemarkKind
from finaudit.readers.reports.documents import Document, documents_in
from finaudit.readers.reports.inline_xbrl import Tagged
from finaudit.readers.reports.readable_documents import contents_of
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.results.words import counted
from scoring.running.progress import Progress, unheard
from scoring.text.profile import TextMeasures


@dataclass(frozen=True, eq=False)
class Text:
    """Without tags, `key` is the file's name and `end` is None until the user names them.

    Attributes:
        source: The name of its file, or its row.
        position: Among the documents, or the observations, that were read.
    """

    key: str
    name: str
    end: date | None
    source: str
    sha256: str
    position: int
    profile: TextMeasures


Keep = Callable[[str], object]
"""Is given the body of each text, in the order of `Text.position`."""


@dataclass(frozen=True, eq=False)
class Reports:
    """`filings` are for `figures.table_of_filings`."""

    texts: list[Text]
    filings: list[tuple[str, Tagged]]
    findings: list[Remark]

    @property
    def report(self) -> ReadingReport:
        found = sum(text.profile.has_discussion for text in self.texts)
        short = sum(not text.profile.is_measured for text in self.texts)
        parts = {
            "measured on the management discussion": found,
            "measured whole": len(self.texts) - found - short,
            "too short to measure": short,
        }
        how = ", ".join(f"{count:,} {words}" for words, count in parts.items() if count)
        report = ReadingReport.starting_with(self.findings)
        report.facts.append(Fact("Texts", f"{counted(len(self.texts), 'report')}{how and f': {how}'}"))
        return report


@contextmanager
def open_documents(path: Path, name: str = "") -> Iterator[list[Document]]:
    """Empty if the file is a table, or anything else that holds no report."""
    with reading(name or path), path.open("rb") as stream:
        limits.check_size(path.stat().st_size)
        with documents_in(stream, name or path.name) as documents:
            yield documents if any(document.format for document in documents) else []


def read_documents(
    documents: Sequence[Document], answers: Answers, keep: Keep = len, progress: Progress = unheard
) -> Reports:
    """Of two reports for one company and period, the text of the original is kept, or else of the first."""
    texts: dict[tuple, Text] = {}
    amendments, filings, findings = set[str](), [], list[Remark]()
    contents = contents_of(documents, answers, findings, progress=progress)
    for position, (document, content) in enumerate(contents):
        keep(content.text)
        key, name, end = Path(document.name).stem, "", None
        if tagged := content.tagged:
            filings.append((content.sha256, tagged))
            key, name, end = tagged.key, tagged.name, tagged.end
            if tagged.form.endswith("/A"):
                amendments.add(content.sha256)
            if not tagged.is_annual:
                note = f"{quoted(document.name)} is an interim report, so only its figures are read."
                findings.append(Remark(RemarkKind.NOTE, note))
                continue
        text = Text(key, name, end, document.name, content.sha256, position, TextMeasures.of(content.text))
        if not tagged and not text.profile.words:
            findings.append(
                Remark(RemarkKind.UNUSED, f"{quoted(document.name)} has no sentences, and is set aside.")
            )
        elif (other := texts.setdefault((key, end or position), text)) is not text:
            kept, spare = sorted((other, text), key=lambda one: one.sha256 in amendments)
            texts[key, end] = kept
            note = f"The text of {quoted(spare.source)} is set aside for that of {quoted(kept.source)}."
            findings.append(Remark(RemarkKind.UNUSED, f"{note} They are for one company and period."))
    if not texts and not filings:
        raise DataError("The file has no sentences to read.")
    return Reports(list(texts.values()), filings, findings)


def read_column(
    table: Table, column: str, observations: Observations, keep: Keep = len, progress: Progress = unheard
) -> Reports:
    """The text beside each observation. A blank cell is no report."""
    dataset, cells = observations.dataset, table[column]
    bodies, place = cells.trimmed(), {row: at for at, row in enumerate(cells.rows.tolist())}
    ends = [None] * len(dataset) if dataset.period_end is None else dataset.period_end.dt.date.tolist()
    names = [""] * len(dataset) if observations.names is None else observations.names.tolist()
    texts = []
    for position, (key, row) in enumerate(zip(dataset.keys, observations.rows.tolist(), strict=True)):
        progress(position / len(dataset), "Reading the texts")
        keep(body := bodies[place[row]].as_py() if row in place else "")
        if body:
            sha256 = hashlib.sha256(body.encode()).hexdigest()
            texts.append(
                Text(
                    key,
                    names[position],
                    ends[position],
                    f"Row {row}",
                    sha256,
                    position,
                    TextMeasures.of(body),
                )
            )
    if not any(text.profile.words for text in texts):
        raise DataError(f"The column {quoted(cells.name)} holds no sentences.")
    return Reports(texts, [], [])
