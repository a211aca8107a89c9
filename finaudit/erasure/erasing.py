"""The job that erases: one transaction for the rows and the trail, and then the files."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef, Q, Subquery
from django.urls import reverse

from clustering.settings import Settings
from finaudit.accounts.models import User
from finaudit.cases import fingerprints
from finaudit.cases.models import Engagement
from finaudit.cases.verification import signature_faults
from finaudit.erasure import services
from finaudit.erasure.plans import ErasurePlan
from finaudit.erasure.relations import Branches, Rows, files_of
from finaudit.erasure.scopes import Scope, Target
from finaudit.erasure.signals import erasing
from finaudit.erasure.sweeping import named_keys
from finaudit.errors import Conflict
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.models import Job, JobQuerySet, JobState
from finaudit.jobs.services import call_off, enqueue
from finaudit.peers.models import Segmentation
from finaudit.peers.services import SEGMENT
from finaudit.people.services import undo_message_import
from finaudit.people.stored_messages import forget_addresses
from finaudit.portfolios.data.versions import writing
from finaudit.portfolios.imports.kinds import kind_of
from finaudit.portfolios.imports.undoing import undo_import
from finaudit.portfolios.models import Entity, Import, Observation, Portfolio
from finaudit.remnants import empty_journal, rewrite_search_indexes
from finaudit.risk import services as risk
from finaudit.risk.models import Ranking
from finaudit.trail.erasing import Wording, reword
from finaudit.trail.models import Event
from finaudit.trail.services import record
from scoring.results.words import counted

PATIENCE_SECONDS = 600
_BUSY = "Other work on this portfolio is running, so nothing was erased. Try again when it has ended."


class _Overtaken(Exception):
    """Another job has started, as one may at any moment under a feed."""


def erase(attempt: Attempt, kind: str, target_id: int, reason: str) -> None:
    others = Job.objects.filter(portfolio=attempt.job.portfolio_id).exclude(pk=attempt.job.pk)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        if not others.filter(state=JobState.RUNNING).exists():
            with suppress(_Overtaken):
                return _erase_alone(attempt, others, kind, target_id, reason)
        if time.monotonic() >= deadline:
            raise Conflict(_BUSY)
        attempt.progress(0, "Waiting for other work on this portfolio to end")
        time.sleep(0.2)


def _erase_alone(attempt: Attempt, others: JobQuerySet, kind: str, target_id: int, reason: str) -> None:
    job = attempt.job
    assert job.user and job.portfolio_id
    attempt.progress(0.1, "Erasing")
    page = reverse("home") if kind == "portfolio" else reverse("trail:events", args=[job.portfolio_id])
    with attempt.publish(url=page):
        Portfolio.objects.lock(job.portfolio_id)
        # A job that goes on could write the data again, and a locked one cannot start.
        if JobState.RUNNING in others.active().select_for_update(no_key=True).values_list("state", flat=True):
            raise _Overtaken
        if not (target := apps.get_model("portfolios", kind)._base_manager.filter(pk=target_id).first()):
            raise Conflict(f"That {kind} is gone already.")
        if kind == "portfolio":
            Job.objects.filter(pk=job.pk).update(portfolio=None)
        job.result, files = _erase(job.user, target, reason, others)
    # Only now, so that no row is ever left without its file. What a crash leaves is swept.
    for key in files:
        default_storage.delete(key)
    empty_journal()


def _erase(user: User, target: Target, reason: str, jobs: Rows) -> tuple[dict[str, int], set[str]]:
    """How much went, and the keys of the files to delete."""
    # Those that merely follow the data hold nothing of it, and go on.
    going_on = Q(state=JobState.QUEUED) & (Q(arguments={}) | Q(kind=services.ERASE))
    for pk in jobs.filter(state=JobState.QUEUED).exclude(going_on).values_list("pk", flat=True):
        call_off(pk)
    if isinstance(target, Import) and kind_of(target).can_undo(target):
        services.permitted_plan(user=user, target=target)
        undo = undo_message_import if target.figures_mapping is None else undo_import
        undo(user=user, upload=target)
        target.refresh_from_db()
    plan = services.permitted_plan(user=user, target=target)
    scope, edits, engagements = plan.scope, plan.row_edits, list(plan.engagements)
    wordings = {event.number: (event, wording) for event, wording in plan.event_edits}
    if any(any(signature_faults(engagement)) for engagement in engagements):
        raise Conflict("Signed work was altered, and an erasure would hide that. Run finaudit verify.")

    ended = Branches([jobs.exclude(going_on)])
    counts = {"entities": scope.own.of(Entity).count(), "observations": scope.own.of(Observation).count()}
    files = scope.own.files() | scope.results.files() | ended.files() | files_of(scope.shared)
    files |= files_of(scope.revised)
    for imports in (scope.own.of(Import), scope.shared):
        files.update(imports.exclude(scratch="").values_list("scratch", flat=True))
    with _following(user, scope):
        if not scope.is_whole:
            files.update(forget_addresses(scope.portfolio, scope.addresses))
            _join_history(scope.own.of(Observation))
        for edit in edits:
            edit.model._base_manager.filter(pk=edit.pk).update(**edit.values)
        _strip(scope.shared)
        scope.revised.update(is_current=False, scores_file="", watched=None)
        erasing.send(ErasurePlan, scope=scope)
        counts["rows"] = ended.delete() + scope.results.delete() + scope.own.delete()
    rewrite_search_indexes()
    files -= named_keys()  # Another row may name the same file.
    counts["files"] = len(files)

    for engagement in Engagement.objects.filter(pk__in=[each.pk for each in engagements]):
        _renew_fingerprints(engagement, wordings)
    kind = services.kind_of(target)
    amount = f"{counted(counts['rows'], 'row')} and {counted(counts['files'], 'file')}"
    erasure = record(
        user=user,
        action=f"{kind}.erased",
        summary=f"Erased {kind} {target.pk}: {amount}",
        portfolio=None if scope.is_whole else scope.portfolio,
        engagement_id=getattr(target, "engagement_id", None),
        after={"reason": reason, **counts, "events": len(wordings)},
    )
    for event, wording in wordings.values():
        reword(event, wording, erasure=erasure)
    return counts, files


@contextmanager
def _following(user: User, scope: Scope) -> Iterator[None]:
    """Publish what the block leaves as a new version, and compute its results with the same settings."""
    portfolio, own = scope.portfolio, scope.own
    if scope.is_whole or not (scope.results.models or {Entity, Observation} & set(own.models)):
        yield
        return
    with writing(portfolio, owner="erasure") as draft:
        ranked, settings = Ranking.objects.current_of(portfolio), risk.active_settings(portfolio)
        grouped, schema = Segmentation.objects.active_in(portfolio), portfolio.schema
        chosen = None
        if grouped and grouped.settings != Settings():
            chosen = asdict(grouped.settings) | {"projection": grouped.projection}
        rows = portfolio.observations.published(portfolio.version).filter(pk__in=own.of(Observation))
        entities = portfolio.entities.published(portfolio.version).filter(pk__in=own.of(Entity))
        draft.entities_gained, draft.observations_gained = -entities.count(), -rows.count()
        draft.outcomes_gained = -rows.exclude(outcome=None).count()
        excluded = set(schema.excluded) - set(own.of(Entity).values_list("pk", flat=True))
        yield
        if portfolio.observation_count + draft.observations_gained:
            if ranked and not Ranking.objects.current_of(portfolio):
                arguments = {"settings": asdict(settings), "activate": True}
                enqueue(risk.TRIAL, user=user, portfolio=portfolio, arguments=arguments)
            if chosen and Segmentation in scope.results.models:
                enqueue(SEGMENT, user=user, portfolio=portfolio, arguments={"chosen": chosen})
        schema = replace(schema, excluded=tuple(sorted(excluded)))
        draft.publish(user=user, schema=schema, summary="Erased some of the data")


def _strip(imports: Rows) -> None:
    """They keep how their files were read, which later imports follow, and no cell of them."""
    for upload in imports.only("options", "figures_mapping"):
        for mapping in filter(None, (upload.options, upload.figures_mapping)):
            mapping.pop("questions", None)
            for column in mapping.get("columns", ()):
                column.update(samples=[], reason="")
        upload.save(update_fields=["options", "figures_mapping"])
    imports.update(file="", second_file="", scratch="", preview={}, report={}, questions=[])


def _join_history(going: Rows) -> None:
    """An earlier value whose successor goes is followed by the next one that stays."""
    period = Q(period_end=OuterRef("period_end")) | Q(period_end=None)
    same = Observation.objects.filter(period, entity=OuterRef("entity")).order_by("added_in")
    later = same.filter(added_in__gt=OuterRef("added_in")).exclude(pk__in=going)
    successor = same.filter(added_in=OuterRef("replaced_in"), pk__in=going)
    earlier = Observation.objects.filter(Exists(successor), Exists(later), entity__in=going.values("entity"))
    earlier.exclude(pk__in=going).update(replaced_in=Subquery(later.values("added_in")[:1]))


def _renew_fingerprints(engagement: Engagement, wordings: dict[int, tuple[Event, Wording]]) -> None:
    """The event that signed work gets the fingerprints of what the erasure has left of it."""
    of_cases = fingerprints.case_fingerprints(engagement.cases.all())
    for signed in fingerprints.signed_work(Event.objects.filter(engagement_id=engagement.pk)).values():
        sealed = signed.event.action == fingerprints.SEALED
        now = fingerprints.seal_fingerprints(engagement) if sealed else of_cases.get(signed.id)
        if now and now != signed.fingerprints:
            event, wording = wordings.get(signed.event.number, (signed.event, Wording.of(signed.event)))
            wordings[event.number] = (event, replace(wording, after=wording.after | now))
