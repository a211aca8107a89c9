"""What `finaudit verify` checks here: that evidence and signed work are still what the trail says."""

from collections.abc import Iterator

from finaudit.cases.fingerprints import (
    APPROVED,
    REOPENED,
    SEALED,
    case_fingerprints,
    seal_fingerprints,
    signed_work,
)
from finaudit.cases.models import Addendum, Case, Engagement, Evidence, State
from finaudit.cases.services.evidence import describe
from finaudit.trail.models import Event
from finaudit.trail.services import head


def evidence_faults() -> Iterator[str]:
    """Rows are held to the trail, so changing a file and its SHA-256 together shows too."""
    last = Evidence.objects.order_by("pk").values_list("pk", flat=True).last() or 0
    events = Event.objects.filter(action__in=["case.evidence_added", "engagement.addendum_added"])
    noted = {event.after["evidence"]: event for event in events.iterator() if "evidence" in event.after}
    for evidence in Evidence.objects.select_related("case__engagement").iterator():
        event = noted.pop(evidence.pk, None)
        name = f"Evidence “{evidence.name}” of case {evidence.case.number} in {evidence.case.engagement}"
        if event is None:
            if evidence.pk <= last:  # a later one was attached while this check ran
                yield f"{name} is not in the trail."
        elif not describe(evidence).items() <= event.after.items():
            yield f"{name} no longer has the name, size and SHA-256 that event {event.number} recorded."
    for event in noted.values():
        yield f"Evidence “{event.after['name']}”, attached in event {event.number}, was deleted."


def signature_faults(only: Engagement | None = None) -> Iterator[str]:
    """Approved cases and sealed engagements, against the events that recorded them."""
    engagements = Engagement.objects.filter(pk=only.pk) if only else Engagement.objects.all()
    events = Event.objects.filter(engagement_id=only.pk) if only else Event.objects.all()
    cases, sealed = (
        Case.objects.filter(engagement__in=engagements),
        engagements.exclude(sealed_at=None).in_bulk(),
    )
    last, signed = head().number, signed_work(events).values()
    approvals = {each.id: each for each in signed if each.event.action == APPROVED}
    found = case_fingerprints(cases.filter(state=State.CLOSED))
    decided_since = events.filter(action__in=[APPROVED, REOPENED], number__gt=last)
    for pk in sorted(approvals.keys() | found.keys()):
        approval = approvals.get(pk)
        if (approval and found.get(pk) == approval.fingerprints) or decided_since.filter(
            subject_id=pk
        ).exists():
            continue
        if approval:
            yield f"{approval}. The case was altered after that."
        else:
            case = cases.get(pk=pk)
            yield f"{case} ({case.engagement}) is closed, but the trail holds no approval of it."

    for seal in (each for each in signed if each.event.action == SEALED):
        sealed.pop(seal.id, None)
        engagement = Engagement.objects.filter(pk=seal.id).first()
        if not engagement or seal_fingerprints(engagement) != seal.fingerprints or _has_strangers(engagement):
            yield f"{seal}. The engagement was altered after its seal."
    for engagement in sealed.values():
        yield f"{engagement} is sealed, but the trail holds no seal of it."


def _has_strangers(engagement: Engagement) -> bool:
    """After the seal, only a manager whom the trail vouches for may join its team."""
    team = set(engagement.team.exclude(pk__in=engagement.seal.team.all()).values_list("pk", flat=True))
    appointed = Event.objects.about(engagement).filter(action="engagement.manager_appointed")
    return bool(team - {event.after["id"] for event in appointed})


def addendum_faults() -> Iterator[str]:
    unseen = set(Addendum.objects.values_list("pk", flat=True))
    for event in Event.objects.filter(action="engagement.addendum_added"):
        after = event.after
        unseen.discard(after["addendum"])
        kept = {"reason": after["reason"], "text": after["text"], "case__number": after["case"]}
        kept |= {"author": event.user_id, "author_name": event.user_name, "engagement": event.engagement_id}
        if not Addendum.objects.filter(pk=after["addendum"], **kept).exists():
            yield f"The addendum that event {event.number} recorded was altered or deleted."
    for addendum in Addendum.objects.filter(pk__in=unseen):
        yield f"The addendum “{addendum}” to {addendum.engagement} is not in the trail."
