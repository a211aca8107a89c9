from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers as s

from finaudit.api.importing import discarded_if_refused, previewed, settle
from finaudit.api.operations import Call, listing, operation
from finaudit.api.paging import Listing
from finaudit.api.shapes import AnswersField, IdField, OpenObject, Records, choice, gives, takes, text, whole
from finaudit.api.v1.case_work import Attached
from finaudit.api.v1.jobs import Started
from finaudit.cases.models import Engagement, Evidence
from finaudit.jobs.models import Job
from finaudit.ledger import listing as ranking
from finaudit.ledger.lines.answers import GROUPS, Found, Groups
from finaudit.ledger.lines.query import NAMED, Query, Side
from finaudit.ledger.models import Ledger, Mark, Rule, Verdict
from finaudit.ledger.query_forms import LONGEST
from finaudit.ledger.services import entries, ledgers, rules
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.models import Portfolio
from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.readers.observations.mapping import DATE_ORDERS
from finaudit.storage import RecordsFile

MOST_LINES = 250_000


def exact(**options: Any) -> s.DecimalField:
    return s.DecimalField(None, None, **options)


def _whose() -> dict[str, s.Field]:
    key = s.CharField(
        max_length=200, required=False, help_text="In place of `entity`. A new key adds the company."
    )
    return {"entity": IdField("entity", required=False), "entity_key": key}


_FIELDS = "id engagement entity author name sha256 trial_name job created_at"
Listed = gives("ListedLedger", Ledger, _FIELDS)
Shown = gives(
    "Ledger",
    Ledger,
    _FIELDS,
    import_id=s.IntegerField(
        source="draft.pk",
        allow_null=True,
        help_text="Its import that waits, with the proof and any questions.",
    ),
    mapping=OpenObject(),
    settings=OpenObject(),
    summary=OpenObject(
        source="run.summary_json", allow_null=True, help_text="Control totals, tests and digits."
    ),
    report=OpenObject(source="run.report_json", allow_null=True, help_text="What the reading set aside."),
)
Journal = takes(
    "Journal",
    **_whose(),
    rows=Records(MOST_LINES),
    trial_balance=Records(MOST_LINES, required=False),
)
JournalFile = takes("JournalFile", **_whose(), file=s.FileField(), trial_balance=s.FileField(required=False))
JournalColumns = takes("JournalColumns", **{field.value: text() for field in Field})
Reading = takes(
    "JournalMapping",
    columns=JournalColumns(required=False),
    sheet=s.CharField(required=False),
    decimal=choice(".,"),
    date_order=choice(DATE_ORDERS),
)
Testing = takes(
    "Testing",
    mapping=Reading(required=False),
    answers=AnswersField(),
    settings=s.DictField(
        child=s.CharField(allow_blank=True),
        required=False,
        help_text="Those of `finaudit ledger --help`, with underscores: `near_days`.",
    ),
)
Marked = gives("Mark", Mark, "entry_row verdict note author marked_at version")
_TEXTS = (
    "entry account account_name account_type other_side source party reference description poster entered"
)


def _line() -> dict[str, s.Field]:
    return {
        "row": s.IntegerField(),
        "entry_row": s.IntegerField(),
        "date": s.DateField(allow_null=True),
        **{name: s.CharField() for name in _TEXTS.split()},
        "reasons": s.CharField(help_text="One line of text for each test that hit it."),
        "amount": exact(source="value", help_text="Debits are positive."),
    }


def line_filters() -> dict[str, s.Field]:
    named = "Whole, in any case. `*` stands for any text, and `;` parts alternatives."
    size: dict[str, Any] = {"required": False, "min_value": 0, "help_text": "Without its sign."}
    return {
        **{name: s.CharField(required=False, max_length=LONGEST, help_text=named) for name in NAMED},
        "find": s.CharField(required=False, max_length=LONGEST, help_text="Any part of any text."),
        **{name: s.DateField(required=False) for name in ("date_from", "date_to")},
        **{name: s.DecimalField(19, 4, **size) for name in ("amount_from", "amount_to")},
        "side": choice(Side),
        "digits": whole(1, 99, required=False, help_text="The lines behind a bar of Benford's tests."),
        "entry_row": whole(required=False),
    }


