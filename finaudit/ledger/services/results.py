"""What becomes of a drawn sample: its items' results, its paper in a case, and its withdrawal."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.guard import lock_engagement
from finaudit.cases.models import Case, Evidence
from finaudit.cases.services.changes import checked, next_version
from finaudit.cases.services.evidence import attach_evidence
from finaudit.errors import Conflict, UserError
from finaudit.ledger.models import Sample, SampleItem
from finaudit.ledger.paper import working_paper
from finaudit.ledger.services.recording import record_work
from finaudit.trail.models import Event


@dataclass(frozen=True)
class Showed:
    """What an item showed: `misstated` is None while it is not examined, which takes a result back.

    Give `audited` for a misstated item with an amount. `version` is the one seen.
    """

    misstated: bool | None
    version: int
    audited: Decimal | None = None
    note: str = ""


@dataclass(frozen=True)
class Paper:
    """A sample's working paper that a case relies on. It is `outdated` if results were saved after it."""

    evidence: Evidence
    outdated: bool


def _lock(user: User, sample: Sample) -> Sample:
    sample = lock_engagement(user=user, engagement_id=sample.engagement_id).samples.get(pk=sample.pk)
    if sample.withdrawn_at:
        raise Conflict(f"The sample {sample} was withdrawn.")
    return sample


@transaction.atomic
def record_items(*, user: User, sample: Sample, showed: Mapping[int, Showed]) -> list[SampleItem]:
    """By item number; all of them or none. Returns the items that changed."""
    sample = _lock(user, sample)
    items = {item.number: item for item in sample.items.all()}
    changed, before, after = [], {}, {}
    for number, result in showed.items():
        if not (item := items.get(number)):
            raise UserError(f"The sample has no item {number}.")
        audited, note = _audited(item, result), checked(SampleItem, "note", result.note)
        if (audited, note) == (item.audited, item.note):
            continue
        item.version = next_version(item.version, result.version, f"item {number}")
        before[f"item {number}"] = {"audited": item.audited_value, "note": item.note}
        item.audited, item.note = audited, note
        item.examiner, item.examined_at = (None, None) if audited is None else (user, timezone.now())
        item.save()
        after[f"item {number}"] = {"audited": item.audited_value, "note": item.note}
        changed.append(item)
    if changed:
        summary = f"Recorded {len(changed)} of the items of {sample}"
        record_work(user, sample, "sample.recorded", summary, before, after)
    return changed


def _audited(item: SampleItem, result: Showed) -> int | None:
    if result.misstated is None:
        if result.audited is not None:
            raise UserError(f"Item {item.number} is not examined, so it has no audited value.")
        return None
    if not item.sample.has_amounts:
        return int(not result.misstated)
    audited = item.book if result.audited is None else result.audited.scaleb(item.sample.decimals or 0)
    if not 0 <= audited < 10**17 or audited % 1:
        raise UserError(
            f"Item {item.number}: give the audited value without a sign, and no finer than the books."
        )
    if result.misstated and audited == item.book:
        raise UserError(
            f"Item {item.number} is misstated, so give its audited value: 0 if nothing supports it."
        )
    if not result.misstated and audited != item.book:
        raise UserError(
            f"Item {item.number} is said to be correct, but its audited value is not its book value."
        )
    return int(audited)


def attach_sample(*, user: User, sample: Sample, case: Case) -> Evidence:
    if case.engagement_id != sample.engagement_id:
        raise UserError(f"A sample can only be attached to a case in {sample.engagement}.")
    seen = _last_change(sample)
    paper = working_paper(sample)  # before the lock, since it takes a moment
    with transaction.atomic():
        if _last_change(_lock(user, sample)) != seen:
            raise Conflict(
                "Someone saved results while the paper was written. Read them, and attach it again."
            )
        return attach_evidence(user=user, case=case, content=paper, **_as_evidence(sample))


def papers_in_cases(sample: Sample) -> list[Paper]:
    """Without those that were withdrawn."""
    standing = Evidence.objects.filter(case__engagement=sample.engagement_id, withdrawn_because="")
    papers, last_change = [], _last_change(sample)
    for evidence in standing.filter(**_as_evidence(sample)).select_related("case"):
        earlier = Event.objects.about(evidence.case).filter(
            action="case.evidence_added", number__lt=last_change
        )
        papers.append(Paper(evidence, any(event.after["evidence"] == evidence.pk for event in earlier)))
    return papers


def _as_evidence(sample: Sample) -> dict[str, Any]:
    return {"name": f"sample-{sample.pk}.pdf", "description": f"Working paper of the sample {sample}"}


def _last_change(sample: Sample) -> int:
    events = Event.objects.about(sample).filter(action="sample.recorded")
    return events.aggregate(last=Max("number", default=0))["last"]


@transaction.atomic
def withdraw_sample(*, user: User, sample: Sample, reason: str) -> Sample:
    """It stays on record, or someone could draw again and again until a sample came out clean."""
    sample = _lock(user, sample)
    if papers := papers_in_cases(sample):
        raise Conflict(
            f"Case {papers[0].evidence.case.number} relies on this sample's working paper. "
            "Withdraw that evidence first."
        )
    sample.withdrawn_because = checked(Sample, "withdrawn_because", reason, required=True)
    sample.withdrawn_by, sample.withdrawn_at = user, timezone.now()
    sample.save(update_fields=["withdrawn_because", "withdrawn_by", "withdrawn_at"])
    after = {"reason": sample.withdrawn_because}
    record_work(user, sample, "sample.withdrawn", f"Withdrew the sample {sample}", after=after)
    return sample
