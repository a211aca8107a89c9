"""The job that removes a portfolio's messages, and all that was counted from them.

A snapshot holds only a digest of its messages, so it loses them and keeps the SHA-256 that a case cites.
"""

from dataclasses import replace

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Sum
from django.urls import reverse
from django.utils import timezone

from finaudit.jobs.attempt import Attempt
from finaudit.jobs.models import Job
from finaudit.people import services
from finaudit.people.models import PayAndMail
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.versions import writing
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.models import Import, Role
from finaudit.remnants import empty_journal
from finaudit.risk.exports import scores as ranking_export
from finaudit.risk.models import Score
from finaudit.trail.services import record
from scoring.people.features import MAIL

WRITER = "purge"


def purge(attempt: Attempt) -> None:
    portfolio, user = attempt.job.portfolio, attempt.job.user
    assert portfolio and user
    require_role(user, portfolio, Role.MANAGER)
    page = reverse("people:messages", args=[portfolio.pk])
    with writing(portfolio, owner=WRITER) as draft, attempt.publish(url=page):
        imports = portfolio.message_imports.exclude(file="")
        count = imports.aggregate(count=Sum("added", default=0))["count"]
        versions = portfolio.versions.filter(schema__messages__regex="[0-9a-f]{64}").values("number")
        runs = portfolio.runs.filter(snapshot__version__in=versions)
        exports = Job.objects.filter(portfolio=portfolio, kind=ranking_export.name).exclude(result_file="")
        models = list(filter(default_storage.exists, runs.values_list("model_file", flat=True)))
        files = [
            *imports.values_list("file", flat=True),
            *exports.values_list("result_file", flat=True),
            *models,
        ]

        scores = list(Score.objects.filter(ranking__run__in=runs).exclude(reasons=[]).only("reasons"))
        for score in scores:
            score.reasons = [reason for reason in score.reasons if not reason["code"].startswith(MAIL)]
        Score.objects.bulk_update(scores, ["reasons"], batch_size=500)
        exports.update(result_file="")
        portfolio.imports.filter(messages__in=imports).update(
            state=Import.State.PURGED, updated_at=timezone.now()
        )
        imports.update(file="")
        for waiting in portfolio.imports.filter(kind=services.MAIL, state__in=Import.OPEN).exclude(
            scratch=""
        ):
            uploads.forget(waiting)
        portfolio.address_assignments.all().delete()
        PayAndMail.objects.filter(directory__portfolio=portfolio).delete()
        portfolio.directories.all().delete()

        summary = f"Purged {count:,} messages"
        draft.publish(user=user, schema=replace(portfolio.schema, messages=""), summary=summary)
        before = {"messages": count, "stored_models": len(models)}
        record(user=user, action="messages.purged", summary=summary, portfolio=portfolio, before=before)
        # Before the commit, so that a purge is never on record while its files remain.
        for name in files:
            default_storage.delete(name)
        transaction.on_commit(empty_journal, robust=True)
