"""The tabs of a portfolio and of an entity, in the order of an auditor's day: the work, then its data."""

from dataclasses import dataclass
from typing import Any

from django import template
from django.urls import reverse

from finaudit.portfolios.models import Entity, Portfolio

register = template.Library()


@dataclass(frozen=True)
class TabPage:
    """It is marked at and below its address, and below the addresses that it `owns`."""

    label: str
    url: str
    owns: tuple[str, ...] = ()

    def match(self, path: str) -> int:
        """The length of its longest address that the path starts with."""
        return max((len(start) for start in (self.url, *self.owns) if path.startswith(start)), default=0)


def _tabs(path: str, name: str, tabs: dict[str, list[TabPage | None]]) -> dict[str, Any]:
    """A tab opens its first page, and is left out if it has none."""
    shown = {label: pages for label, given in tabs.items() if (pages := [page for page in given if page])}
    here = max((page for pages in shown.values() for page in pages), key=lambda page: page.match(path))
    current = next((label for label, pages in shown.items() if here in pages and here.match(path)), "")
    return {
        "name": name,
        "tabs": shown.items(),
        "current": current,
        "pages": shown.get(current),
        "here": here,
    }


@register.inclusion_tag("portfolios/_tabs.html", takes_context=True)
def portfolio_tabs(context: Any, portfolio: Portfolio, audit: Any) -> dict[str, Any]:
    """`audit` is the portfolio's latest client audit, if it has one."""

    def page(label: str, view: str, *owns: str, when: Any = True) -> TabPage | None:
        return TabPage(label, reverse(view, args=[portfolio.pk]), owns) if when else None

    many, schema = portfolio.entity_count != 1, portfolio.schema
    ledgers = page(
        "Ledgers and samples",
        "ledger:list",
        "/ledgers/",
        "/samples/",
        f"{portfolio.get_absolute_url()}samples/",
    )
    parties = audit and TabPage("Vendors and customers", reverse("parties:entity", args=[audit.entity_id]))
    reports = page("Reports", "reports:list", when=schema.reports)
    network = page("Network", "people:network", when=portfolio.entity_kind == "person")
    ranking = [page("Ranking", "risk:ranking"), page("Peers", "peers:overview"), reports, network]
    tabs = {
        "Client audit": [page("Accounts", "audits:open", "/audits/"), ledgers, parties] if audit else [],
        "Ranking": [*ranking, page("Model", "risk:model")] if many else [],
        "Cases": [
            page("All cases", "cases:list", "/cases/"),
            page("Dashboard", "cases:dashboard"),
            page("Dismissed", "cases:dismissed", when=many),
        ],
        "Engagements": [
            page("Engagements", "cases:engagements", "/engagements/"),
            None if audit else ledgers,
        ],
        "Data": [
            page("Imports", "portfolios:imports"),
            page("Entities", "portfolios:entities"),
            *([] if many else [reports, network]),
            page("Large revisions", "portfolios:revisions", when=schema.filed),
            page("Checks", "risk:findings"),
            page("Distributions", "risk:data"),
            page("Relations between columns", "risk:relations"),
        ],
        "Trail": [page("Trail", "trail:events")],
        "Settings": [
            page("Details and members", "portfolios:settings"),
            page("Columns", "portfolios:columns"),
            page("Webhooks", "api:webhooks"),
            page("Archive or erase", "erasure:archive", reverse("erasure:portfolio", args=[portfolio.pk])),
        ],
    }
    return _tabs(context["request"].path, "Portfolio", tabs)


@register.inclusion_tag("portfolios/_tabs.html", takes_context=True)
def entity_tabs(context: Any, entity: Entity) -> dict[str, Any]:
    def page(label: str, view: str, *owns: str, when: Any = True) -> TabPage | None:
        return TabPage(label, reverse(view, args=[entity.pk]), owns) if when else None

    portfolio = entity.portfolio
    company, person = portfolio.entity_kind == "company", portfolio.entity_kind == "person"
    has_ratios = company or (not person and portfolio.schema.items)
    parties = page(
        "Vendors and customers",
        "parties:entity",
        "/party-lists/",
        when=company or entity.party_lists.exists(),
    )
    tabs = {
        "Overview": [page("Overview", "risk:entity")],
        "Cases": [page("Cases", "cases:entity")],
        "Pay and mail": [page("Pay and mail", "people:entity", when=person)],
        "Peers": [page("Peers", "peers:entity", when=portfolio.entity_count != 1)],
        "Ledgers and parties" if parties else "Ledgers": [
            page("Ledgers", "ledger:entity", "/ledgers/"),
            parties,
        ],
        "Figures": [
            page("Figures", "portfolios:entity-figures", f"{entity.get_absolute_url()}key/"),
            page("Ratios and published scores", "portfolios:entity-ratios", when=has_ratios),
            page("Report", "reports:entity", when=company or portfolio.schema.reports),
        ],
    }
    return _tabs(context["request"].path, "Entity", tabs)
