"""What a token can reach: what its user can see, within its portfolios. Every look-up starts here."""

from typing import Any

from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404

from finaudit.api.models import Delivery, Token, Webhook
from finaudit.audits.models import Account
from finaudit.cases.models import (
    Case,
    Dismissal,
    Engagement,
    Evidence,
    Misstatement,
    Notification,
    Procedure,
    ReviewNote,
)
from finaudit.errors import NotPermitted
from finaudit.jobs.models import Job
from finaudit.ledger.models import Ledger, Sample
from finaudit.parties.models import PartyList
from finaudit.peers.models import PeerGroup, Segmentation
from finaudit.people.models import MessageImport
from finaudit.portfolios.models import Entity, Import, Portfolio
from finaudit.risk.models import ModelRun, Score
from finaudit.trial_balances.models import TrialBalance

_IN_CASE = "case__engagement__portfolio"

# Each name that a route may hold, with its model and the way from that to its portfolio.
KINDS: dict[str, tuple[Any, str]] = {
    "portfolio": (Portfolio, ""),
    "entity": (Entity, "portfolio"),
    "import": (Import, "portfolio"),
    "batch": (MessageImport, "portfolio"),
    "trial_balance": (TrialBalance, "portfolio"),
    "job": (Job, "portfolio"),
    "run": (ModelRun, "portfolio"),
    "score": (Score, "ranking__portfolio"),
    "segmentation": (Segmentation, "portfolio"),
    "group": (PeerGroup, "portfolio"),
    "engagement": (Engagement, "portfolio"),
    "case": (Case, "engagement__portfolio"),
    "procedure": (Procedure, _IN_CASE),
    "evidence": (Evidence, _IN_CASE),
    "misstatement": (Misstatement, _IN_CASE),
    "review_note": (ReviewNote, _IN_CASE),
    "dismissal": (Dismissal, "portfolio"),
    "notification": (Notification, "portfolio"),
    "ledger": (Ledger, "engagement__portfolio"),
    "party_list": (PartyList, "engagement__portfolio"),
    "sample": (Sample, "engagement__portfolio"),
    "client_account": (Account, "audit__engagement__portfolio"),
    "webhook": (Webhook, "portfolio"),
    "delivery": (Delivery, "portfolio"),
}


def visible(token: Token, kind: str, within: Portfolio | None = None) -> QuerySet[Any]:
    model, path = KINDS[kind]
    if path == _IN_CASE:
        rows = model.objects.filter(case__in=Case.objects.visible_to(token.user))
    else:
        rows = model.objects.visible_to(token.user)
    if token.limited:
        rows = rows.filter(**{f"{path or 'pk'}__in": token.portfolios.values("pk")})
    return rows.filter(**{path: within}) if within else rows


def find(token: Token, kind: str, pk: int) -> tuple[Model, Portfolio]:
    """The row and its portfolio, or 404."""
    rows, path = visible(token, kind), KINDS[kind][1]
    if path:
        rows = rows.filter(**{f"{path}__isnull": False}).select_related(path)
    row = portfolio = get_object_or_404(rows, pk=pk)
    for step in filter(None, path.split("__")):
        portfolio = getattr(portfolio, step)
    return row, portfolio


def require_may_create_portfolio(token: Token) -> None:
    if token.limited:
        raise NotPermitted("A token that is limited to some portfolios cannot create another.")
