"""What `finaudit verify` checks here: that evidence and signed work are still what the trail says."""

from collections.abc import Iterator

from finaudit.cases.fingerprints import case_fingerprints, engagement_fingerprint
from finaudit.cases.models import Addendum, Case, Engagement, Evidence, State
from finaudit.cases.services.evidence import describe
from finaudit.trail.models import Event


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


def signature_faults() -> Iterator[str]:
    """Approved cases, sealed engagements and addenda, against the events that recorded them."""
    decisions = Event.objects.filter(action__in=["case.approved", "case.reopened"])
    latest = {int(event.subject_id): event for event in decisions.iterator()}
    approvals = {pk: event for pk, event in latest.items() if event.action == "case.approved"}
    closed = Case.objects.filter(state=State.CLOSED)
    found = case_fingerprints(closed)
    for pk in sorted(approvals.keys() | found.keys()):
        approval = approvals.get(pk)
        if approval and found.get(pk) == approval.after["fingerprint"]:
            continue
        if decisions.about(Case(pk=pk)).last() != latest.get(pk):
            continue  # approved or reopened while this check ran
        if approval:
            yield f"{approval.summary}, in event {approval.number}. The case was altered after that."
        else:
            case = closed.get(pk=pk)
            yield f"{case} ({case.engagement}) is closed, but the trail holds no approval of it."

    for seal in Event.objects.filter(action="engagement.sealed"):
        engagement = Engagement.objects.filter(pk=seal.engagement_id or 0).first()
        if engagement is None or engagement_fingerprint(engagement) != seal.after["fingerprint"]:
            yield f"{seal.summary}, in event {seal.number}. The engagement was altered after its seal."

    for event in Event.objects.filter(action="engagement.addendum_added"):
        kept = {name: event.after[name] for name in ("reason", "text")}
        if not Addendum.objects.filter(pk=event.after["addendum"], author=event.user, **kept).exists():
            yield f"The addendum that event {event.number} recorded was altered or deleted."
