"""The ranking and the lead schedules as tables, the working paper, and their place in the sealed archive."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any

from finaudit.audits.models import Account, ClientAudit
from finaudit.audits.schedules import ScheduleLine, Schedules
from finaudit.cases.archive import Files, safe_name
from finaudit.cases.exports.papers import render_paper
from finaudit.cases.models import Engagement
from finaudit.cases.names import names_in, portfolio_name
from finaudit.portfolios.models import Import
from finaudit.readers.accounts.items import AccountItem
from finaudit.spreadsheets import Computed, Sheet, csv_chunks, write_xlsx
from finaudit.storage import chunks_of
from finaudit.trial_balances.services import KIND
from finaudit.web.formats import day, number

MONEY = ("Last year", "This year", "Movement", "Adjustments", "Final")
LEAD = "Lead schedules"
RANKED_ON_PAPER, EXPLAINED_ON_PAPER = 20, 500
_COLUMNS = "CDEFG"


def _formats(audit: ClientAudit) -> dict[str, str]:
    digits = "#,##0." + "0" * audit.decimals
    return dict.fromkeys(MONEY, f"{digits};({digits})")


def _amounts(line: ScheduleLine) -> tuple[Decimal | None, ...]:
    return line.prior, line.balance, line.change, line.adjustment, line.final


def ranking_sheet(audit: ClientAudit, accounts: Iterable[Account]) -> Sheet:
    header = ["Rank", "Account", "Name", "Area", *MONEY[:3], "Reasons", "Explanation"]
    rows = (
        [
            *(a.rank, a.number, a.name, a.get_area_display(), a.prior_balance, a.balance, a.change),
            *(" ".join(text for _, text in a.reasons), a.explanation),
        ]
        for a in accounts
    )
    return Sheet("Accounts", header, rows, _formats(audit))


def lead_sheets(audit: ClientAudit) -> tuple[Sheet, Sheet]:
    """The statements, and the accounts by area. Every movement, final balance and total is a formula."""
    schedules, order = Schedules(audit), list(AccountItem)
    accounts = sorted(
        audit.accounts.order_by("place").defer("postings"), key=lambda a: order.index(AccountItem(a.area))
    )
    rows: list[list[Any]] = []
    total_row: dict[AccountItem, int] = {}

    def computed(line: ScheduleLine, formula: str) -> Iterator[Computed | None]:
        for column, amount in zip(_COLUMNS, _amounts(line), strict=True):
            yield None if amount is None else Computed(formula.replace("#", column), amount)

    for area, own in groupby(accounts, lambda account: AccountItem(account.area)):
        first = len(rows) + 2
        for at, line in enumerate(schedules.of_accounts(own), first):
            change = None if line.change is None else Computed(f"D{at}-C{at}", line.change)
            amounts = line.prior, line.balance, change, line.adjustment, Computed(f"D{at}+F{at}", line.final)
            rows.append([area.label, line.label, *amounts, line.account and line.account.explanation])
        total_row[area] = at = len(rows) + 2
        sums = computed(schedules.areas[area], f"SUM(#{first}:#{at - 1})")
        rows += [[area.label, "Total", *sums, None], [None] * 8]
    statements = [
        [
            *(line.label, "Total" if areas else "Area"),
            *computed(
                line,
                "+".join(f"'{LEAD}'!#{total_row[each]}" for each in areas or [AccountItem(line.area or "")]),
            ),
        ]
        for line, areas in schedules.statements
    ]
    return (
        Sheet("Statements", ["Debits are positive", "Kind", *MONEY], statements, _formats(audit)),
        Sheet(LEAD, ["Area", "Account", *MONEY, "Explanation"], rows, _formats(audit)),
    )


def lead_workbook(audit: ClientAudit) -> bytes:
    write_xlsx(file := BytesIO(), *lead_sheets(audit))
    return file.getvalue()


def working_paper(audit: ClientAudit) -> bytes:
    template = Path(__file__).with_name("papers") / "accounts.typ"
    return render_paper(template, audit.engagement, lambda: _paper(audit))


def _paper(audit: ClientAudit) -> dict[str, Any]:
    engagement, schedules, names = audit.engagement, Schedules(audit), names_in(audit.engagement)
    accounts = audit.accounts.exclude(rank=None).order_by("rank")
    explained = accounts.exclude(explanation="").select_related("explained_by")

    def money(*amounts: Decimal | None) -> list[str]:
        return [number(amount, audit.decimals) for amount in amounts]

    def explanation(account: Account) -> str:
        then = f" The movement was then {money(account.explained_change)[0]}." * account.moved_since_explained
        return f"{account.explanation}\n{names.of(account.explained_by)}, {day(account.explained_at)}.{then}"

    return {
        "title": "Materiality and accounts",
        "subtitle": f"{portfolio_name(engagement)} · {engagement}",
        "reference": f"{portfolio_name(engagement)} · {engagement}"[:110],
        "stamp": "" if engagement.sealed_at else "Draft: not sealed",
        "subject": [
            ("Year end", day(audit.year_end)),
            ("Balances", str(audit.balances or "None")),
            ("Journal", str(audit.ledger or "None")),
            ("Operating cash flow, derived", *money(schedules.cash_flow)),
        ],
        "materiality": [
            [
                f"{each.who}, {day(each.created_at)}",
                f"{each.basis}, {money(each.benchmark_amount)[0]}. {each.rationale}",
                *(number(amount, 0) for amount in (each.overall, each.performance, each.trivial)),
            ]
            for each in audit.materialities.order_by("-pk")
        ],
        "statements": [[line.label, *money(*_amounts(line))] for line, _ in schedules.statements],
        "difference": money(schedules.difference)[0] if schedules.difference else "",
        "against": number(audit.ranked_against, 0) + ("" if engagement.materiality else ", which is assumed"),
        "ranked": [
            [str(a.rank), a.label, *money(a.balance), "\n".join(text for _, text in a.reasons)]
            for a in accounts[:RANKED_ON_PAPER]
        ],
        "explained": [[a.label, *money(a.movement), explanation(a)] for a in explained[:EXPLAINED_ON_PAPER]],
        "more": max(explained.count() - EXPLAINED_ON_PAPER, 0),
    }


def archive_files(engagement: Engagement) -> Files:
    if (audit := ClientAudit.objects.filter(pk=engagement.pk).exclude(balances=None).first()) is None:
        return
    yield "accounts/working-paper.pdf", [working_paper(audit)]
    yield "accounts/lead-schedules.xlsx", [lead_workbook(audit)]
    yield "accounts/ranking.csv", csv_chunks(ranking_sheet(audit, audit.accounts.order_by("rank")))
    sources = Import.objects.filter(portfolio=engagement.portfolio_id, kind=KIND).exclude(file="").light()
    for count, balances in enumerate(audit.all_balances.order_by("pk"), 1):
        if source := sources.filter(sha256=balances.sha256).first():
            yield f"accounts/trial-balance-{count} {safe_name(balances.name)}", chunks_of(source.file.name)
