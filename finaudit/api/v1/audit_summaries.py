from io import BytesIO
from typing import Any

from django.http import FileResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from finaudit.api.operations import Call, operation
from finaudit.api.shapes import gives, whole
from finaudit.api.v1.findings import Found, Totals
from finaudit.api.v1.jobs import ANY_FILE, attachment
from finaudit.api.v1.ledgers import exact
from finaudit.audits.models import ClientAudit
from finaudit.audits.planning import areas_of
from finaudit.audits.services import exports
from finaudit.audits.summary.effects import Summary
from finaudit.cases.models import Engagement

Effect = gives(
    "Effect",
    key=s.CharField(),
    label=s.CharField(),
    stated=exact(help_text="In the trial balance."),
    corrected=exact(help_text="What the corrections add to it."),
    adjusted=exact(),
    uncorrected=exact(help_text="What correcting the rest would add."),
    if_all_corrected=exact(),
    last_year=exact(help_text="What correcting last year's uncorrected items would have added then."),
    is_material=s.BooleanField(),
)
Moved = gives(
    "MovedSinceSigning",
    case=whole(source="case.pk"),
    movements=gives("AccountMovement", account=s.CharField(), amount=exact(), booked=exact())(many=True),
)
Shown = gives(
    "SummaryOfMisstatements",
    totals=Totals(),
    headlines=Effect(many=True),
    areas=Effect(many=True),
    last_year=Found(many=True),
    about_last_year=s.CharField(),
    moved=Moved(many=True),
)
Area = gives(
    "AuditArea",
    area=s.CharField(),
    label=s.CharField(),
    balance=exact(allow_null=True),
    reasons=s.ListField(child=s.CharField(), help_text="It is proposed for a case if there is any."),
    cases=gives("CaseOfArea", id=whole(), number=whole(), state=s.CharField())(many=True),
)


def _audit(engagement: Engagement) -> ClientAudit:
    return get_object_or_404(ClientAudit, pk=engagement.pk)


@operation("GET engagements/{engagement}/areas/", gives("AuditAreas", results=Area(many=True)))
def list_areas(call: Call, engagement: Engagement) -> dict[str, Any]:
    """Of a client audit. To open a case for one, give `open_case` its `area`."""
    return {"results": areas_of(_audit(engagement))}


@operation("GET engagements/{engagement}/summary/", Shown)
def get_summary(call: Call, engagement: Engagement) -> Summary:
    """What a client audit's misstatements do to profit, net assets and each area."""
    return exports.summary_for(call.user, _audit(engagement))


@operation("GET engagements/{engagement}/summary.pdf", ANY_FILE)
def export_summary(call: Call, engagement: Engagement) -> FileResponse:
    paper = exports.export_summary(user=call.user, audit=_audit(engagement))
    return attachment(BytesIO(paper), "Summary of misstatements.pdf")


@operation("GET engagements/{engagement}/adjusted-balances.csv", "text/csv")
def export_adjusted_balances(call: Call, engagement: Engagement) -> HttpResponseBase:
    return exports.adjusted_balances(call.user, _audit(engagement)).download(
        call.user, engagement.portfolio, "csv"
    )
