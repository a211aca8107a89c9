"""Every address of the URL configuration, filled in for a built installation, with its searches and sorts."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from django.apps import apps
from django.urls import URLResolver, get_resolver, reverse

from benchmarks.scale import clients
from benchmarks.scale.building import team
from benchmarks.scale.writes import writes
from finaudit.accounts.models import User
from finaudit.cases.filters import SORTS as CASE_SORTS
from finaudit.cases.models import Case, Evidence, Misstatement, ReviewNote, State
from finaudit.ledger.listing import Filters, FlaggedEntries
from finaudit.parties.models import PartyList
from finaudit.people.models import MessageImport
from finaudit.portfolios.models import Portfolio
from finaudit.reports.models import Standing
from finaudit.risk.filters import SORTS
from finaudit.risk.models import Score

# Searched for in company names: one in five, one in 45 at the end of the alphabet, one in 810, and none.
WORDS = ["q=holdings", "q=whit", "q=alderbrook", "q=zzyzx"]
_LATER = "2100-01-01T00:00:00Z"
FORMATS = ["format=csv", "format=xlsx"]
_FILTERS = ["", "band=high", "band=low", "period=all", "period=2022-12-31", "case=any", "case=none"]
_NARROW = ["case=in_review", "case=dismissed", "q=holdings&band=high", "period=2022-12-31&band=high", "q=zq"]
_LEDGER_FILTERS = ["", "mark=none", "mark=exception", "test=duplicate", "test=duplicate&mark=none"]
_LEDGER_SEARCHES = [
    "find=Vendor+12",
    "find=zzyzx",
    "find=zq",
    "find=vendor&test=split",
    "find=zzyzx&mark=none",
]

QUERIES = {
    "risk:ranking": [
        *(f"{each}&sort={sort}".lstrip("&") for each, sort in product(_FILTERS + WORDS[:3], SORTS)),
        *_NARROW,
        WORDS[3],
    ],
    "risk:export": FORMATS,
    "portfolios:entities": ["", "excluded=1", *WORDS],
    "portfolios:export": FORMATS,
    "peers:overview": ["", "colour=outcome"],
    "peers:export": FORMATS,
    "cases:list": ["", "state=overdue", *WORDS[::3], *(f"sort={sort}" for sort in list(CASE_SORTS)[:3])],
    "cases:export": FORMATS,
    "cases:open": ["entity=1"],
    "cases:dismiss": ["entity=1"],
    "ledger:entries": [*_LEDGER_FILTERS, *_LEDGER_SEARCHES, *FORMATS],
    "ledger:lines": ["", "digits=25", "find=zzyzx", "account=4*&sort=-amount", "group=party"],
    "api:v1:ledger-totals": ["group=account"],
    "audits:accounts": ["", "area=revenue", "q=rent", "q=zzyzx"],
    "audits:export": FORMATS,
    "audits:adjusted": ["", *FORMATS],
    "parties:list": ["", "find=customer+12", "find=zzyzx", "mark=none", "sign=zzyzx", *FORMATS],
    "api:v1:engagement-accounts": ["", "area=revenue", "q=zzyzx"],
    "api:v1:party-list-parties": ["", "find=zzyzx"],
    "people:network": ["", "people=100"],
    "trail:events": ["", "q=zzyzx"],
    "trail:export": FORMATS,
    "api:v1:portfolio-entities": ["", *WORDS, f"updated_since={_LATER}"],
    "api:v1:portfolio-observations": ["", "period_end=2022-12-31", f"updated_since={_LATER}"],
    "api:v1:portfolio-scores": ["", "band=high", "band=low", "period=all", "case=any", *WORDS],
    "api:v1:portfolio-totals": [*_FILTERS, *WORDS],
    "api:v1:portfolio-cases": ["", "state=in_review", WORDS[0], f"updated_since={_LATER}"],
    "api:v1:segmentation-members": ["", "group_number=1"],
    "api:v1:webhook-deliveries": ["", "state=failed", f"updated_since={_LATER}"],
}
# They end the session, or need a secret or a provider.
LEFT_OUT = ("account_", "mfa_", "openid_", "socialaccount_", "accounts:link", "api:no-such-route")
# They are asked of another portfolio than the first.
OF_PEOPLE = "people:|entity-contacts|portfolio-messages"
OF_THE_CLIENT = (
    "audits:|trial.balance|misstatement|client-a|cases:risks|case-risks|engagement-"
    "(areas|summary|adjusted|books|accounts|materiality|lead|roll)"
)
OF_FILINGS, OF_REPORTS = "revisions", "reports:|portfolio-reports"


@dataclass(frozen=True)
class Address:
    """`url` is blank where the installation holds no row of a kind that the route names."""

    name: str
    url: str
    method: str = "GET"
    body: dict[str, Any] | None = None


def addresses() -> Iterator[Address]:
    known, wanted_by = _arguments(), dict(routes(get_resolver()))

    others = _other_arguments()

    def url_of(name: str, given: Mapping[str, int]) -> str:
        own = next((rows for pattern, rows in others.items() if re.search(pattern, name)), {})
        chosen = {**known, **own, **given}
        values = {argument: chosen.get(argument) or _any_row(argument) for argument in wanted_by[name]}
        return "" if None in values.values() else reverse(name, kwargs=values)

    for name in wanted_by:
        if not name.startswith(LEFT_OUT):
            url = url_of(name, {})
            for query in QUERIES.get(name, [""]):
                yield Address(f"{name} {query}".strip(), url and f"{url}?{query}")
    for method, name, body, given in writes(known):
        yield Address(f"{method} {name}", url_of(f"api:v1:{name}", given), method, body)


def routes(resolver: URLResolver, prefix: str = "", outer: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    for route in resolver.url_patterns:
        arguments = (*outer, *route.pattern.regex.groupindex)
        if isinstance(route, URLResolver):
            yield from routes(route, f"{prefix}{route.namespace}:" if route.namespace else prefix, arguments)
        elif route.name:
            yield prefix + route.name, arguments


def _arguments() -> dict[str, Any]:
    """Where it matters which row is named, the one with the most behind it."""
    portfolio, ledger = team().portfolio, clients.large_ledger()
    case = Case.objects.filter(state=State.IN_REVIEW).earliest("pk")
    assert ledger.run
    return {
        "portfolio_id": portfolio.pk,
        "entity_id": case.entity_id,
        "case_id": case.pk,
        "procedure_id": case.procedures.earliest("pk").pk,
        "evidence_id": Evidence.objects.filter(case=case).earliest("pk").pk,
        "engagement_id": Case.objects.filter(engagement__portfolio=portfolio).latest("pk").engagement_id,
        "ledger_id": ledger.pk,
        "row": FlaggedEntries(ledger, Filters()).after(0, 1)[0].entry_row,
        "group_id": portfolio.peer_groups.order_by("-profiles__size")[0].pk,
        "segmentation_id": portfolio.segmentations.latest("pk").pk,
        "run_id": portfolio.runs.latest("pk").pk,
        "number": portfolio.runs.latest("pk").number,
        "account_id": User.objects.get(is_service_account=True).pk,
        "batch_id": MessageImport.objects.earliest("pk").pk,
        "score_id": Score.objects.listed_in(portfolio)[0].pk,
        "party_list_id": PartyList.objects.latest("pk").pk,
        "place": 1,
        "rank": 1,
    }


def _other_arguments() -> dict[str, dict[str, Any]]:
    """For the routes that the usual rows do not suit, by a pattern of their names."""
    note, audit = ReviewNote.objects.earliest("pk"), clients.audit()
    account, report = audit.accounts.get(rank=1), Standing.objects.earliest("pk")
    found = Misstatement.objects.filter(case__engagement=audit.engagement).earliest("pk")
    return {
        "cases:clear-note": {"case_id": note.case_id, "note_id": note.pk},
        "erasure:entity|entity-erasure": {"entity_id": clients.entity_without_a_case().pk},
        OF_PEOPLE: _of("Generated staff"),
        OF_FILINGS: _of(clients.FILERS),
        OF_REPORTS: _of(clients.REPORTERS) | {"entity_id": report.entity_id, "report_id": report.report_id},
        OF_THE_CLIENT: _of(clients.CLIENT)
        | {"engagement_id": audit.pk, "case_id": found.case_id, "misstatement_id": found.pk}
        | {"pk": account.pk, "client_account_id": account.pk, "area": "operating_expenses"}
        | {"trial_balance_id": audit.engagement.portfolio.trial_balances.latest("pk").pk},
    }


def _of(name: str) -> dict[str, Any]:
    portfolio = Portfolio.objects.get(name=name)
    return {"portfolio_id": portfolio.pk, "entity_id": portfolio.entities.earliest("pk").pk}


def _any_row(argument: str) -> Any:
    """For `sample_id`, the first Sample."""
    wanted = argument.removesuffix("_id").replace("_", "")
    model = next((model for model in apps.get_models() if model._meta.model_name == wanted), None)
    return model and model._base_manager.order_by("pk").values_list("pk", flat=True).first()
