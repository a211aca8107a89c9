"""How client audits follow the apps below them."""

from decimal import Decimal
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from finaudit.audits import tasks
from finaudit.audits.models import ClientAudit
from finaudit.audits.services.balances import period_of
from finaudit.audits.services.journals import drop_journal
from finaudit.audits.services.ranks import rank_afresh
from finaudit.cases.models import Engagement
from finaudit.cases.signals import materiality_typed, tolerable_error_sought
from finaudit.errors import UserError
from finaudit.jobs.services import enqueue
from finaudit.ledger.models import Ledger
from finaudit.ledger.services import ledgers
from finaudit.portfolios.models import Entity, Import
from finaudit.portfolios.signals import entities_merged, import_finished
from finaudit.trial_balances import services as trial_balances


@receiver(import_finished)
def follow_import(upload: Import, **_: Any) -> None:
    """A trial balance reaches each open audit of its year that its author may work on."""
    applied = upload.state in (Import.State.APPLIED, Import.State.UNCHANGED)
    if not (applied and upload.kind in (trial_balances.KIND, ledgers.KIND)):
        return
    audits = ClientAudit.objects.visible_to(upload.author).filter(
        entity__portfolio=upload.portfolio, entity__key=upload.about["entity_key"], engagement__sealed_at=None
    )
    for audit in audits:
        own = audit.pk == upload.engagement_id
        if upload.kind == trial_balances.KIND:
            trial = upload.portfolio.trial_balances.get(pk=upload.about["trial"])
            # Next year's comparatives are not this year's books.
            fits = (
                period_of(trial, audit.year_end) is not None and period_of(trial, audit.year_end, -1) is None
            )
            kind, wanted = tasks.BALANCES, own or (fits and upload.engagement_id is None)
        else:
            kind, wanted = tasks.JOURNAL, own
        if wanted:
            arguments = {"audit_id": audit.pk, "import_id": upload.pk}
            enqueue(
                kind,
                user=upload.author,
                portfolio=upload.portfolio,
                engagement_id=audit.pk,
                arguments=arguments,
            )


@receiver(post_save, sender=Ledger)
def follow_discarding(instance: Ledger, **_: Any) -> None:
    if instance.discarded:
        drop_journal(instance)


@receiver(entities_merged)
def follow_merger(entity: Entity, into: Entity, **_: Any) -> None:
    entity.audits.filter(engagement__sealed_at=None).update(entity=into)


@receiver(materiality_typed)
def follow_materiality(engagement: Engagement, **_: Any) -> None:
    if audit := ClientAudit.objects.filter(pk=engagement.pk).first():
        if audit.materiality:
            raise UserError(
                "This materiality rests on a benchmark. Revise it under Client audit, Materiality."
            )
        rank_afresh(audit)


@receiver(tolerable_error_sought)
def performance_materiality(engagement: Engagement, **_: Any) -> Decimal | None:
    audit = ClientAudit.objects.filter(pk=engagement.pk).first()
    return audit.materiality.performance if audit and audit.materiality else None