def _ranking_filters() -> dict[str, s.Field]:
    return {
        "test": s.CharField(required=False),
        "mark": choice([*Verdict.values, ranking.UNMARKED]),
        "find": s.CharField(required=False, help_text="Any part of an entry's text, such as its party."),
    }


Posted = gives("Line", **_line())
Flagged = gives(
    "Entry",
    rank=s.IntegerField(help_text="Its place among the flagged entries."),
    finding=s.IntegerField(help_text="The rank of its finding."),
    score=s.FloatField(),
    tests=s.CharField(help_text="The names of the tests that hit the entry, joined by commas."),
    **_line(),
    mark=Marked(allow_null=True),
)
Gathered = gives(
    "LedgerFinding",
    rank=s.IntegerField(),
    title=s.CharField(),
    score=s.FloatField(source="lead.score"),
    entries=s.IntegerField(help_text="Those that pass the filters."),
    total=exact(),
    verdicts=s.DictField(child=s.IntegerField(), help_text="How many of them have each mark."),
)
Totalled = gives(
    "LedgerTotal",
    key=s.CharField(allow_null=True),
    name=s.CharField(help_text="Of an account."),
    lines=s.IntegerField(),
    **{name: exact() for name in ("debits", "credits", "net")},
)
Saved = gives(
    "Rule",
    Rule,
    "id name created_at",
    key=s.CharField(help_text="Its value for `test`."),
    for_firm=s.BooleanField(),
    query=OpenObject(source="query_json"),
)
NewRule = takes(
    "NewRule",
    Rule,
    "name",
    query=takes("RuleFilters", **line_filters())(),
    for_firm=s.BooleanField(default=False, help_text="A manager's choice. Everyone can then read it."),
)
Seen = takes("MarkedEntry", entry_row=whole(), version=whole(default=0, help_text="Of its present mark."))
Marking = takes("Marking", entries=Seen(many=True), verdict=s.ChoiceField(Verdict.values), note=s.CharField())
Attaching = takes(
    "EntriesForCase", case=IdField("case"), entry_rows=s.ListField(child=whole(), max_length=1000)
)


@listing(
    "portfolios/{portfolio}/ledgers/", Listed, "created_at run__created_at", entity=whole(required=False)
)
def list_ledgers(call: Call, portfolio: Portfolio) -> QuerySet[Any]:
    return call.visible("ledger").filter(**call.query)


@operation("POST engagements/{engagement}/ledgers/", Shown, Journal, status=201)
def push_ledger(call: Call, engagement: Engagement) -> Ledger:
    """Keep an entity's journal lines or payments, to be tested next. Amounts as text stay exact."""
    trial = call.data.get("trial_balance")
    return _store(call, engagement, RecordsFile(call.data["rows"]), trial and RecordsFile(trial))


@operation("POST engagements/{engagement}/ledgers/upload/", Shown, JournalFile, status=201)
def upload_ledger(call: Call, engagement: Engagement) -> Ledger:
    """The same from a file. A file that was sent before gives the ledger that it made then."""
    return _store(call, engagement, call.data["file"], call.data.get("trial_balance"))


def _store(call: Call, engagement: Engagement, file: Any, trial: Any) -> Ledger:
    entity: Any = call.data.get("entity")
    key = call.data.get("entity_key")
    if bool(entity) == bool(key):
        raise s.ValidationError({"entity": ["Give either this or `entity_key`."]})
    upload = ledgers.upload_ledger(
        user=call.user, engagement=engagement, entity_key=key or entity.key, file=file, trial_balance=trial
    )
    previewed(call.user, upload)
    with discarded_if_refused(call.user, upload):
        ledger = ledgers.keep_ledger(user=call.user, upload=upload)
    if ledger.run and upload.second_file.name == ledger.trial_file.name:
        uploads.discard_import(user=call.user, upload=upload)
    return ledger


