from collections.abc import Iterable
from typing import Any, cast

from django.db.models import Exists, Q
from django.http import HttpResponseBase
from rest_framework import serializers as s
from rest_framework.exceptions import NotFound

from finaudit.api.operations import Call, listing, operation
from finaudit.api.paging import Listing
from finaudit.api.shapes import Records, choice, gives, takes
from finaudit.api.v1.jobs import Started
from finaudit.jobs.models import Job
from finaudit.moments import one_moment
from finaudit.portfolios.models import Entity, Portfolio
from finaudit.risk import exports
from finaudit.risk.columns import COLUMNS, OF_THE_MODEL, Form, ListColumn
from finaudit.risk.explaining import explain, with_reasons
from finaudit.risk.filters import RankingFilter, with_cases
from finaudit.risk.models import ANY_BAND, Ranking, Score
from finaudit.risk.places import with_ranks
from finaudit.risk.totals import RankingOverview

MOST_ROWS = 1000


def _texts(**options: Any) -> s.ListField:
    return s.ListField(child=s.CharField(), **options)


Reason = gives("Reason", text=s.CharField(), code=s.CharField())
Step = gives("Step", label=s.CharField(), sentence=s.CharField(), amount=s.FloatField())
Part = gives("Part", name=s.CharField(), score=s.FloatField(allow_null=True), reasons=_texts())
Judgement = gives(
    "Judgement",
    concern=s.CharField(),
    ranks=s.BooleanField(help_text="The ranking is by this concern."),
    score=s.FloatField(allow_null=True),
    meaning=s.CharField(),
    band=choice(list(ANY_BAND)),
    reasons=_texts(),
    parts=Part(many=True),
    computed=_texts(help_text="The signs that were computed."),
    missing=s.DictField(child=s.CharField(), help_text="Each other sign, with the cause."),
)
Explanation = gives(
    "Explanation",
    base=s.FloatField(help_text="With the amounts of `steps`, it adds up to the score."),
    steps=Step(many=True),
    reasons=Reason(many=True),
    since=s.CharField(help_text="The previous period, if there is one."),
    movements=Step(many=True, help_text="What moved the score since then."),
    concerns=Judgement(many=True, help_text="Distress and misstatement of statements, and your own signs."),
)
_MEANING = "What the score, from 0 to 1, is: such as `probability` or `percentile`."


def _fields(columns: Iterable[ListColumn]) -> dict[str, s.Field]:
    return {column.name: _field(column) for column in columns}


def _field(column: ListColumn) -> s.Field:
    described: dict[str, Any] = {"help_text": column.help or None}
    match column.form:
        case Form.BAND:
            return choice(list(ANY_BAND), **described)
        case Form.REASONS:
            return Reason(many=True, **described)
        case Form.CLASSES:
            return s.DictField(child=s.FloatField(), allow_null=True, **described)
        case Form.TEXT | Form.CASE:
            return s.CharField(**described)
        case Form.FLAG:
            return s.BooleanField(**described)
        case Form.COUNT:
            return s.IntegerField(allow_null=True, **described)
    return s.FloatField(allow_null=True, **described)


def _shape(title: str, **more: s.Field) -> Any:
    return gives(
        title,
        Score,
        "entity period_end previous_score",
        previous_band=s.ChoiceField(list(ANY_BAND), allow_blank=True),
        key=s.CharField(source="entity.key"),
        name=s.CharField(source="entity.name"),
        period=s.CharField(source="period_label"),
        model_run=s.IntegerField(source="ranking.run_id"),
        meaning=s.CharField(source="ranking.run.scale.meaning", help_text=_MEANING),
        **_fields(COLUMNS),
        **more,
    )


Listed, Explained = _shape("Score"), _shape("ExplainedScore", explanation=Explanation(allow_null=True))
Rows = takes("Rows", rows=Records(MOST_ROWS))
RowScore = gives(
    "RowScore",
    key=s.CharField(),
    period=s.CharField(),
    **_fields(OF_THE_MODEL),
)
RowScores = gives(
    "RowScores",
    model_run=s.IntegerField(),
    meaning=s.CharField(help_text=_MEANING),
    results=RowScore(many=True),
)


class _Money(s.FloatField):
    """Null unless the ranking has an exposure and this column: only then does a sum mean anything."""

    def get_attribute(self, instance: Any) -> Any:
        given = cast(RankingOverview, self.root.instance).ranking.model_columns
        return super().get_attribute(instance) if {"exposure", self.field_name} <= set(given) else None


