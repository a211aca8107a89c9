"""The demo ledger's company has an aged list, with a marked customer and a sample to confirm."""

from random import Random

import pandas as pd
from django.core.files.base import ContentFile

from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.demo.ledger import case_of, ledger_of
from finaudit.demo.runner import Demo
from finaudit.ledger.models import Verdict
from finaudit.parties import findings, services

_PLACES = ("Alder", "Birch", "Cedar", "Dale", "Elm", "Fen", "Glen", "Heath")
_TRADES = ("Builders", "Interiors", "Marine", "Stores", "Wholesale")
_AGES = {"Current": 1.0, "1-30": 0.6, "31-60": 0.3, "Over 60": 0.1}


def _aged_list() -> ContentFile:
    rng = Random(2025)
    rows = [
        {"Customer": f"{place} {trade}", "Credit limit": 25_000}
        | {age: round(rng.lognormvariate(8, 0.7), 2) * (rng.random() < share) for age, share in _AGES.items()}
        for place in _PLACES
        for trade in _TRADES
    ]
    rows[7]["Over 60"], rows[21]["Current"] = 41_300.00, -9_850.00
    return ContentFile(pd.DataFrame(rows).to_csv(index=False).encode(), "Generated aged receivables.csv")


def seed(demo: Demo) -> None:
    user, ledger = demo.auditor, ledger_of(demo)
    engagement, entity = ledger.engagement, ledger.entity
    services.upload_list(
        user=user,
        engagement=engagement,
        entity_key=entity.key,
        file=_aged_list(),
        settings={"period_end": "2025-12-31"},
        confirm=True,
    )


def seed_work(demo: Demo) -> None:
    user, ledger = demo.auditor, ledger_of(demo)
    listed = ledger.engagement.party_lists.earliest("pk")
    note = "In dispute since the spring, and nothing is provided."
    findings.mark_parties(user=user, listed=listed, seen={1: 0}, verdict=Verdict.EXCEPTION, note=note)
    if case := case_of(demo, ledger):
        findings.attach_parties(user=user, listed=listed, ranks=[1], case=case)
    plan = Plan(SamplingMethod.MONETARY_UNIT, seed=2025, tolerable=0.2)
    services.sample_balances(user=user, listed=listed, name="Receivables: confirmations", plan=plan)
