"""The Celery application. Its one task carries no data: it tells a worker to look at the Job table."""

import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "finaudit.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # they would import every view into each worker

app = Celery("finaudit")
app.config_from_object("django.conf:settings", namespace="CELERY")
WAKE_UP = "finaudit.work"


def send_wake_up(queue: str) -> None:
    # No retries: a request must not wait for a broker that is down, and the scheduler repeats the call.
    with app.connection_for_write(transport_options=settings.WAKE_UP_TRANSPORT_OPTIONS) as broker:
        app.send_task(WAKE_UP, [queue], queue=queue, connection=broker, retry=False, ignore_result=True)