Total = gives(
    "Total",
    rows=s.IntegerField(),
    expected_loss=_Money(allow_null=True, help_text="Null without an exposure, or without learnt outcomes."),
    exposure=_Money(allow_null=True, help_text="Rows in which it is blank add nothing."),
)
Totals = gives(
    "Totals",
    bands=s.DictField(child=Total(), allow_null=True, help_text="Under every filter but `band`."),
    shown=Total(allow_null=True, help_text="Under the filters. Null for a search that matches thousands."),
    whole=Total(help_text="The whole list, with its dismissed entities."),
    unit=s.CharField(source="ranking.run.unit", help_text="Of expected loss and exposure, in words."),
    capacity=s.IntegerField(source="ranking.capacity", allow_null=True),
    outlook=s.CharField(help_text="What the high band can be expected to find, in a sentence."),
)


def _filters() -> dict[str, s.Field]:
    return {
        "band": choice(list(ANY_BAND)),
        "industry": s.CharField(required=False, help_text="As the scores name it."),
        "period": s.CharField(
            required=False,
            help_text="A period's last day, or `all`. By default, each entity's latest open one.",
        ),
        "q": s.CharField(required=False, help_text="Any part of a name or key."),
        "case": s.CharField(
            required=False,
            help_text="`any`, `none`, `dismissed`, or a case's state. By default, all but the dismissed.",
        ),
    }


def _republished(portfolio: Portfolio, moment: Any) -> Q:
    return Q(Exists(portfolio.rankings.filter(is_current=True, updated_at__gte=moment)))


@listing(
    "portfolios/{portfolio}/scores/",
    Listed,
    _republished,
    one_moment,
    key=s.CharField(required=False),
    **_filters(),
)
def list_scores(call: Call, portfolio: Portfolio) -> Listing:
    """The ranking, riskiest first. It is empty until the first run has finished."""
    if (ranking := Ranking.objects.current_of(portfolio)) is None:
        return Listing(Score.objects.none())
    key = call.query.pop("key", None)
    chosen = RankingFilter(ranking, call.user, call.query)
    rows = chosen.places()
    if key:
        rows = rows.filter(entity__in=portfolio.entities.filter(key=key))
    return Listing(rows, "position", chosen.scores_at, hash((ranking.pk, ranking.revision)), "scores.csv")


@operation("GET portfolios/{portfolio}/totals/", Totals, query=_filters())
def get_totals(call: Call, portfolio: Portfolio) -> RankingOverview:
    """How many rows of the ranking each band holds, and what they add up to."""
    with one_moment():
        return RankingOverview.of(RankingFilter.of(portfolio, call.user, call.query))


@operation("GET portfolios/{portfolio}/scores.csv", "text/csv", query=_filters())
def export_scores(call: Call, portfolio: Portfolio) -> HttpResponseBase:
    """The whole ranking as one flat table, for Power BI and Excel."""
    return exports.scores.download(call.user, portfolio, "csv", query=call.query)


@operation("POST portfolios/{portfolio}/scores.xlsx", Started, query=_filters(), status=202, writes=False)
def export_scores_workbook(call: Call, portfolio: Portfolio) -> Job:
    """The ranking as a workbook, which the finished job offers for download."""
    return exports.scores.later(
        call.user, portfolio, query=RankingFilter.of(portfolio, call.user, call.query).chosen
    )


@operation("GET entities/{entity}/score/", Explained, query={"period_end": s.DateField(required=False)})
def get_score(call: Call, entity: Entity) -> Score:
    """The entity's score, by default for its latest period, taken apart."""
    scores = call.visible("score").filter(entity=entity, **call.query or {"is_latest": True})
    with one_moment():
        if (score := scores.select_related("ranking").defer("ranking__watched").first()) is None:
            raise NotFound("This entity has no score for that period. It may be excluded, or not ranked yet.")
        with_ranks([score], score.own_list)
    score.explanation = explain(score.ranking, score)
    return with_cases(with_reasons([score]), call.user)[0]


@operation("POST portfolios/{portfolio}/score/", RowScores, Rows, writes=False)
def score_now(call: Call, portfolio: Portfolio) -> dict[str, Any]:
    """Score rows with the active model, and store nothing. A read-only token may do this.

    A row has the fields of an import. Earlier periods come from the stored entity or from further rows.
    """
    from finaudit.api.scoring_now import scorer_of

    scorer = scorer_of(portfolio)
    results = scorer.score(call.data["rows"])
    return {"model_run": scorer.run.pk, "meaning": scorer.run.scale.meaning, "results": results}
