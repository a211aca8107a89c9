"""The background work of drawing a sample of a list's balances."""

from typing import Any

import numpy as np
import pandas as pd
from django.db import transaction

from finaudit.books.sampling.plans import Plan
from finaudit.books.sampling.selection import Population
from finaudit.jobs.attempt import Attempt
from finaudit.ledger.drawing import draw_from
from finaudit.ledger.models import Sample
from finaudit.ledger.populations import PopulationSource
from finaudit.parties.models import ListSample, PartyList
from finaudit.parties.services import lock_list, to_sample


def draw_balances(attempt: Attempt, list_id: int, name: str, plan: Plan) -> None:
    user = attempt.job.user
    assert user
    with transaction.atomic():
        listed = lock_list(
            user, PartyList(pk=list_id, engagement_id=attempt.job.engagement_id, name="The list")
        )
    names = ["rank", "balance", "key", "name", "signs"]
    parties = pd.DataFrame(list(to_sample(listed).values_list(*names)), columns=names)
    population = Population(
        parties["rank"].astype("str"),
        parties["balance"].to_numpy("int64"),
        np.full(len(parties), ""),
        parties["rank"].where(parties["signs"] != "", 0).to_numpy("int64"),
    )

    def describe(at: np.ndarray) -> list[dict[str, Any]]:
        return [{"label": label.strip()} for label in (parties["key"] + " " + parties["name"]).iloc[at]]

    def link(sample: Sample) -> None:
        ListSample.objects.create(sample=sample, party_list=lock_list(user, listed))

    words = f"The balances of {listed}, without those that are nil or on the wrong side."
    draw_from(
        attempt, name, plan, PopulationSource(population, words, listed.decimals, describe), published=link
    )
