"""One generated client's year-end audit: a draft and a final trial balance, the journal, and materiality."""

from decimal import Decimal

import pandas as pd
from django.core.files.base import ContentFile

from finaudit.audits.models import Benchmark, ClientAudit
from finaudit.audits.services.areas import open_areas
from finaudit.audits.services.explanations import explain
from finaudit.audits.services.materiality import set_materiality
from finaudit.audits.services.starting import add_books, start_audit
from finaudit.cases.services.misstatements import Line, add_misstatement
from finaudit.demo import client_books
from finaudit.demo.runner import Demo
from finaudit.portfolios.models import Role
from finaudit.portfolios.services import set_member

NAME = "Generated Joinery Ltd"


def _file(table: pd.DataFrame, name: str) -> ContentFile:
    return ContentFile(table.to_csv(index=False).encode(), name)


def seed(demo: Demo) -> None:
    manager, auditor, journal = demo.manager, demo.auditor, client_books.journal()
    audit = start_audit(user=manager, name=NAME, year_end=client_books.YEAR_END, generated=True)
    set_member(user=manager, portfolio=audit.engagement.portfolio, member=auditor, role=Role.AUDITOR)
    draft = client_books.trial_balance(journal[journal["Description"] != client_books.CAPITALISED[0]])
    add_books(user=auditor, audit=audit, trial_balance=_file(draft, "Generated draft.csv"), confirm=True)


def _audit() -> ClientAudit:
    return ClientAudit.objects.filter(engagement__portfolio__generated=True).earliest("pk")


def seed_final_books(demo: Demo) -> None:
    journal = client_books.journal()
    add_books(
        user=demo.auditor,
        audit=_audit(),
        trial_balance=_file(client_books.trial_balance(journal), "Generated trial balance.csv"),
        journal=_file(journal, "Generated journal.csv"),
        confirm=True,
    )


def seed_work(demo: Demo) -> None:
    manager, auditor, audit = demo.manager, demo.auditor, _audit()
    set_materiality(
        user=manager,
        audit=audit,
        benchmark=Benchmark.PROFIT,
        percentage=Decimal(7),
        rationale="The owners and the bank read the profit, which has been steady.",
    )
    text = "Advanced to the managing director in August. Agreed to the bank statement; no board minute yet."
    explain(user=auditor, account=audit.accounts.get(number="1390"), explanation=text, version=0)

    areas = ["management_override", "revenue", "going_concern", "ppe"]
    _, revenue, _, plant = open_areas(user=manager, audit=audit, areas=areas, assignee=auditor)
    for case, error in ((revenue, client_books.EARLY_SALE), (plant, client_books.CAPITALISED)):
        description, debited, credited, amount = error
        lines = [Line(str(credited), Decimal(amount)), Line(str(debited), -Decimal(amount))]
        add_misstatement(
            user=auditor, case=case, description=description, lines=lines, corrected=case == plant
        )
