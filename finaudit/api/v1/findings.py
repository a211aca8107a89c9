from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers as s

from finaudit.api.operations import Call, listing, operation
from finaudit.api.shapes import IdField, choice, gives, takes, text, whole
from finaudit.cases.misstatements import Misstatements, sum_misstatements
from finaudit.cases.models import LISTS, Assertion, Case, Engagement, Misstatement, MisstatementLine, Risk
from finaudit.cases.overview import STAGES, in_order, standings
from finaudit.cases.services import misstatements, procedure_lists, risks
from finaudit.cases.suggestions import lists_in_force
from finaudit.errors import NotPermitted
from finaudit.ledger.misstatements import misstate_entry, misstate_sample
from finaudit.ledger.models import Ledger, Sample


def money(**options: Any) -> s.DecimalField:
    return s.DecimalField(None, 2, **options)


_RISK = " ".join(Risk.PARTS)
Risks = gives("Risks", version=whole(source="risks_version"), risks=gives("Risk", Risk, _RISK)(many=True))
Assessment = takes("Assessment", version=whole(), risks=takes("NewRisk", Risk, _RISK)(many=True))
Shown = gives(
    "Misstatement",
    Misstatement,
    "id case description kind assertion corrected amount overstates booked source recorded_by recorded_at "
    "version",
    lines=gives("MisstatementLine", MisstatementLine, "account_id account area amount")(many=True),
)
NewLine = takes(
    "NewMisstatementLine",
    account=s.CharField(help_text="Its number or its name."),
    amount=money(help_text="Of the entry that corrects the books. Debits are positive."),
)


def _content(title: str, **more: s.Field) -> Any:
    return takes(
        title,
        Misstatement,
        "kind assertion corrected",
        lines=NewLine(many=True, required=False),
        amount=money(required=False, help_text="In place of `lines`, where the entity has no accounts."),
        **more,
    )


New = _content("NewMisstatement", description=s.CharField())
Changes = _content("MisstatementChanges", description=s.CharField(required=False), version=whole())
OfEntry = takes("MisstatedEntry", entry_row=whole(max_value=2**31 - 1), case=IdField("case", required=False))
OfSample = takes("MisstatedSample", case=IdField("case", required=False))
Found = gives(
    "FoundMisstatement",
    id=whole(allow_null=True, help_text="Null for the amount in a case's conclusion."),
    case=whole(source="case_id"),
    **{name: s.CharField() for name in ("area", "description", "kind", "assertion")},
    corrected=s.BooleanField(),
    amount=money(),
)
Totals = gives(
    "MisstatementTotals",
    verdict=s.CharField(),
    materiality=money(allow_null=True),
    gross=money(help_text="Uncorrected, signs ignored."),
    net=money(help_text="Uncorrected: by how much they overstate profit."),
    corrected=money(),
    total=money(),
    found=Found(many=True),
    loose_ends=gives("LooseEnd", text=s.CharField(), url=s.CharField())(many=True),
)
Standing = gives(
    "EngagementStanding",
    engagement=whole(source="engagement.pk"),
    name=s.CharField(source="engagement.name"),
    portfolio=whole(source="engagement.portfolio_id"),
    client=s.CharField(source="engagement.portfolio.name"),
    stage=s.CharField(help_text=f"One of: {', '.join(STAGES)}."),
    deadline=s.DateField(allow_null=True),
    seal_overdue=s.BooleanField(),
    **{name: whole() for name in ("cases", "closed", "overdue_cases", "in_review", "open_notes")},
    uncorrected=money(source="errors.gross"),
    materiality=money(source="errors.materiality", allow_null=True),
)
Listed = gives(
    "ProcedureList",
    area=s.CharField(help_text="Blank for a case on a whole entity."),
    own=s.BooleanField(help_text="False while the built-in list applies."),
    version=whole(),
    steps=gives("ListedProcedure", text=s.CharField(), assertion=s.CharField())(many=True),
)
Step = takes("ProcedureToList", text=s.CharField(), assertion=choice(Assertion.values, allow_blank=True))
Listing = takes(
    "NewProcedureList",
    area=text(help_text=", ".join(filter(None, LISTS))),
    version=whole(),
    steps=Step(many=True),
)


@operation("GET cases/{case}/risks/", Risks)
def get_risks(call: Call, case: Case) -> Case:
    return case


@operation("PUT cases/{case}/risks/", Risks, Assessment)
def assess_risks(call: Call, case: Case) -> Case:
    return risks.assess_risks(user=call.user, case=case, **call.data)


@listing("cases/{case}/misstatements/", Shown)
def list_misstatements(call: Call, case: Case) -> QuerySet[Any]:
    return case.misstatements.prefetch_related("lines")


def _values(call: Call) -> dict[str, Any]:
    if "lines" not in call.data:
        return call.data
    return call.data | {"lines": [misstatements.Line(**line) for line in call.data["lines"]]}


@operation("POST cases/{case}/misstatements/", Shown, New, status=201)
def add_misstatement(call: Call, case: Case) -> Misstatement:
    return misstatements.add_misstatement(user=call.user, case=case, **_values(call))


@operation("PATCH misstatements/{misstatement}/", Shown, Changes)
def update_misstatement(call: Call, row: Misstatement) -> Misstatement:
    return misstatements.update_misstatement(user=call.user, misstatement=row, **_values(call))


@operation("DELETE misstatements/{misstatement}/", query={"version": whole()})
def remove_misstatement(call: Call, row: Misstatement) -> None:
    misstatements.remove_misstatement(user=call.user, misstatement=row, **call.query)


@operation("PUT misstatements/{misstatement}/booked/", Shown, takes("Booking", booked=s.BooleanField()))
def mark_booked(call: Call, row: Misstatement) -> Misstatement:
    """Whether the latest trial balance holds the correction. The case stays signed."""
    return misstatements.mark_booked(user=call.user, misstatement=row, **call.data)


@operation("POST ledgers/{ledger}/misstatements/", Shown, OfEntry, status=201)
def misstate_an_entry(call: Call, ledger: Ledger) -> Misstatement:
    """Reverse an entry that is marked as an exception. Without `case`, it joins the one that fits."""
    return misstate_entry(user=call.user, ledger=ledger, **call.data)


@operation("POST samples/{sample}/misstatement/", Shown, OfSample, status=201)
def misstate_a_sample(call: Call, sample: Sample) -> Misstatement:
    """Record the sample's projection. Without `case`, it joins the one that fits."""
    return misstate_sample(user=call.user, sample=sample, **call.data)


@operation("GET engagements/{engagement}/misstatements/", Totals)
def sum_up_misstatements(call: Call, engagement: Engagement) -> Misstatements:
    return sum_misstatements(engagement)


@operation("GET engagements/", gives("EngagementStandings", results=Standing(many=True)))
def list_standings(call: Call) -> dict[str, Any]:
    """Where each of your engagements stands, the most pressing first."""
    return {"results": in_order(standings(call.visible("engagement").select_related("portfolio")), "")}


@operation("GET procedure-lists/", gives("ProcedureLists", results=Listed(many=True)))
def list_procedure_lists(call: Call) -> dict[str, Any]:
    return {"results": list(lists_in_force().values())}


@operation("PUT procedure-lists/", Listed, Listing)
def set_procedure_list(call: Call) -> Any:
    """For an administrator. No steps bring back the built-in list."""
    if call.token.limited:
        raise NotPermitted("This token is limited to some portfolios, and the lists apply to all.")
    return lists_in_force()[
        procedure_lists.set_procedure_list(user=call.user, area=call.data.pop("area", ""), **call.data).area
    ]
