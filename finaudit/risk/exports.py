"""The ranking as a table."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from django.db.models import BooleanField, Case, ExpressionWrapper, F, Q, Value, When

from finaudit.jobs.exporting import Export, export_kind
from finaudit.portfolios.data.schema import ColumnKind
from finaudit.portfolios.models import Portfolio
from finaudit.risk.case_states import case_states
from finaudit.risk.columns import excel_formats, in_files
from finaudit.risk.filters import RankingFilter
from finaudit.spreadsheets import Sheet

_ROWS_AT_ONCE = 5000


@export_kind("risk.export", label="Export of the ranking")
def scores(user: Any, portfolio: Portfolio, *, query: Mapping[str, Any]) -> Export:
    chosen = RankingFilter.of(portfolio, user, query)
    after = {name: value for name, value in chosen.chosen.items() if name != "case"}
    event = {
        "action": "ranking.exported",
        "summary": "Exported the ranking",
        "subject": chosen.ranking,
        "after": after,
    }
    return Export(f"{portfolio.name} ranking", ranking_sheet(chosen), [event], chosen.scores())


def ranking_sheet(chosen: RankingFilter) -> Sheet:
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
        found = chosen.scores().values_list(*leading, *fields.values()).iterator()
        while batch := list(islice(found, _ROWS_AT_ONCE)):
            values = dict(zip([*leading, *fields], zip(*batch, strict=True), strict=True))
            values["case"] = tuple(marks[pk].state if pk in marks else "" for pk in values["case"])
            yield from zip(
                *map(values.__getitem__, leading), *in_files(values, classes).values(), strict=True
            )

    header = [*leading.values(), *in_files(dict.fromkeys(fields, ()), classes)]
    return Sheet("Ranking", header, rows(), excel_formats(classes))
