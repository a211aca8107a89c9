"""What the API does when a lower app tells of a change. Each runs inside that change's transaction."""

from typing import Any

from django.dispatch import receiver

from finaudit.accounts.models import User
from finaudit.accounts.signals import user_deactivated
from finaudit.api.models import Delivery, Receipt, Topic, Webhook
from finaudit.api.tokens.services import revoke_token
from finaudit.api.webhooks.services import announce, listeners
from finaudit.bulk import chunks
from finaudit.cases.models import Case
from finaudit.cases.signals import case_changed
from finaudit.erasure.scopes import Scope
from finaudit.erasure.signals import erasing
from finaudit.portfolios.models import Entity, Import
from finaudit.portfolios.signals import import_finished
from finaudit.risk.models import ModelRun, Ranking
from finaudit.risk.moves import Moves
from finaudit.risk.signals import ranking_published, run_finished

CHANGES_IN_A_MESSAGE = 500


@receiver(user_deactivated)
def shut_out(member: User, user: User, **_: Any) -> None:
    for token in member.tokens.filter(revoked_at=None):
        revoke_token(user=user, token=token)
    Webhook.objects.filter(owner=member).update(active=False)


@receiver(import_finished)
def announce_import(upload: Import, **_: Any) -> None:
    data = {"import": upload.pk} | {
        name: getattr(upload, name) for name in ("kind", "state", "summary", "error")
    }
    announce(upload.portfolio_id, Topic.IMPORT_FINISHED, data, upload.engagement_id)


@receiver(run_finished)
def announce_run(run: ModelRun, **_: Any) -> None:
    announce(run.portfolio_id, Topic.RUN_FINISHED, {"model_run": run.pk, "number": run.number})


@receiver(ranking_published)
def announce_bands(ranking: Ranking, moves: Moves, **_: Any) -> None:
    if listeners(ranking.portfolio_id, Topic.BAND_CHANGED):
        for part in chunks(moves.changes(), CHANGES_IN_A_MESSAGE):
            announce(ranking.portfolio_id, Topic.BAND_CHANGED, {"model_run": ranking.run_id, "changes": part})


@receiver(case_changed)
def announce_case(case: Case, action: str, **_: Any) -> None:
    data = {
        "case": case.pk,
        "engagement": case.engagement_id,
        "number": case.number,
        "entity": case.entity_id,
        "action": action,
        "state": case.state,
    }
    announce(case.engagement.portfolio_id, Topic.CASE_CHANGED, data, case.engagement_id)


@receiver(erasing)
def forget_answers(scope: Scope, **_: Any) -> None:
    """A receipt stays without its answer, so that a retry cannot bring the data back."""
    portfolio = scope.portfolio
    Receipt.objects.filter(portfolio=portfolio).update(body=b"", portfolio=None)
    if scope.is_whole:
        return
    entities, imports = (set(scope.own.of(model).values_list("pk", flat=True)) for model in (Entity, Import))
    for delivery in Delivery.objects.filter(portfolio=portfolio).iterator():
        data = delivery.payload["data"]
        if data.get("entity") in entities or data.get("import") in imports:
            delivery.delete()
        elif any(change["entity"] in entities for change in data.get("changes", ())):
            data["changes"] = [change for change in data["changes"] if change["entity"] not in entities]
            delivery.save(update_fields=["payload"])
