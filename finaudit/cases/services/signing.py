"""Freezing what an approval or a seal covers, and returning its fingerprints for the trail."""

from collections import defaultdict
from typing import Any

from django.conf import settings
from django.db import transaction

from finaudit.accounts.models import User
from finaudit.cases import fingerprints
from finaudit.cases.fingerprints import OF_A_CASE, OF_A_SEAL, Fingerprints, Signed, referred_to
from finaudit.cases.models import Case, Dismissal, Engagement, Seal
from finaudit.portfolios.models import Entity
from finaudit.trail.models import Event
from finaudit.trail.services import record


def freeze_case(case: Case) -> Fingerprints:
    """Its submitter keeps the name under which they submitted it."""
    people = referred_to(User, OF_A_CASE, case)
    case.names = {str(person.pk): person.signature for person in people} | case.names
    case.save(update_fields=["names"])
    return fingerprints.case_fingerprints(Case.objects.filter(pk=case.pk))[case.pk]


def freeze_engagement(engagement: Engagement) -> Fingerprints:
    seal = Seal.objects.create(
        engagement=engagement, portfolio_name=engagement.portfolio.name, time_zone=settings.TIME_ZONE
    )
    seal.team.set(engagement.team.all())
    seal.dismissals.set(Dismissal.objects.instead_of_a_case_in(engagement))
    seal.names = {str(person.pk): person.signature for person in referred_to(User, OF_A_SEAL, engagement)}
    seal.entity_names = {str(entity.pk): str(entity) for entity in referred_to(Entity, OF_A_SEAL, engagement)}
    seal.save()
    return fingerprints.seal_fingerprints(engagement)


def extend_fingerprints() -> None:
    """After an upgrade, record the fingerprints that signed work lacks. Those that it has stay in force."""
    lacking: dict[int, list[Signed]] = defaultdict(list)
    for signed in fingerprints.signed_work(Event.objects.all()).values():
        parts = OF_A_SEAL if signed.event.action == fingerprints.SEALED else OF_A_CASE
        if parts.keys() - signed.fingerprints.keys():
            lacking[signed.event.engagement_id or 0].append(signed)
    for engagement in Engagement.objects.filter(pk__in=list(lacking)).order_by("pk"):
        _extend(engagement, lacking[engagement.pk])


@transaction.atomic
def _extend(engagement: Engagement, lacking: list[Signed]) -> None:
    cases, added = fingerprints.case_fingerprints(engagement.cases.all()), dict[str, Any]()
    for signed in lacking:
        sealed = signed.event.action == fingerprints.SEALED
        now = fingerprints.seal_fingerprints(engagement) if sealed else cases.get(signed.id, {})
        if new := {name: digest for name, digest in now.items() if name not in signed.fingerprints}:
            added[fingerprints.label(signed.event)] = new
    if added:
        record(
            user=None,
            action=fingerprints.EXTENDED,
            summary=f"The upgrade extended the fingerprints of the signed work in {engagement}",
            portfolio=engagement.portfolio,
            subject=engagement,
            engagement_id=engagement.pk,
            after=added,
        )
