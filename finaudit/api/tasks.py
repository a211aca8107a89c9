from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from finaudit.api import idempotency
from finaudit.api.models import Delivery, Receipt, Topic
from finaudit.api.webhooks import sending, services
from finaudit.bulk import change_rows, chunks
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.risk.models import Ranking
from scoring.results.bands import Band

CHANGES_IN_A_MESSAGE = 500
LOG_KEPT_FOR = timedelta(days=30)


@job_kind(services.DELIVER, label="Sending webhooks", coalesce=True, lock="webhooks")
def deliver(attempt: Attempt, due: str = "") -> None:
    """`due` only tells a later turn from the one that is wanted now, so that the two do not coalesce."""
    sending.send_due(lambda: attempt.progress(0))


@job_kind("api.announce_bands", label="Finding changed bands")
def announce_bands(attempt: Attempt, ranking_id: int) -> None:
    ranking = Ranking.objects.get(pk=ranking_id)
    changed = ranking.scores.filter(is_latest=True).exclude(previous_band=F("band"))
    rows = changed.exclude(previous_band="", band__in=[Band.LOW, Band.NOT_ASSESSED]).order_by("position")
    changes = list(
        rows.values(
            "entity", "score", "band", "previous_band", key=F("entity__key"), period=F("period_label")
        )
    )
    with attempt.publish():
        for part in chunks(changes, CHANGES_IN_A_MESSAGE):
            services.announce(
                ranking.portfolio_id, Topic.BAND_CHANGED, {"model_run": ranking.run_id, "changes": part}
            )


@job_kind("api.tidy", label="Removing old receipts and deliveries", every=timedelta(hours=1))
def tidy(attempt: Attempt) -> None:
    now = timezone.now()
    change_rows(Receipt.objects.filter(created_at__lt=now - idempotency.KEPT_FOR), None)
    change_rows(Delivery.objects.filter(updated_at__lt=now - LOG_KEPT_FOR, next_attempt_at=None), None)
    sending.schedule_next()  # in case the job that should have done so failed
