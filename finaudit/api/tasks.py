from datetime import timedelta

from django.utils import timezone

from finaudit.api import idempotency
from finaudit.api.models import Delivery, Receipt
from finaudit.api.webhooks import sending, services
from finaudit.bulk import change_rows
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind

LOG_KEPT_FOR = timedelta(days=30)


@job_kind(services.DELIVER, label="Sending webhooks", coalesce=True, lock="webhooks")
def deliver(attempt: Attempt, due: str = "") -> None:
    """`due` only tells a later turn from the one that is wanted now, so that the two do not coalesce."""
    sending.send_due(lambda: attempt.progress(0))


@job_kind("api.tidy", label="Removing old receipts and deliveries", every=timedelta(hours=1))
def tidy(attempt: Attempt) -> None:
    now = timezone.now()
    change_rows(Receipt.objects.filter(created_at__lt=now - idempotency.KEPT_FOR), None)
    change_rows(Delivery.objects.filter(updated_at__lt=now - LOG_KEPT_FOR, next_attempt_at=None), None)
    sending.schedule_next()  # in case the job that should have done so failed
