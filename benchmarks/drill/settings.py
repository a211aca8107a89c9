"""FinAudit as large files meet it: they are written in many batches, and outlast the page's brief wait."""

from importlib import import_module

from django.core.signals import request_started
from django.dispatch import receiver

from finaudit import bulk
from finaudit.settings import *  # noqa: F403

bulk.BATCH_ROWS = 40


@receiver(request_started)
def answer_at_once(**_: object) -> None:
    import_module("finaudit.portfolios.views.imports").BRIEF_WAIT_SECONDS = 0
