import math
from functools import partial
from typing import Any

from rest_framework import serializers as s

from finaudit.api.operations import Call, listing
from finaudit.api.paging import Listing
from finaudit.api.shapes import OpenObject, gives, whole
from finaudit.portfolios.models import Portfolio
from finaudit.reports.models import Standing

Topic = gives(
    "ReportTopic",
    name=s.CharField(help_text="Its weightiest words."),
    share=s.FloatField(),
    industry_share=s.FloatField(allow_null=True),
)
Peer = gives("ReportPeer", entity=s.IntegerField(), industry=s.CharField(), likeness=s.FloatField())
Report = gives(
    "AnnualReport",
    id=s.IntegerField(),
    entity=s.IntegerField(),
    key=s.CharField(),
    name=s.CharField(),
    period_end=s.DateField(allow_null=True),
    document=s.CharField(help_text="Its name in the import's file. Blank for a table's cell."),
    sha256=s.CharField(),
    measures=OpenObject(help_text="By name, as in `finaudit reports`. Null where the text cannot give one."),
    disclosures=OpenObject(help_text="The sentence for each of the five, or null where none was found."),
    topics=Topic(many=True, help_text="The main ones."),
    distance_from_industry=s.FloatField(allow_null=True),
    reads_like=s.CharField(help_text="Another industry, that of its nearest peers, or blank."),
    peers=Peer(many=True, help_text="The nearest on topics."),
)


@listing(
    "portfolios/{portfolio}/reports/", Report, entity=whole(required=False), key=s.CharField(required=False)
)
def list_reports(call: Call, portfolio: Portfolio) -> Listing:
    """Annual reports with their measures and disclosures. New ones appear when the import's jobs end."""
    comparison = portfolio.report_comparisons.filter(is_current=True).first()
    found = Standing.objects.filter(comparison=comparison, report__upload_id__in=portfolio.schema.reports)
    if key := call.query.pop("key", None):
        found = found.filter(entity__key=key)
    found = found.select_related("entity", "report").defer("report__profile", "report__packed_text")
    edition = comparison.pk if comparison else None
    return Listing(found.filter(**call.query), convert=partial(_measured, portfolio), edition=edition)


def _measured(portfolio: Portfolio, standings: list[Standing]) -> list[dict[str, Any]]:
    from finaudit.portfolios.reports.stored import corpus_of
    from scoring.text.disclosures import DISCLOSURES
    from scoring.text.measures import TEXT_MEASURES

    corpus, ids = corpus_of(portfolio, portfolio.schema, {each.entity.key for each in standings})
    measures = dict(zip(ids, corpus.measures[[*TEXT_MEASURES]].to_dict("records"), strict=True))
    profiles = dict(zip(ids, corpus.profiles, strict=True))
    return [
        {
            "id": (pk := each.report_id),
            "entity": each.entity_id,
            "key": each.entity.key,
            "name": each.entity.name,
            "period_end": each.report.period_end,
            "document": each.report.document,
            "sha256": each.report.sha256,
            "measures": {name: None if math.isnan(value) else value for name, value in measures[pk].items()},
            "disclosures": {name: profiles[pk].disclosures.get(name) for name in DISCLOSURES},
            "topics": [dict(zip(("name", "share", "industry_share"), t, strict=True)) for t in each.shares],
            "distance_from_industry": each.distance,
            "reads_like": each.reads_like,
            "peers": [dict(zip(("entity", "industry", "likeness"), p, strict=True)) for p in each.peers],
        }
        for each in standings
        if each.report_id in profiles  # Or else it has just been replaced.
    ]
