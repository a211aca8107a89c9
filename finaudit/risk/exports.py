"""The ranking as a table."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import BooleanField, Case, ExpressionWrapper, F, Q, Value, When

from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.portfolios.data.schema import ColumnKind
from finaudit.portfolios.models import Portfolio
from finaudit.risk.case_states import case_states
from finaudit.risk.columns import excel_formats, in_files
from finaudit.risk.filters import RankingFilter
from finaudit.spreadsheets import Sheet
from finaudit.trail.services import record
from finaudit.web.downloads import DIRECT_XLSX_ROWS

EXPORT = "risk.export"
_ROWS_AT_ONCE = 5000


def title(portfolio: Portfolio) -> str:
    return f"{portfolio.name} ranking"


@transaction.atomic
def begin_export(*, chosen: RankingFilter, kind: str, later: bool = False) -> Job | None:
    """Record the export. A long workbook, or with `later` any, is left to the job that this returns."""
    portfolio, job = chosen.ranking.portfolio, None
    if kind == "xlsx" and (later or chosen.scores()[DIRECT_XLSX_ROWS:].exists()):
        arguments = {"query": chosen.chosen}
        job = enqueue(EXPORT, user=chosen.user, portfolio=portfolio, arguments=arguments, private=True)
    record(
        user=chosen.user,
        action="ranking.exported",
        summary=f"Exported the ranking as {kind.upper()}",
        portfolio=portfolio,
        subject=chosen.ranking,
        after={name: value for name, value in chosen.chosen.items() if name != "case"},
    )
    return job


def ranking_sheet(chosen: RankingFilter, progress: Callable[[float], None] = lambda fraction: None) -> Sheet:
    ranking, portfolio = chosen.ranking, chosen.ranking.portfolio
    schema = portfolio.schema_at(ranking.snapshot.version)
    names = schema.of_kind(ColumnKind.NAME)
    leading = {
        "entity__key": schema.key_name or "key",
        "period_label": schema.period_name,
        "entity__name": names.name if names else "",
    }
    leading = {field: heading for field, heading in leading.items() if heading}
    classes = (ranking.run.summary["facts"] or {}).get("classes", ())
    fields: dict[str, Any] = {column.name: column.name for column in ranking.columns}
    rank = Case(When(score__isnull=False, then=chosen.rank_field))
    fields |= {"rank": rank, "change": F("score") - F("previous_score"), "case": "entity"}
    is_old = Q(is_latest=True, period_end__lte=ranking.old_until)
    fields["old_figures"] = ExpressionWrapper(is_old, BooleanField()) if ranking.old_until else Value(False)

    def rows() -> Iterator[tuple[Any, ...]]:
        marks = case_states().marks(chosen.user, portfolio.entities.values("pk"))
        found, done = chosen.scores().values_list(*leading, *fields.values()).iterator(), 0
        while batch := list(islice(found, _ROWS_AT_ONCE)):
            progress(done / ranking.snapshot.rows)
            values = dict(zip([*leading, *fields], zip(*batch, strict=True), strict=True))
            values["case"] = tuple(marks[pk].state if pk in marks else "" for pk in values["case"])
            yield from zip(
                *map(values.__getitem__, leading), *in_files(values, classes).values(), strict=True
            )
            done += len(batch)

    header = [*leading.values(), *in_files(dict.fromkeys(fields, ()), classes)]
    return Sheet("Ranking", header, rows(), excel_formats(classes))
