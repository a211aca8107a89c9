"""The texts that come with an import's observations. They are measured once, when it is applied."""

import hashlib
import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from tempfile import TemporaryFile

from finaudit.bulk import change_rows, insert_rows
from finaudit.portfolios.data.versions import Draft
from finaudit.portfolios.imports.column_matching import MatchedFile
from finaudit.portfolios.models import AnnualReport, Import, Portfolio
from finaudit.readers.memory import memory_cap
from finaudit.readers.observations.mapping import ColumnRole
from finaudit.readers.observations.reading import Observations
from finaudit.readers.report import Fact, ReadingReport
from finaudit.readers.reports.documents import DocumentFormat
from finaudit.readers.reports.reading import Keep, Reports, open_documents, read_column, read_documents
from finaudit.readers.table import Table
from finaudit.storage import local_copy
from scoring.results.words import counted
from scoring.running.progress import Progress
from scoring.text.sentences import discussion_in

_FIELDS = ("portfolio", "upload", "key", "period_end", "document", "sha256", "profile", "packed_text")


@dataclass(frozen=True, eq=False, kw_only=True)
class WithTexts(Observations):
    """
    Attributes:
        digests: The SHA-256 of each text's document or cell.
        of_documents: If not, the texts are a table's cells.
    """

    digests: Collection[str]
    read_texts: Callable[[Keep, Progress], Reports]
    of_documents: bool

    def are_new_to(self, portfolio: Portfolio) -> bool:
        return bool(
            set(self.digests)
            - set(portfolio.reports.under(portfolio.schema).values_list("sha256", flat=True))
        )

    def stage(self, draft: Draft, upload: Import, file: MatchedFile, progress: Progress) -> int:
        """Store the new texts unseen, and count them. A filed report stays as it was first imported."""
        portfolio, given = draft.portfolio, self.dataset.keys.tolist()
        # The file's keys may have been matched with stored ones in another spelling.
        matched = self.history is None and len(file.keys) == len(given)
        keys = dict(zip(given, file.keys.tolist() if matched else given, strict=True))
        change_rows(upload.reports.all(), None, each_batch=draft.fence)  # what an earlier attempt left
        held = portfolio.reports.under(portfolio.schema).values_list("key", "period_end", "sha256")
        stored = {(key, end): sha256 for key, end, sha256 in held}
        with TemporaryFile() as spool:
            starts = [0]

            def keep(body: str) -> None:
                kept = discussion_in(body) or body if self.of_documents else body
                starts.append(starts[-1] + spool.write(zlib.compress(kept.encode(errors="replace"), 3)))

            def packed(position: int) -> bytes:
                spool.seek(starts[position])
                return spool.read(starts[position + 1] - starts[position])

            with memory_cap(upload.size):
                reports = self.read_texts(keep, progress)
            texts = (replace(text, key=keys[text.key]) for text in reports.texts if text.key in keys)
            new = [
                text
                for text in texts
                if (other := stored.get((text.key, text.end))) != text.sha256
                and not (other and reports.filings)
            ]
            rows = (
                (
                    *(portfolio.pk, upload.pk, text.key, text.end and text.end.isoformat()),
                    *(
                        text.source * self.of_documents,
                        text.sha256,
                        text.profile.to_bytes(),
                        packed(text.position),
                    ),
                )
                for text in new
            )
            insert_rows(AnnualReport, _FIELDS, rows, each_batch=draft.fence, batch_rows=100)
        upload.report["reading"] = _joined(self.report, reports.report).to_json()
        return len(new)


def _joined(figures: ReadingReport, texts: ReadingReport) -> ReadingReport:
    joined, said = ReadingReport.from_json(figures.to_json()), set(figures.findings)
    labels = {fact.label for fact in texts.facts}
    joined.facts = [*(fact for fact in joined.facts if fact.label not in labels), *texts.facts]
    for finding in texts.findings:
        if finding not in said:
            joined.add(finding)
    return joined


def counting(file: MatchedFile, upload: Import) -> MatchedFile:
    """The file, with the import's texts among those that its version will have."""
    return replace(file, schema=replace(file.schema, reports=(*file.schema.reports, upload.pk)))


def with_texts(upload: Import, table: Table, observations: Observations) -> Observations:
    """Those of inline XBRL, or of a column. Any other observations are returned as they are."""
    digests: Collection[str]
    if column := observations.mapping.name_of(ColumnRole.TEXT):
        cells = (cell.as_py() for cell in table[column].trimmed())
        digests = {hashlib.sha256(cell.encode()).hexdigest() for cell in cells if cell}
        read = partial(read_column, table, column, observations)
    elif observations.history and _has_documents(upload):
        digests, read = set(observations.history.statements["filing"]), partial(read_upload, upload)
    else:
        return observations
    if not digests:
        return observations
    observations.report.facts.append(Fact("Texts", f"{counted(len(digests), 'report')}, measured on import"))
    return WithTexts(**vars(observations), digests=digests, read_texts=read, of_documents=not column)


def _has_documents(upload: Import) -> bool:
    with local_copy(str(upload.file.name)) as path, open_documents(path, upload.name) as documents:
        return any(document.format is DocumentFormat.TAGGED for document in documents)


def read_upload(upload: Import, keep: Keep, progress: Progress) -> Reports:
    with local_copy(str(upload.file.name)) as path, open_documents(path, upload.name) as documents:
        return read_documents(documents, upload.options.get("answers", {}), keep, progress)
