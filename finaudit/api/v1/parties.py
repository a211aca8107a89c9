from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers as s

from finaudit.api.importing import discarded_if_refused, previewed, settle
from finaudit.api.operations import Call, listing, operation
from finaudit.api.paging import Listing
from finaudit.api.shapes import AnswersField, IdField, OpenObject, Records, choice, gives, takes, text, whole
from finaudit.api.v1.case_work import Attached
from finaudit.api.v1.jobs import Started
from finaudit.api.v1.ledgers import MOST_LINES, exact
from finaudit.api.v1.samples import Planned
from finaudit.books.sampling.plans import Plan
from finaudit.cases.models import Engagement, Evidence, Misstatement
from finaudit.jobs.models import Job
from finaudit.ledger.models import Sample, Verdict
from finaudit.parties import findings, services
from finaudit.parties.forms import ROLES
from finaudit.parties.models import UNMARKED, Party, PartyList
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.models import Portfolio
from finaudit.readers.parties.fields import Field, PartyMapping
from finaudit.storage import RecordsFile

_SETTINGS = ("of", "ledger", "period_end", "control")


def _about() -> dict[str, s.Field]:
    return {
        "entity_key": s.CharField(max_length=200, help_text="A new key adds the company."),
        "of": choice(ROLES),
        "ledger": whole(required=False, help_text="By default the company's latest in the engagement."),
        "period_end": s.DateField(required=False, help_text="By default the trial balance's."),
        "control": text(help_text="The control account's number or name."),
        "answers": AnswersField(),
    }


_FIELDS = "id engagement entity author name sha256 staff_name created_at"
Listed = gives("ListedPartyList", PartyList, _FIELDS)
Shown = gives(
    "PartyList",
    PartyList,
    _FIELDS,
    settings=OpenObject(),
    summary=OpenObject(),
    ageing=OpenObject(allow_null=True, help_text="Null unless the list has balances."),
    report=OpenObject(source="report_json", help_text="The proof of the reading."),
)
Columns = takes("PartyColumns", **{field.value: text() for field in Field})
Rows = takes(
    "PartyRows",
    **_about(),
    rows=Records(MOST_LINES),
    staff=Records(MOST_LINES, required=False),
    columns=Columns(required=False),
)
Files = takes("PartyFile", **_about(), file=s.FileField(), staff=s.FileField(required=False))
Ranked = gives(
    "Party",
    Party,
    "rank row key name bank verdict note marked_by marked_at version",
    amount=exact(source="amount_value"),
    balance=exact(source="balance_value", allow_null=True),
    settled=exact(source="settled_value", allow_null=True, help_text="Cash after the period end."),
    reasons=s.ListField(child=s.ListField(child=s.CharField()), help_text="Each is a sign and a sentence."),
)
Seen = takes("MarkedParty", rank=whole(), version=whole(default=0, help_text="Of its present mark."))
Marking = takes(
    "PartyMarking", parties=Seen(many=True), verdict=s.ChoiceField(Verdict.values), note=s.CharField()
)
Attaching = takes("PartiesForCase", case=IdField("case"), ranks=s.ListField(child=whole(), max_length=1000))
OfBalances = takes("SampleOfBalances", Sample, "name", plan=Planned())
Misstating = takes(
    "PartyMisstatement",
    Misstatement,
    "description kind",
    rank=whole(default=None, allow_null=True, help_text="Without it: the control account's difference."),
    amount=s.DecimalField(18, 2),
    debit=text(help_text="An account of the correction, where the engagement has accounts."),
    credit=text(),
    case=IdField("case", required=False),
)
Made = gives("MisstatementOfParty", Misstatement, "id case description amount")


@listing("portfolios/{portfolio}/party-lists/", Listed, "created_at", entity=whole(required=False))
def list_party_lists(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    return call.visible("party_list").filter(**call.query)


@operation("POST engagements/{engagement}/party-lists/", Started, Rows, status=202)
def push_party_list(call: Call, engagement: Engagement) -> Job:
    """Rank vendors or customers, or examine an aged list. The job's result names the `party_list`."""
    staff = call.data.get("staff")
    return _examine(call, engagement, RecordsFile(call.data["rows"]), RecordsFile(staff) if staff else None)


@operation("POST engagements/{engagement}/party-lists/upload/", Started, Files, status=202)
def upload_party_list(call: Call, engagement: Engagement) -> Job:
    """The same from a file. It replaces an earlier list of the same file, unless work rests on that."""
    return _examine(call, engagement, call.data["file"], call.data.get("staff"))


def _examine(call: Call, engagement: Engagement, file: Any, staff: Any) -> Job:
    user, data = call.user, call.data
    settings = {
        name: str(data[name]) if name == "period_end" else data[name] for name in _SETTINGS if name in data
    }
    upload = services.upload_list(
        user=user,
        engagement=engagement,
        entity_key=data["entity_key"],
        file=file,
        staff=staff,
        settings=settings,
    )
    previewed(user, upload)
    with discarded_if_refused(user, upload):
        options = {"options": PartyMapping(data["columns"]).to_json()} if "columns" in data else {}
        settle(user, upload, choices={"answers": data["answers"]} if "answers" in data else {}, **options)
        return uploads.confirm_import(user=user, upload=upload)


@operation("GET party-lists/{party_list}/", Shown)
def get_party_list(call: Call, listed: PartyList) -> PartyList:
    return listed


@operation("DELETE party-lists/{party_list}/")
def discard_party_list(call: Call, listed: PartyList) -> None:
    services.discard_list(user=call.user, listed=listed)


@listing(
    "party-lists/{party_list}/parties/",
    Ranked,
    find=s.CharField(required=False, help_text="Any part of the key or name."),
    sign=s.CharField(required=False, help_text="One of those in the list's summary."),
    mark=choice([*Verdict.values, UNMARKED]),
)
def list_parties(call: Call, listed: PartyList) -> Listing:
    """In order of rank. Bank numbers are masked."""
    return Listing(listed.parties.matching(**call.query), "rank")


@operation("POST party-lists/{party_list}/marks/", None, Marking)
def mark_parties(call: Call, listed: PartyList) -> None:
    seen = {each["rank"]: each["version"] for each in call.data["parties"]}
    verdict = Verdict(call.data["verdict"])
    findings.mark_parties(user=call.user, listed=listed, seen=seen, verdict=verdict, note=call.data["note"])


@operation("POST party-lists/{party_list}/attach/", Attached, Attaching, status=201)
def attach_parties(call: Call, listed: PartyList) -> Evidence:
    """Add parties, with their reasons and marks, to a case's evidence."""
    return findings.attach_parties(user=call.user, listed=listed, **call.data)


@operation("POST party-lists/{party_list}/misstatements/", Made, Misstating, status=201)
def misstate_party(call: Call, listed: PartyList) -> Misstatement:
    """Once for each party. Without `case`, it joins the open case in its area, or opens one."""
    return findings.make_misstatement(user=call.user, listed=listed, **call.data)


@operation("POST party-lists/{party_list}/samples/", Started, OfBalances, status=202)
def sample_balances(call: Call, listed: PartyList) -> Job:
    plan = Plan.from_json(call.data["plan"])
    return services.sample_balances(user=call.user, listed=listed, name=call.data["name"], plan=plan)
