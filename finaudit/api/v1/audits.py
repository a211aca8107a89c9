from io import BytesIO
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from finaudit.api.operations import Call, listing, operation
from finaudit.api.paging import Listing
from finaudit.api.scope import require_may_create_portfolio
from finaudit.api.shapes import OpenObject, choice, gives, takes, text, whole
from finaudit.api.v1.jobs import ANY_FILE, attachment
from finaudit.audits.models import Account, Benchmark, ClientAudit, Materiality
from finaudit.audits.schedules import Schedules
from finaudit.audits.services import explanations, exports, materiality, rolling, starting
from finaudit.cases.models import Engagement
from finaudit.portfolios.models import Import, Role
from finaudit.readers.accounts.items import AccountItem


def _money(*names: str) -> dict[str, Any]:
    return {name: s.DecimalField(None, None, allow_null=True) for name in names}


def _percentage(**options: Any) -> s.DecimalField:
    return s.DecimalField(5, 2, **options)


Shown = gives(
    "ClientAudit",
    ClientAudit,
    "engagement entity year_end ledger previous",
    portfolio=s.IntegerField(source="engagement.portfolio_id"),
    trial_balance=s.IntegerField(source="balances.trial_id", allow_null=True),
    derived=s.BooleanField(source="balances.derived", allow_null=True),
    **_money("ranked_against"),
)
New = takes("NewClientAudit", name=s.CharField(max_length=120), year_end=s.DateField())
Books = takes("Books", trial_balance=s.FileField(required=False), journal=s.FileField(required=False))
Sent = gives("SentBooks", imports=s.ListField(child=s.IntegerField()))
Ranked = gives(
    "ClientAccount",
    Account,
    "id label number name area rank explanation explained_by explained_at version",
    reasons=s.ListField(child=s.ListField(child=s.CharField()), help_text="Pairs of a sign and a sentence."),
    months=s.ListField(source="postings.months", child=s.CharField(), allow_null=True),
    **_money("balance", "prior_balance", "change"),
)
Explained = takes("Explanation", explanation=s.CharField(allow_blank=True), version=whole())
Line = gives(
    "LeadLine",
    area=s.CharField(),
    label=s.CharField(),
    **_money("prior", "balance", "change", "adjustment", "final"),
)
Lead = gives(
    "LeadSchedules",
    areas=Line(many=True),
    statement=OpenObject(help_text="The final line items, as exact text."),
    **_money("derived_operating_cash_flow"),
)
Set = gives(
    "Materiality",
    Materiality,
    "id benchmark percentage performance_percentage trivial_percentage rationale author created_at",
    **_money("benchmark_amount", "overall", "performance", "trivial"),
)
NewMateriality = takes(
    "NewMateriality",
    benchmark=s.ChoiceField(Benchmark.values),
    percentage=_percentage(),
    performance_percentage=_percentage(required=False),
    trivial_percentage=_percentage(required=False),
    rationale=s.CharField(),
)
NextYear = takes("NextYear", year_end=s.DateField(required=False), name=text())


def _audit(engagement: Engagement) -> ClientAudit:
    return get_object_or_404(ClientAudit, pk=engagement.pk)


@operation("POST client-audits/", Shown, New, status=201)
def start_client_audit(call: Call) -> ClientAudit:
    """In a new portfolio of one entity. Send its books next."""
    require_may_create_portfolio(call.token)
    return starting.start_audit(user=call.user, **call.data)


@operation("GET engagements/{engagement}/client-audit/", Shown)
def get_client_audit(call: Call, engagement: Engagement) -> ClientAudit:
    return _audit(engagement)


@operation("POST engagements/{engagement}/books/", Sent, Books, status=201)
def send_books(call: Call, engagement: Engagement) -> dict[str, list[int]]:
    """Each file becomes an import, which is applied unless it leaves a question or an account's area open."""
    uploads: list[Import] = starting.add_books(
        user=call.user, audit=_audit(engagement), confirm=True, **call.data
    )
    return {"imports": [upload.pk for upload in uploads]}


@listing("engagements/{engagement}/accounts/", Ranked, q=text(), area=choice(AccountItem))
def list_client_accounts(call: Call, engagement: Engagement) -> Listing:
    """The riskiest first. Debits are positive."""
    audit = _audit(engagement)
    accounts = audit.accounts.matching(call.query.get("q", ""), call.query.get("area", ""))
    ranked_on = audit.balances_id, audit.ledger and audit.ledger.run_id, int(audit.ranked_against or 0)
    return Listing(accounts.exclude(rank=None), "rank", edition=hash(tuple(each or 0 for each in ranked_on)))


@operation("PATCH client-accounts/{client_account}/", Ranked, Explained)
def explain_account(call: Call, account: Account) -> Account:
    return explanations.explain(user=call.user, account=account, **call.data)


@listing("engagements/{engagement}/materiality/", Set, "created_at")
def list_materiality(call: Call, engagement: Engagement) -> QuerySet[Any]:
    """The last is in force."""
    return _audit(engagement).materialities.all()


@operation("POST engagements/{engagement}/materiality/", Set, NewMateriality, role=Role.MANAGER, status=201)
def set_materiality(call: Call, engagement: Engagement) -> Materiality:
    return materiality.set_materiality(user=call.user, audit=_audit(engagement), **call.data)


@operation("GET engagements/{engagement}/lead-schedules/", Lead)
def get_lead_schedules(call: Call, engagement: Engagement) -> dict[str, Any]:
    schedules = Schedules(_audit(engagement))
    return {
        "areas": schedules.areas.values(),
        "statement": {item: f"{amount:f}" for item, amount in schedules.final.items()},
        "derived_operating_cash_flow": schedules.cash_flow,
    }


@operation("GET engagements/{engagement}/lead-schedules/xlsx/", ANY_FILE)
def export_lead_schedules(call: Call, engagement: Engagement) -> FileResponse:
    return attachment(
        BytesIO(exports.export_schedules(user=call.user, audit=_audit(engagement))), "lead-schedules.xlsx"
    )


@operation("GET engagements/{engagement}/accounts/paper/", ANY_FILE)
def export_accounts_paper(call: Call, engagement: Engagement) -> FileResponse:
    return attachment(BytesIO(exports.export_paper(user=call.user, audit=_audit(engagement))), "accounts.pdf")


@operation("POST engagements/{engagement}/roll-forward/", Shown, NextYear, role=Role.MANAGER, status=201)
def roll_forward(call: Call, engagement: Engagement) -> ClientAudit:
    return rolling.roll_forward(user=call.user, audit=_audit(engagement), **call.data)
