"""The background work of drawing a sample, and of showing that it can be drawn again."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.core.files.base import ContentFile

from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.books.sampling.selection import Population, select
from finaudit.cases.models import Engagement
from finaudit.errors import UserError
from finaudit.jobs.attempt import Attempt
from finaudit.ledger.lines.query import Query
from finaudit.ledger.models import Ledger, Sample, SampleItem
from finaudit.ledger.populations import PopulationSource, ledger_lines, portfolio_entities
from finaudit.ledger.services.samples import publish_sample, to_sample
from finaudit.storage import chunks_of, stored


def draw_sample(attempt: Attempt, name: str, plan: Plan, arguments: dict[str, Any]) -> None:
    engagement = Engagement.objects.get(pk=attempt.job.engagement_id or 0)
    attempt.progress(0.1, "Reading the population")
    ledger = Ledger.objects.get(pk=arguments["ledger_id"]) if "ledger_id" in arguments else None
    if ledger:
        query = to_sample(Query(**arguments.get("query", {})), arguments["side"], arguments["account"])
        source = ledger_lines(ledger, plan.method, query)
    else:
        source = portfolio_entities(engagement.portfolio, plan.method, arguments["figure"])
    draw_from(attempt, name, plan, source, ledger)


def draw_from(
    attempt: Attempt,
    name: str,
    plan: Plan,
    source: PopulationSource,
    ledger: Ledger | None = None,
    published: Callable[[Sample], None] | None = None,
) -> None:
    """The population is kept as a file, so later imports and runs cannot change what the seed gives."""
    job, population = attempt.job, source.population
    assert job.user and job.engagement_id
    attempt.progress(0.7, "Selecting the items")
    plan = plan.for_book_value(int(population.values.sum()) / 10 ** (source.decimals or 0))
    selection = select(population, plan)
    sample = Sample(
        engagement_id=job.engagement_id,
        ledger=ledger,
        name=name,
        author=job.user,
        plan_json=asdict(plan),
        design_json=asdict(selection.design),
        population=source.words,
        decimals=source.decimals,
    )
    stratified = plan.method in (SamplingMethod.BY_BAND, SamplingMethod.BY_PEER_GROUP)
    chosen = zip(
        selection.at.tolist(), selection.weights.tolist(), source.describe(selection.at), strict=True
    )
    items = [
        SampleItem(
            sample=sample,
            number=number,
            key=population.keys[at],
            stratum=str(population.strata[at]) if stratified else "",
            weight=weight,
            book=int(population.values[at]),
            **named,
        )
        for number, (at, weight, named) in enumerate(chosen, 1)
    ]
    with stored(ContentFile(population.to_csv()), "ledgers") as kept, attempt.publish():
        sample.population_file, sample.population_sha256 = kept.key, kept.sha256
        publish_sample(user=job.user, sample=sample, items=items)
        if published:
            published(sample)
        job.result_url, job.result = sample.get_absolute_url(), {"sample": sample.pk}


def check_redraw(sample: Sample) -> None:
    content = b"".join(chunks_of(sample.population_file.name))
    if hashlib.sha256(content).hexdigest() != sample.population_sha256:
        raise UserError("The stored population no longer matches its SHA-256.")
    population = Population.from_csv(content)
    keys = population.keys[select(population, sample.plan).at].tolist()
    if keys != list(sample.items.values_list("key", flat=True)):
        raise UserError("The seed and the population give other items than those on record.")
