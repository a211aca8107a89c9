from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from rest_framework import serializers as s

from finaudit.api.operations import Call, listing, operation
from finaudit.api.shapes import IdField, OpenObject, gives, takes, whole
from finaudit.api.v1.jobs import Started
from finaudit.cases.models import Addendum, Engagement
from finaudit.cases.services import engagements, exports
from finaudit.jobs.models import Job
from finaudit.portfolios.models import Portfolio, Role

_SETTINGS = "materiality report_date standard rule team_only"
Shown = gives(
    "Engagement",
    Engagement,
    f"id portfolio name {_SETTINGS} team version created_at sealed_at sealed_by",
    names=OpenObject(source="seal.names", allow_null=True, help_text="By id, people's names at the seal."),
)
New = takes(
    "NewEngagement",
    Engagement,
    f"name {_SETTINGS}",
    team=s.ListField(child=IdField("member"), required=False),
)
Changes = takes(
    "EngagementChanges",
    Engagement,
    _SETTINGS,
    version=whole(),
    name=s.CharField(required=False),
    team=s.ListField(child=IdField("member"), required=False),
)
Added = gives("Addendum", Addendum, "id engagement case reason text author author_name created_at")
NewAddendum = takes(
    "NewAddendum",
    Addendum,
    "reason text",
    case=IdField("case", required=False),
    file=s.FileField(required=False),
)


def _changed(portfolio: Portfolio, moment: datetime) -> Q:
    events = portfolio.events.filter(engagement_id=OuterRef("pk"), subject_type="cases.engagement")
    return Q(created_at__gte=moment) | Q(Exists(events.filter(at__gte=moment)))


@listing("portfolios/{portfolio}/engagements/", Shown, _changed)
def list_engagements(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    return call.visible("engagement").prefetch_related("team", "seal")


@operation("POST portfolios/{portfolio}/engagements/", Shown, New, role=Role.MANAGER, status=201)
def create_engagement(call: Call, portfolio: Portfolio) -> Engagement:
    return engagements.create_engagement(user=call.user, portfolio=portfolio, **call.data)


@operation("GET engagements/{engagement}/", Shown)
def get_engagement(call: Call, engagement: Engagement) -> Engagement:
    return engagement


@operation("PATCH engagements/{engagement}/", Shown, Changes, role=Role.MANAGER)
def update_engagement(call: Call, engagement: Engagement) -> Engagement:
    return engagements.update_engagement(user=call.user, engagement=engagement, **call.data)


@operation("POST engagements/{engagement}/seal/", Shown, role=Role.MANAGER)
def seal_engagement(call: Call, engagement: Engagement) -> Engagement:
    """This cannot be undone. Afterwards only an addendum can be added."""
    return engagements.seal_engagement(user=call.user, engagement=engagement)


@listing("engagements/{engagement}/addenda/", Added, "created_at")
def list_addenda(call: Call, engagement: Engagement) -> QuerySet[Any]:
    return engagement.addenda.all()


@operation("POST engagements/{engagement}/addenda/", Added, NewAddendum, status=201)
def add_addendum(call: Call, engagement: Engagement) -> Addendum:
    return engagements.add_addendum(user=call.user, engagement=engagement, **call.data)


@operation("POST engagements/{engagement}/report/", Started, status=202, writes=False)
def export_engagement_report(call: Call, engagement: Engagement) -> Job:
    """The job's file is the report, as a PDF."""
    return exports.export_later(user=call.user, kind="cases.report", about=engagement)


@operation("POST engagements/{engagement}/archive/", Started, role=Role.AUDITOR, status=202, writes=False)
def export_archive(call: Call, engagement: Engagement) -> Job:
    """The job's file is the sealed engagement, as a ZIP."""
    return exports.export_later(user=call.user, kind="cases.archive", about=engagement)