@operation("GET ledgers/{ledger}/", Shown)
def get_ledger(call: Call, ledger: Ledger) -> Ledger:
    return ledger


@operation("DELETE ledgers/{ledger}/")
def discard_ledger(call: Call, ledger: Ledger) -> None:
    ledgers.discard_ledger(user=call.user, ledger=ledger)


@operation("POST ledgers/{ledger}/tests/", Started, Testing, status=202, waits=True)
def run_ledger_tests(call: Call, ledger: Ledger) -> Job:
    """Read the ledger, check its control totals and rank its entries."""
    user, choices = call.user, {"answers": call.data["answers"]} if "answers" in call.data else {}
    options = JournalMapping(**call.data["mapping"]).to_json() if "mapping" in call.data else None
    upload = ledger.draft or ledgers.draft_tests(user=user, ledger=ledger, preview=False)
    settle(user, upload, choices=choices, **({"options": options} if options else {}))
    return ledgers.run_tests(user=user, ledger=ledger, upload=upload, settings=call.data.get("settings"))


@listing("ledgers/{ledger}/findings/", Gathered, "", **_ranking_filters())
def list_ledger_findings(call: Call, ledger: Ledger) -> Listing:
    """Flagged entries that belong together, riskiest first."""
    ranked = ranking.FlaggedEntries(ledger, ranking.Filters.from_query(call.query))
    return Listing(ranking.Findings(ranked), "rank", edition=ledger.run_id)


@listing("ledgers/{ledger}/entries/", Flagged, "", **_ranking_filters(), finding=whole(required=False))
def list_flagged_entries(call: Call, ledger: Ledger) -> Listing:
    """In order of rank, each by its largest line that a test hit."""
    ranked = ranking.FlaggedEntries(ledger, ranking.Filters.from_query(call.query))
    return Listing(ranked, "rank", edition=ledger.run_id)


@listing("ledgers/{ledger}/lines/", Posted, "", **line_filters())
def list_lines(call: Call, ledger: Ledger) -> Listing:
    return Listing(Found(ranking.tested(ledger), Query.of(call.query)), "row", edition=ledger.run_id)


@listing(
    "ledgers/{ledger}/totals/",
    Totalled,
    "",
    group=s.ChoiceField(list(GROUPS), default="account"),
    **line_filters(),
)
def list_ledger_totals(call: Call, ledger: Ledger) -> Listing:
    """The lines that pass the filters, added up by group."""
    found = Found(ranking.tested(ledger), Query.of(call.query))
    return Listing(Groups(found, call.query["group"]), "place", edition=ledger.run_id)


@listing("ledgers/{ledger}/rules/", Saved)
def list_rules(call: Call, ledger: Ledger) -> QuerySet[Any]:
    """The firm's rules and this client's, which join the ledger's next tests."""
    return Rule.objects.testing(ledger)


@operation("POST ledgers/{ledger}/rules/", Saved, NewRule, status=201)
def save_rule(call: Call, ledger: Ledger) -> Rule:
    call.data.update(query=Query.of(call.data["query"]))
    return rules.save_rule(user=call.user, ledger=ledger, **call.data)


@listing("ledgers/{ledger}/marks/", Marked, "marked_at", verdict=choice(Verdict.values))
def list_marks(call: Call, ledger: Ledger) -> QuerySet[Any]:
    return ledger.marks.filter(**call.query)


@operation("POST ledgers/{ledger}/marks/", None, Marking)
def mark_entries(call: Call, ledger: Ledger) -> None:
    seen = {each["entry_row"]: each["version"] for each in call.data["entries"]}
    verdict = Verdict(call.data["verdict"])
    entries.mark_entries(user=call.user, ledger=ledger, seen=seen, verdict=verdict, note=call.data["note"])


@operation("POST ledgers/{ledger}/attach/", Attached, Attaching, status=201)
def attach_entries(call: Call, ledger: Ledger) -> Evidence:
    """Add entries, with their reasons and marks, to a case's evidence."""
    return entries.attach_entries(user=call.user, ledger=ledger, **call.data)
