"""Setting and revising materiality."""

from decimal import ROUND_HALF_UP, Decimal

from django.db import transaction
from django.db.models import F

from finaudit.accounts.models import User
from finaudit.audits.models import Benchmark, ClientAudit, Materiality
from finaudit.audits.models.money import exact
from finaudit.audits.services.balances import lock_audit
from finaudit.audits.services.ranks import rank_afresh
from finaudit.cases.models import Engagement
from finaudit.cases.services.changes import Stale, checked
from finaudit.cases.services.recording import record_in
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.models import Role

PERFORMANCE, TRIVIAL = Decimal(75), Decimal(5)
RECORDED = ("benchmark", "benchmark_amount", "percentage", "overall", "performance", "trivial", "rationale")


def part_of(amount: Decimal, percentage: Decimal) -> Decimal:
    """In whole units of the currency, since materiality is a judgement."""
    return exact((amount * percentage / 100).quantize(Decimal(1), ROUND_HALF_UP))


@transaction.atomic
def set_materiality(
    *,
    user: User,
    audit: ClientAudit,
    benchmark: str,
    percentage: Decimal,
    rationale: str,
    performance_percentage: Decimal = PERFORMANCE,
    trivial_percentage: Decimal = TRIVIAL,
    replaces: int | None = None,
) -> Materiality:
    """`replaces` is the id of the one that the caller saw in force, or 0 for none."""
    audit = lock_audit(user, audit, Role.MANAGER)
    before = audit.materiality
    if replaces not in (None, before.pk if before else 0):
        raise Stale("Someone else set materiality while you were editing, so yours was not saved.")
    if audit.balances is None:
        raise Conflict("Materiality rests on the trial balance. Import that first.")
    chosen = Benchmark(checked(Materiality, "benchmark", benchmark))
    if (amount := chosen.amount_in(audit.balances.statement)) <= 0:
        state = f"negative ({amount:,f})" if amount else "nil"
        raise UserError(f"{chosen.label} is {state}, so it cannot be the benchmark. Choose another.")
    if not 0 < percentage <= 100:
        raise UserError("The percentage must be above 0 and at most 100.")
    if not 0 <= trivial_percentage < performance_percentage < 100:
        raise UserError(
            "Performance materiality must be under 100% of materiality, and the clearly trivial threshold "
            "must be under that."
        )
    given = {"percentage": percentage, "performance_percentage": performance_percentage}
    given |= {"trivial_percentage": trivial_percentage}
    overall = checked(Engagement, "materiality", part_of(amount, percentage))
    row = Materiality(
        audit=audit,
        benchmark=chosen.value,
        benchmark_amount=amount,
        overall=overall,
        performance=part_of(overall, performance_percentage),
        trivial=part_of(overall, trivial_percentage),
        rationale=checked(Materiality, "rationale", rationale),
        author=user,
        author_name=user.signature,
        **{name: checked(Materiality, name, value) for name, value in given.items()},
    )
    if row.performance <= row.trivial:
        raise UserError(f"That gives a materiality of {overall:,f}, which is too small to divide further.")
    row.save()
    Engagement.objects.filter(pk=audit.pk).update(materiality=overall, version=F("version") + 1)
    audit.engagement.materiality = overall
    rank_afresh(audit)
    old, new = ({name: getattr(each, name) for name in RECORDED} if each else {} for each in (before, row))
    summary = f"{'Revised' if before else 'Set'} materiality to {row}"
    record_in(audit.engagement, user, "audit.materiality_set", summary=summary, before=old, after=new)
    return row
