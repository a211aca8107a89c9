"""The demo's two portfolios of generated companies, imported as a user's file would be."""

import pandas as pd
from django.core.files.base import ContentFile

from finaudit.demo.companies import CURRENCY, OUTCOME, UNIT, generate_companies
from finaudit.demo.report_texts import generate_reports
from finaudit.demo.runner import Demo
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from finaudit.portfolios.models import Concern, Portfolio, Role
from finaudit.portfolios.services import create_portfolio, set_member


def seed(demo: Demo) -> None:
    demo.portfolio = _imported(
        demo,
        generate_companies(companies=800).table,
        name="Generated companies: going concern",
        description="Made-up companies with some planted distress and manipulation. None of them exists.",
    )


def seed_misstatement(demo: Demo) -> None:
    table = generate_companies(companies=120, years=3, seed=1).table.drop(columns=OUTCOME)
    _imported(
        demo,
        table.assign(Report=generate_reports(table)),
        name="Generated companies: misstatement",
        description="Made-up companies with no known outcomes, some of which overstate their profit.",
        concern=Concern.MISSTATEMENT,
    )


def _imported(demo: Demo, table: pd.DataFrame, **details: str) -> Portfolio:
    portfolio = create_portfolio(user=demo.manager, generated=True, **details)
    set_member(user=demo.manager, portfolio=portfolio, member=demo.auditor, role=Role.AUDITOR)
    file = ContentFile(table.to_csv(index=False).encode(), "generated_companies.csv")
    upload = upload_file(user=demo.auditor, portfolio=portfolio, file=file, preview=False)
    confirm_import(user=demo.auditor, upload=upload, choices={"unit": UNIT, "currency": CURRENCY})
    return portfolio
