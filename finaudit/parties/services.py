"""Bringing a list in, discarding it, and sampling it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet

from finaudit.accounts.models import User
from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.cases.guard import lock_engagement, lock_engagement_of
from finaudit.cases.models import Engagement
from finaudit.cases.services.changes import checked
from finaudit.errors import Conflict, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.ledger.models import Ledger, Sample
from finaudit.parties.models import Party, PartyList
from finaudit.portfolios.data.entities import find_or_add_entity
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.imports.files import forget_files, forget_unless_needed
from finaudit.portfolios.models import Entity, Import
from finaudit.trail.services import record
from scoring.results.words import counted

KIND = LOCK = "parties"
METHODS = (SamplingMethod.MONETARY_UNIT, SamplingMethod.RANDOM, SamplingMethod.SYSTEMATIC, SamplingMethod.TOP)


def lock_list(user: User, listed: PartyList) -> PartyList:
    """The list as it is now, with its engagement locked and known to be open to the user's changes."""
    engagement = lock_engagement(user=user, engagement_id=listed.engagement_id)
    if found := engagement.party_lists.published().filter(pk=listed.pk).first():
        return found
    raise Conflict(f"{listed} was discarded, or examined again.")


def record_work(user: User, listed: PartyList, action: str, summary: str, **change: Any) -> None:
    place: dict[str, Any] = {"portfolio": listed.engagement.portfolio, "engagement_id": listed.engagement_id}
    record(user=user, action=f"parties.{action}", summary=summary, subject=listed, **place, **change)


def upload_list(
    *,
    user: User,
    engagement: Engagement,
    entity_key: str,
    file: File,
    staff: File | None = None,
    settings: Mapping[str, Any] | None = None,
    confirm: bool = False,
) -> Import:
    """`settings` may have `of` (vendors or customers), `ledger`, `period_end` and `control`."""
    return uploads.upload_file(
        user=user,
        portfolio=engagement.portfolio,
        kind=KIND,
        file=file,
        second_file=staff,
        confirm=confirm,
        about={"entity_key": entity_key, "settings": dict(settings or {})},
        engagement_id=engagement.pk,
    )


def examine_again(*, user: User, listed: PartyList) -> Import:
    """A new import of its files, as for a ledger that came later. It replaces a list that has no work."""
    upload = Import(
        kind=KIND,
        portfolio=listed.engagement.portfolio,
        engagement_id=listed.engagement_id,
        author=user,
        name=listed.name,
        file=listed.file.name,
        size=listed.file.size,
        sha256=listed.sha256,
        second_file=listed.staff_file.name or "",
        second_name=listed.staff_name,
        options=listed.mapping,
        about={"entity_key": listed.entity.key, "settings": listed.settings | {"ledger": None}},
    )
    uploads.start_import(user, upload, None, preview=True)
    return upload


def admit(user: User, upload: Import) -> None:
    lock_engagement_of(user, upload)
    ledger_for(upload)


@transaction.atomic
def entity_of(user: User, upload: Import) -> Entity:
    return find_or_add_entity(user=user, portfolio=upload.portfolio, key=upload.about["entity_key"])


def ledgers_for(upload: Import) -> QuerySet[Ledger]:
    own = Ledger.objects.filter(engagement=upload.engagement_id, entity__key=upload.about["entity_key"])
    return own.exclude(run=None).order_by("-pk")


def ledger_for(upload: Import) -> Ledger | None:
    """The chosen one, or else the entity's latest in the engagement."""
    if not (chosen := upload.about.get("settings", {}).get("ledger")):
        return ledgers_for(upload).first()
    if ledger := ledgers_for(upload).filter(pk=chosen).first():
        return ledger
    raise UserError("Choose one of the company's tested ledgers in this engagement.")


def publish_list(*, user: User, listed: PartyList, upload: Import) -> None:
    """Call inside the transaction that finishes the import."""
    engagement = lock_engagement(user=user, engagement_id=listed.engagement_id)
    for earlier in engagement.party_lists.published().filter(entity=listed.entity, sha256=listed.sha256):
        if not earlier.has_work:
            discard_list(user=user, listed=earlier)
    PartyList.objects.filter(pk=listed.pk).update(published=True)
    upload.state, upload.about = Import.State.APPLIED, upload.about | {"list": listed.pk}
    counts = listed.summary
    upload.summary = f"{counted(counts['parties'], 'party', 'parties')}, {counts['flagged']:,} with a sign"
    after = {"entity": listed.entity.key, "sha256": listed.sha256, "staff": listed.staff_name}
    after |= {"ledger": counts["ledger"], "settings": listed.settings}
    record_work(user, listed, "examined", f"Examined {listed}: {upload.summary}", after=after)


@transaction.atomic
def discard_list(*, user: User, listed: PartyList) -> None:
    listed = lock_list(user, listed)
    if listed.has_work:
        raise Conflict(
            "Marks, samples, evidence or misstatements rest on this list, so it is part of the file."
        )
    portfolio = listed.engagement.portfolio
    upload = portfolio.imports.select_for_update(no_key=True).filter(pk=listed.import_id).first()
    record_work(user, listed, "discarded", f"Discarded {listed}", before={"sha256": listed.sha256})
    remove(listed)
    if upload:
        forget_files(upload)
        upload.state = Import.State.UNDONE
        upload.save()
    for file in (listed.file, listed.staff_file):
        forget_unless_needed(Import(kind=KIND, portfolio=portfolio), file.name)


def remove(listed: PartyList) -> None:
    Party.objects.filter(party_list=listed).only("pk").delete()
    listed.delete()


def to_sample(listed: PartyList) -> QuerySet[Party]:
    """Balances on the wrong side are another population, to be looked at one by one."""
    return listed.parties.filter(balance__gt=0).order_by("row")


@transaction.atomic
def sample_balances(*, user: User, listed: PartyList, name: str, plan: Plan) -> Job:
    """Draw in the background. The job's result names the `sample`."""
    listed, name = lock_list(user, listed), checked(Sample, "name", name)
    if not to_sample(listed).exists():
        raise UserError("The list has no balances, so there is nothing to sample.")
    if plan.method not in METHODS:
        raise UserError("Parties have no bands or peer groups to stratify by.")
    return enqueue(
        "parties.draw",
        user=user,
        portfolio=listed.engagement.portfolio,
        arguments={"list_id": listed.pk, "name": name, "plan": asdict(plan)},
        label=f"Drawing {name}",
        engagement_id=listed.engagement_id,
    )
