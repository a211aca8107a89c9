"""Drawing a sample, and drawing it again."""

from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.cases.guard import lock_engagement, require_access
from finaudit.cases.models import Engagement
from finaudit.cases.services.changes import checked
from finaudit.errors import UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.ledger.lines.answers import Found
from finaudit.ledger.lines.query import EVERY_LINE, Query, Side, exactly
from finaudit.ledger.listing import tested
from finaudit.ledger.models import Ledger, Sample, SampleItem
from finaudit.ledger.services.recording import lock_ledger, record_work
from finaudit.portfolios.data.schema import ColumnKind
from finaudit.portfolios.models import Portfolio


@transaction.atomic
def sample_lines(
    *,
    user: User,
    ledger: Ledger,
    name: str,
    plan: Plan,
    side: Side = Side.DEBITS,
    account: str = "",
    query: Query = EVERY_LINE,
) -> Job:
    """Draw from a ledger's lines in the background. The job's result names the `sample`."""
    ledger = lock_ledger(user, ledger)
    if not Found(tested(ledger), to_sample(query, side, account)):
        hint = " Write the account in full, as the ledger's lines show it." if account else ""
        raise UserError(f"The ledger has no such lines, so there is nothing to sample.{hint}")
    if plan.method is SamplingMethod.BY_PEER_GROUP:
        raise UserError("Ledger lines have no peer groups. Stratify them by risk band.")
    return _draw(
        user,
        ledger.engagement,
        name,
        plan,
        ledger_id=ledger.pk,
        side=side,
        account=account,
        query=query.given,
    )


@transaction.atomic
def sample_entities(*, user: User, engagement: Engagement, name: str, plan: Plan, figure: str = "") -> Job:
    """As `sample_lines`, over the portfolio's entities. `figure` names the column of their book values."""
    engagement = lock_engagement(user=user, engagement_id=engagement.pk)
    if figure and figure not in figures_of(engagement.portfolio):
        raise UserError(f"The portfolio has no figure called {figure}.")
    if plan.method is SamplingMethod.MONETARY_UNIT and not figure:
        raise UserError("A monetary-unit sample needs a figure as each entity's book value.")
    return _draw(user, engagement, name, plan, figure=figure)


def to_sample(query: Query, side: str, account: str) -> Query:
    """The plan's side and account take the place of the query's."""
    return replace(query, side=side, account=exactly(account) if account else query.account)


def planned_size(plan: Plan, ledger: Ledger | None, query: Query) -> int:
    if plan.tolerable_amount is None:
        return plan.size
    if ledger is None:
        raise UserError("The size follows from the entities' book value, which is added up when you draw.")
    total = Found(tested(ledger), query).total
    return plan.for_book_value(float(total.debits + total.credits)).size


def figures_of(portfolio: Portfolio) -> list[str]:
    return [
        c.name
        for c in portfolio.schema.columns
        if c.kind == ColumnKind.FIGURE and c.is_input and not c.as_category
    ]


def _draw(user: User, engagement: Engagement, name: str, plan: Plan, **source: Any) -> Job:
    name = checked(Sample, "name", name)
    return enqueue(
        "ledger.draw",
        user=user,
        portfolio=engagement.portfolio,
        arguments={"name": name, "plan": asdict(plan), **source},
        label=f"Drawing {name}" + ("" if plan.tolerable_amount else f" ({plan.size:,} items planned)"),
        engagement_id=engagement.pk,
    )


def publish_sample(*, user: User, sample: Sample, items: list[SampleItem]) -> None:
    """Save a drawn sample. Call inside the transaction that finishes the job."""
    lock_engagement(user=user, engagement_id=sample.engagement_id)
    if sample.ledger:
        lock_ledger(user, sample.ledger)
    sample.save()
    SampleItem.objects.bulk_create(items, batch_size=500)
    after = sample.plan_json | {"population": sample.population, "sha256": sample.population_sha256}
    record_work(user, sample, "sample.drawn", f"Drew {sample}: {len(items):,} items", after=after)


def draw_again(*, user: User, sample: Sample) -> Job:
    """Check in the background that the seed and the stored population still give these items."""
    require_access(user, sample.engagement)
    return enqueue(
        "ledger.redraw",
        user=user,
        portfolio=sample.engagement.portfolio,
        arguments={"sample_id": sample.pk},
        label=f"Drawing {sample} again",
        engagement_id=sample.engagement_id,
    )
