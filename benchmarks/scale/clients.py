"""Further steps of the building: client audits, parties, filings and reports, and taking data back."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial

import pandas as pd
from django.core.files.base import ContentFile

from benchmarks.scale import sources
from benchmarks.scale.building import import_file, team, write_table
from finaudit.audits.models import Benchmark, ClientAudit
from finaudit.audits.services.areas import open_areas
from finaudit.audits.services.materiality import set_materiality
from finaudit.audits.services.starting import add_books, start_audit
from finaudit.cases.services.misstatements import Line, add_misstatement
from finaudit.demo.client_books import YEAR_END
from finaudit.demo.companies import OUTCOME, generate_companies
from finaudit.demo.report_texts import generate_reports
from finaudit.erasure.scopes import Target
from finaudit.erasure.services import request_erasure
from finaudit.jobs.services import enqueue
from finaudit.ledger.models import Ledger
from finaudit.operations.usage import MEASURE
from finaudit.parties.services import upload_list
from finaudit.portfolios.imports.uploads import upload_file
from finaudit.portfolios.models import Entity, Portfolio
from finaudit.portfolios.services import create_portfolio

CLIENT, FILERS, REPORTERS = "Generated client", "Generated filers", "Generated reports"
# So many observations of the first portfolio go with one of each.
ACCOUNT, LINE, AUDIT_FILE_LINE, PARTY, FILER, REPORT = 200, 5, 10, 20, 100, 100


def audit() -> ClientAudit:
    return ClientAudit.objects.filter(engagement__portfolio__name=CLIENT).earliest("pk")


def large_ledger() -> Ledger:
    return Ledger.objects.filter(engagement__portfolio=team().portfolio).latest("pk")


def entity_without_a_case() -> Entity:
    return team().portfolio.entities.filter(cases=None).latest("pk")


def _file(table: pd.DataFrame, name: str) -> ContentFile:
    return ContentFile(write_table(table, name).read_bytes(), name)


def send_balances(size: int) -> None:
    user, (_, chart) = team().manager, sources.books(size // ACCOUNT, size // LINE)
    started = start_audit(user=user, name=CLIENT, year_end=YEAR_END)
    add_books(user=user, audit=started, trial_balance=_file(chart, "chart.csv"), confirm=True)


def send_journal(size: int) -> None:
    journal, _ = sources.books(size // ACCOUNT, size // LINE)
    add_books(user=team().manager, audit=audit(), journal=_file(journal, "books.csv"), confirm=True)


def work_on_the_audit(size: int) -> None:
    user, basis = team().manager, {"benchmark": Benchmark.REVENUE, "percentage": Decimal(1)}
    set_materiality(user=user, audit=audit(), rationale="The owners read the revenue.", **basis)
    accounts = list(audit().accounts.order_by("rank")[:21])
    for case in open_areas(user=user, audit=audit(), areas=["revenue", "ppe"], assignee=user):
        for account in accounts[1:]:
            lines = [Line(account.number, Decimal(900)), Line(accounts[0].number, Decimal(-900))]
            add_misstatement(user=user, case=case, description="Posted twice", lines=lines)


def send_audit_file(kind: str, size: int) -> None:
    user, (journal, _) = team().manager, sources.books(size // ACCOUNT, size // AUDIT_FILE_LINE)
    file = ContentFile(sources.AUDIT_FILES[kind](journal).encode(), "books")
    add_books(
        user=user, audit=start_audit(user=user, name=kind, year_end=YEAR_END), journal=file, confirm=True
    )


def send_list(generate: Callable[[int], pd.DataFrame], name: str, size: int) -> None:
    """It is held against the large ledger."""
    ledger, file = large_ledger(), _file(generate(size // PARTY), name)
    about = {"engagement": ledger.engagement, "entity_key": ledger.entity.key}
    upload_list(user=team().manager, file=file, settings={"period_end": str(YEAR_END)}, confirm=True, **about)


def send_filings(year: int, size: int) -> None:
    user, file = team().manager, ContentFile(sources.filings(size // FILER, year), f"{year}.zip")
    portfolio = Portfolio.objects.filter(name=FILERS).first() or create_portfolio(user=user, name=FILERS)
    upload_file(user=user, portfolio=portfolio, file=file, confirm=True)


def send_reports(size: int) -> None:
    user, table = team().manager, generate_companies(size // REPORT // 2, 2).table.drop(columns=OUTCOME)
    path = write_table(table.assign(Report=generate_reports(table)), "reports.csv")
    import_file(user, create_portfolio(user=user, name=REPORTERS), path)


def _erase(target: Target) -> None:
    request_erasure(user=team().manager, target=target, reason="Sent by mistake", confirmation=str(target))


def erase_filer(size: int) -> None:
    _erase(Portfolio.objects.get(name=FILERS).entities.latest("pk"))


def erase_client(size: int) -> None:
    _erase(Portfolio.objects.get(name="SIE"))


def measure_disk(size: int) -> None:
    enqueue(MEASURE)


STEPS: dict[str, Callable[[int], None]] = {
    "a trial balance": send_balances,
    "a client's journal": send_journal,
    "work on the audit": work_on_the_audit,
    **{kind: partial(send_audit_file, kind) for kind in sources.AUDIT_FILES},
    "a list of vendors": partial(send_list, sources.vendor_list, "vendors.csv"),
    "an aged list": partial(send_list, sources.aged_list, "aged.csv"),
    "filings": partial(send_filings, 2024),
    "next year's filings": partial(send_filings, 2025),
    "annual reports": send_reports,
    "erasing a filer": erase_filer,
    "erasing a client": erase_client,
    "opening the disk page": measure_disk,
}
