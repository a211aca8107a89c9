"""The ranking as a table, with the columns of `finaudit rank`."""

from collections.abc import Callable, Iterator
from typing import Any

from django.db import transaction

from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.portfolios.data.schema import Kind
from finaudit.portfolios.models import Portfolio
from finaudit.risk.filters import RankingFilter
from finaudit.risk.models import likeliest_of
from finaudit.spreadsheets import Sheet
from finaudit.trail.services import record
from finaudit.web.downloads import DIRECT_XLSX_ROWS

EXPORT = "risk.export"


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
    from scoring.explanations import REASONS

    ranking = chosen.ranking
    schema = ranking.portfolio.schema_at(ranking.snapshot.version)
    names = schema.of_kind(Kind.NAME)
    facts = ranking.run.summary["facts"] or {}
    columns = [
        (schema.key_name or "key", "entity__key"),
        (schema.period_name, "period_label"),
        (names.name if names else "", "entity__name"),
        ("rank", chosen.rank_field),
        ("score", "score"),
        ("band", "band"),
    ]
    amounts = ["expected_loss"] * ranking.has_losses + ["predicted"] * bool(facts.get("numeric"))
    classes = facts.get("classes", ())
    headings, fields = zip(*(column for column in columns if column[0]), strict=True)

    def rows() -> Iterator[list[Any]]:
        found = chosen.scores().values_list(*fields, *amounts, "reasons", "classes")
        for done, (*values, reasons, chances) in enumerate(found.iterator()):
            if not done % 5000:
                progress(done / ranking.snapshot.rows)
            texts = [reason["text"] for reason in reasons] + [""] * (REASONS - len(reasons))
            by_class = [likeliest_of(chances), *(chances[name] for name in classes)] if classes else []
            yield [*values[: len(fields)], *texts, *values[len(fields) :], *by_class]

    header = [*headings, *(f"reason_{number + 1}" for number in range(REASONS)), *amounts]
    header += ["likeliest_class"] * bool(classes) + [f"probability_{name}" for name in classes]
    return Sheet("Ranking", header, rows(), {"score": "0.0000", "expected_loss": "#,##0.00"})
