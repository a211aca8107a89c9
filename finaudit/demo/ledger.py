"""A tested ledger behind one of the demo's cases, with marked entries and an examined sample."""

from decimal import Decimal

import pandas as pd
from django.core.files.base import ContentFile

from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.cases.models import Case, Engagement, State
from finaudit.demo.journal import generate_journal, trial_balance
from finaudit.demo.runner import Demo
from finaudit.ledger.lines.answers import Found
from finaudit.ledger.lines.query import Query
from finaudit.ledger.listing import tested
from finaudit.ledger.models import Ledger, Verdict
from finaudit.ledger.services import entries, ledgers, results, rules, samples

_MARKS = {
    "INV-90417": (
        Verdict.EXCEPTION,
        "No despatch note. Entered on 12 January and credited in the same month.",
    ),
    "C-101": (Verdict.EXCEPTION, "One engagement letter for 14,825, paid in three parts on one day."),
    "R-7731A": (Verdict.EXPLAINED, "A second roof, at the same price. Agreed to its own order."),
}


def _file(table: pd.DataFrame, name: str) -> ContentFile:
    return ContentFile(table.to_csv(index=False).encode(), name)


def ledger_of(demo: Demo) -> Ledger:
    return Ledger.objects.filter(engagement__portfolio=demo.portfolio).earliest("pk")


def case_of(demo: Demo, ledger: Ledger) -> Case | None:
    return (
        Case.objects.editable_by(demo.auditor)
        .filter(engagement=ledger.engagement, entity=ledger.entity)
        .first()
    )


def seed(demo: Demo) -> None:
    user, portfolio = demo.auditor, demo.portfolio
    working = Case.objects.editable_by(user).filter(engagement__portfolio=portfolio, state=State.IN_PROGRESS)
    case = working.order_by("pk").first()
    engagement = (
        case.engagement if case else Engagement.objects.unsealed().filter(portfolio=portfolio).latest("pk")
    )
    entity = case.entity if case else portfolio.entities.earliest("pk")
    journal = generate_journal()
    file = _file(journal, "Generated journal 2025.csv")
    balances = _file(trial_balance(journal), "Generated trial balance.csv")
    upload = ledgers.upload_ledger(
        user=user,
        engagement=engagement,
        entity_key=entity.key,
        file=file,
        trial_balance=balances,
        preview=False,
    )
    ledger = ledgers.keep_ledger(user=user, upload=upload)
    late_sales = Query(account="4*", side="credits", date_from="2025-12-29", date_to="2025-12-31")
    rules.save_rule(user=user, ledger=ledger, name="Sales in the last three days", query=late_sales)
    ledgers.run_tests(
        user=user, ledger=ledger, upload=upload, settings={"approval_limits": "5,000", "country": "US"}
    )


def seed_work(demo: Demo) -> None:
    user, ledger = demo.auditor, ledger_of(demo)
    rows = {line.reference: line.entry_row for line in Found(tested(ledger))}
    for reference, (verdict, note) in _MARKS.items():
        entries.mark_entries(user=user, ledger=ledger, seen={rows[reference]: 0}, verdict=verdict, note=note)
    if case := case_of(demo, ledger):
        entries.attach_entries(
            user=user, ledger=ledger, entry_rows=[rows["INV-90417"], rows["C-101"]], case=case
        )

    plan = Plan(SamplingMethod.MONETARY_UNIT, seed=2025, tolerable=0.08, expected=0.01)
    samples.sample_lines(
        user=user, ledger=ledger, name="Materials bought: accuracy", plan=plan, account="1400 Inventory"
    )
    samples.sample_entities(
        user=user,
        engagement=ledger.engagement,
        name="Signed statements on file",
        plan=Plan(SamplingMethod.RANDOM, 2025, tolerable=0.1),
    )


def seed_results(demo: Demo) -> None:
    sample = ledger_of(demo).samples.earliest("pk")
    showed = {item.number: results.Showed(False, 0) for item in sample.items.all()}
    short = round(sample.items.get(number=4).book_value * Decimal("0.9"), 2)
    showed[4] = results.Showed(True, 0, short, "A trade discount of 10% was not deducted.")
    results.record_items(user=demo.auditor, sample=sample, showed=showed)
