from io import BytesIO
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, HttpResponseBase
from rest_framework import serializers as s

from finaudit.api.operations import Call, listing, operation
from finaudit.api.paging import Listing
from finaudit.api.shapes import IdField, OpenObject, choice, gives, takes, text, whole
from finaudit.api.v1.jobs import ANY_FILE, Started, attachment
from finaudit.cases.filters import CaseFilter
from finaudit.cases.models import AREAS, Case, Conclusion, Dismissal, Engagement, Priority, State
from finaudit.cases.services import dismissals, exports, opening, review, staffing, work
from finaudit.jobs.models import Job
from finaudit.portfolios.models import Entity, Portfolio, Role
from finaudit.risk.models import BAND_CHOICES

MOST_ENTITIES = 1000


def _shape(title: str, **more: s.Field) -> Any:
    return gives(
        title,
        Case,
        "id engagement number entity entity_name area state score band rank period_end opened_by opened_at "
        f"updated_at {' '.join(work.PLAN)} plan_version {' '.join(work.CONCLUSION)} conclusion_version "
        "submission submitted_by submitted_at approved_by approved_at self_review outcome",
        names=OpenObject(help_text="By id, the names and addresses under which it was signed."),
        key=s.CharField(source="entity.key"),
        tags=s.ListField(child=s.CharField(), source="tags.all"),
        **more,
    )


def _plan(title: str, **more: s.Field) -> Any:
    return takes(
        title,
        Case,
        "priority due_date",
        assignee=IdField("member", required=False, allow_null=True),
        reviewer=IdField("member", required=False, allow_null=True),
        tags=s.ListField(child=s.CharField(), required=False),
        **more,
    )


def _entities() -> s.ListField:
    return s.ListField(child=IdField("entity"), min_length=1, max_length=MOST_ENTITIES)


def _filters() -> dict[str, s.Field]:
    return {
        "q": s.CharField(required=False, help_text="Part of a name, a key, or a case's number."),
        "state": choice([*State.values, "unfinished", "overdue"]),
        "engagement": whole(required=False),
        "assignee": whole(required=False),
        "priority": s.ChoiceField(Priority.choices, required=False),
        "band": choice(list(BAND_CHOICES)),
        "conclusion": choice(Conclusion.values),
        "tag": s.CharField(required=False),
    }


class Approvers(s.ListField):
    def to_representation(self, case: Any) -> list[int]:
        return [] if case.state == State.CLOSED else [person.pk for person in staffing.approvers(case)]


Listed = _shape("ListedCase")
Shown = _shape(
    "Case",
    risk=OpenObject(source="basis.risk", allow_null=True, help_text="The score as the case's author saw it."),
    peers=OpenObject(source="basis.peers", allow_null=True),
    area_reasons=OpenObject(source="basis.area", allow_null=True, help_text="Why the area was selected."),
    approvers=Approvers(source="*", child=s.IntegerField(), help_text="The ids of those who may approve it."),
)
NewCase = _plan(
    "NewCase",
    area=choice(AREAS),
    entity=IdField("entity"),
    engagement=IdField("engagement", required=False),
)
NewCases = _plan("NewCases", entities=_entities())
Plan = _plan("Plan", version=whole(help_text="The `plan_version` that you read."))
Concluding = takes(
    "Conclusion",
    Case,
    " ".join(work.CONCLUSION),
    version=whole(help_text="The `conclusion_version` that you read."),
)
_SUBMISSION = "The `submission` that you reviewed."
Returning = takes("Return", submission=whole(help_text=_SUBMISSION), notes=s.ListField(child=s.CharField()))
Approval = takes(
    "Approval",
    submission=whole(help_text=_SUBMISSION),
    comment=text(),
    outcome=s.BooleanField(required=False, allow_null=True, help_text="What became of the entity."),
)
Reason = takes("Justification", reason=s.CharField())
Dismissed = gives(
    "Dismissal", Dismissal, "id entity reason score band dismissed_by dismissed_at lifted_at lifted_because"
)
Dismissing = takes("Dismissing", entities=_entities(), reason=s.CharField())
Dismissals = gives("Dismissals", results=Dismissed(many=True))


@listing("portfolios/{portfolio}/cases/", Listed, "updated_at", entity=whole(required=False), **_filters())
def list_cases(call: Call, portfolio: Portfolio) -> Listing:
    of_entity = {"entity": call.query.pop("entity")} if "entity" in call.query else {}
    cases = CaseFilter(call.query, user=call.user, portfolio=portfolio).cases().filter(**of_entity)
    return Listing(cases.prefetch_related("tags"), convert=_with_entities)


