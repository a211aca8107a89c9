"""The ranking as a table."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, F, Q, Value

from finaudit.errors import Conflict
from finaudit.jobs.exporting import Export, export_kind
from finaudit.moments import one_moment
from finaudit.portfolios.data.schema import ColumnKind
from finaudit.portfolios.models import Portfolio
from finaudit.risk.case_states import case_states
from finaudit.risk.columns import excel_formats, in_files
from finaudit.risk.explaining import reasons_now
from finaudit.risk.filters import RankingFilter
from finaudit.risk.models import Ranking
from finaudit.risk.places import Places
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
    schema = portfolio.schema_at(ranking.version)
    names = schema.of_kind(ColumnKind.NAME)
    leading = {
        "entity__key": schema.key_name or "key",
        "period_label": schema.period_name,
        "entity__name": names.name if names else "",
    }
    leading = {field: heading for field, heading in leading.items() if heading}
    classes = (ranking.run.summary["facts"] or {}).get("classes", ())
    names_out = [column.name for column in ranking.columns]

    def rows() -> Iterator[tuple[Any, ...]]:
        marks = case_states().marks(chosen.user, portfolio.entities.values("pk"))
        with one_moment():
            if not ranking.rulers.exists():  # They go before its rows do.
                raise Conflict("The ranking was replaced meanwhile. Export it again.")
            ranking.refresh_from_db(fields=["cutoffs", "version", "old_until"])
            fields = _fields(ranking, [*leading, *names_out, "period_end"])
            found = chosen.scores().values_list(*fields.values()).iterator()
            batch = list(islice(found, _ROWS_AT_ONCE))
            places = Places(ranking, chosen.cleaned_data["period"])
            at = list(fields).index("rank")
            ahead = places.before(row[at] for row in batch) if len(batch) < _ROWS_AT_ONCE else places.of_all()
        while batch:
            values: dict[str, Any] = dict(zip(fields, zip(*batch, strict=True), strict=True))
            stored = zip(*(values[name] for name in ("case", "period_end", "band", "reasons")), strict=True)
            values["reasons"] = reasons_now(ranking, list(stored))
            values["case"] = [marks[pk].state if pk in marks else "" for pk in values["case"]]
            placed = zip(values["rank"], values["score"], strict=True)
            values["rank"] = [None if score is None else ahead[key] + 1 for key, score in placed]
            yield from zip(
                *map(values.__getitem__, leading), *in_files(values, classes).values(), strict=True
            )
            batch = list(islice(found, _ROWS_AT_ONCE))

    header = [*leading.values(), *in_files(dict.fromkeys(names_out, ()), classes)]
    return Sheet("Ranking", header, rows(), excel_formats(classes))


def _fields(ranking: Ranking, names: list[str]) -> dict[str, Any]:
    """What to read for each name. The rank is found from the position, and the case from the entity."""
    is_old = Q(is_latest=True, period_end__lte=ranking.old_until)
    others = {
        "rank": "position",
        "change": F("score") - F("previous_score"),
        "case": "entity",
        "old_figures": ExpressionWrapper(is_old, BooleanField()) if ranking.old_until else Value(False),
    }
    return {name: others.get(name, name) for name in names}
