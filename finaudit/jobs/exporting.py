"""The one way in which a table is handed out: the trail records it, and a long workbook becomes a job."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import redirect

from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.spreadsheets import Sheet, write_xlsx
from finaudit.trail.services import record
from finaudit.web.downloads import file_name, sheet_response

# A CSV file streams, but a workbook is whole before its first byte is sent.
DIRECT_XLSX_CELLS = 200_000


@dataclass(frozen=True)
class Export:
    """A table whose rows have not been read yet.

    Attributes:
        events: The arguments of `record` for each event, less the user, portfolio and format.
        rows: How many rows there are, or a query for as many. Only a long workbook has them counted.
        engagement_id: Hides the events and the job from those outside its closed team.
    """

    title: str
    sheet: Sheet
    events: Sequence[Mapping[str, Any]]
    rows: QuerySet[Any] | Callable[[], int] = lambda: 0
    engagement_id: int | None = None

    def download(self, user: Any, portfolio: Any, kind: str) -> HttpResponseBase:
        """At once, for a table that is never long."""
        self.record(user, portfolio, kind)
        return sheet_response(self.sheet, kind, self.title)

    @transaction.atomic
    def record(self, user: Any, portfolio: Any, kind: str) -> None:
        for event in self.events:
            after = {"format": kind, **event.get("after", {})}
            record(
                user=user,
                portfolio=portfolio,
                **{"engagement_id": self.engagement_id, **event, "after": after},
            )

    def is_long(self) -> bool:
        most = DIRECT_XLSX_CELLS // len(self.sheet.header)
        return self.rows[most:].exists() if isinstance(self.rows, QuerySet) else self.rows() > most


@dataclass(frozen=True)
class ExportKind:
    name: str
    prepare: Callable[..., Export]

    def download(self, user: Any, portfolio: Any, kind: str, /, **arguments: Any) -> HttpResponseBase:
        """The file as `csv` or `xlsx`, or the way to the job that writes it."""
        export = self.prepare(user, portfolio, **arguments)
        if kind == "xlsx" and export.is_long():
            return redirect(self._enqueue(export, user, portfolio, arguments))
        return export.download(user, portfolio, kind)

    def later(self, user: Any, portfolio: Any, /, **arguments: Any) -> Job:
        """A workbook of any length."""
        return self._enqueue(self.prepare(user, portfolio, **arguments), user, portfolio, arguments)

    @transaction.atomic
    def _enqueue(self, export: Export, user: Any, portfolio: Any, arguments: Mapping[str, Any]) -> Job:
        """Only its author sees the job and its file, which holds whatever they could see."""
        place = {"portfolio": portfolio, "engagement_id": export.engagement_id}
        job = enqueue(self.name, user=user, arguments=arguments, private=True, **place)
        export.record(user, portfolio, "xlsx")
        return job

    def write(self, attempt: Attempt, /, **arguments: Any) -> None:
        export = self.prepare(attempt.job.user, attempt.job.portfolio, **arguments)
        count = export.rows.count() if isinstance(export.rows, QuerySet) else export.rows()

        def rows() -> Iterator[Sequence[Any]]:
            for done, row in enumerate(export.sheet.rows):
                if not done % 1000:
                    attempt.progress(done / max(count, 1), "Writing the workbook")
                yield row

        with TemporaryFile() as file:
            write_xlsx(file, replace(export.sheet, rows=rows()))
            attempt.attach(file_name(export.title, "xlsx"), file)


def export_kind(name: str, **job: Any) -> Callable[[Callable[..., Export]], ExportKind]:
    """Declare `prepare(user, portfolio, **arguments)`, with `job_kind`'s options. The arguments are JSON."""

    def declare(prepare: Callable[..., Export]) -> ExportKind:
        kind = ExportKind(name, prepare)
        job_kind(name, **job)(kind.write)
        return kind

    return declare