def _with_entities(cases: list[Case]) -> list[Case]:
    """A join would look up the entity of every case before sorting out one page.

    `prefetch_related` makes a condition of each, and SQLite refuses a thousand.
    """
    entities = {each.pk: each for each in Entity.objects.filter(pk__in=[case.entity_id for case in cases])}
    for case in cases:
        case.entity = entities[case.entity_id]
    return cases


@operation("GET portfolios/{portfolio}/cases.csv", "text/csv", query=_filters())
def export_cases(call: Call, portfolio: Portfolio) -> HttpResponseBase:
    """All cases as one flat table, for Power BI and Excel."""
    return exports.case_list.download(
        call.user, portfolio, "csv", query=call.request.query_params.urlencode()
    )


@operation("POST portfolios/{portfolio}/cases.xlsx", Started, query=_filters(), status=202, writes=False)
def export_cases_workbook(call: Call, portfolio: Portfolio) -> Job:
    """The cases as a workbook, which the finished job offers for download."""
    return exports.case_list.later(call.user, portfolio, query=call.request.query_params.urlencode())


@operation("POST portfolios/{portfolio}/cases/", Shown, NewCase, status=201)
def open_case(call: Call, portfolio: Portfolio) -> Case:
    """`engagement` may be left out while only one is unsealed."""
    if "engagement" not in call.data:
        unsealed = list(call.visible("engagement").filter(sealed_at=None)[:2])
        if len(unsealed) != 1:
            raise s.ValidationError({"engagement": ["Name the engagement that the case belongs to."]})
        call.data["engagement"] = unsealed[0]
    return opening.open_case(user=call.user, **call.data)


@operation("POST engagements/{engagement}/cases/", Started, NewCases, status=202)
def open_cases(call: Call, engagement: Engagement) -> Job:
    """Open a case for each of the entities that has no open one."""
    return opening.open_cases_later(user=call.user, engagement=engagement, **call.data)


@operation("GET cases/{case}/", Shown)
def get_case(call: Call, case: Case) -> Case:
    return case


@operation("GET cases/{case}/working-paper.pdf", ANY_FILE)
def export_working_paper(call: Call, case: Case) -> FileResponse:
    paper = exports.export_working_paper(user=call.user, case=case)
    return attachment(BytesIO(paper), f"Case {case.number}.pdf")


@operation("PATCH cases/{case}/", Shown, Plan)
def plan_case(call: Call, case: Case) -> Case:
    return work.plan_case(user=call.user, case=case, **call.data)


@operation("PATCH cases/{case}/conclusion/", Shown, Concluding)
def conclude_case(call: Call, case: Case) -> Case:
    return work.conclude_case(user=call.user, case=case, **call.data)


@operation("POST cases/{case}/start/", Shown)
def start_case(call: Call, case: Case) -> Case:
    return work.start_case(user=call.user, case=case)


@operation("POST cases/{case}/submit/", Shown)
def submit_case(call: Call, case: Case) -> Case:
    return review.submit_case(user=call.user, case=case)


@operation("POST cases/{case}/return/", Shown, Returning, role=Role.MANAGER)
def return_case(call: Call, case: Case) -> Case:
    return review.return_case(user=call.user, case=case, **call.data)


@operation("POST cases/{case}/approve/", Shown, Approval, role=Role.MANAGER)
def approve_case(call: Call, case: Case) -> Case:
    """Neither a service account nor one of the case's preparers can."""
    return review.approve_case(user=call.user, case=case, **call.data)


@operation("POST cases/{case}/reopen/", Shown, Reason, role=Role.MANAGER)
def reopen_case(call: Call, case: Case) -> Case:
    return review.reopen_case(user=call.user, case=case, **call.data)


@listing(
    "portfolios/{portfolio}/dismissals/", Dismissed, "dismissed_at lifted_at", entity=whole(required=False)
)
def list_dismissals(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    return call.visible("dismissal").filter(**call.query)


@operation("POST portfolios/{portfolio}/dismissals/", Dismissals, Dismissing, status=201)
def dismiss_entities(call: Call, portfolio: Portfolio) -> dict[str, Any]:
    """Take entities off the ranking. One that is unscored, dismissed or has a current case is skipped."""
    return {"results": dismissals.dismiss_entities(user=call.user, portfolio=portfolio, **call.data)}


@operation("POST dismissals/{dismissal}/restore/")
def restore_entity(call: Call, dismissal: Dismissal) -> None:
    dismissals.restore_entity(user=call.user, dismissal=dismissal)
