"""Hashes of what was signed. The trail keeps them, so a later edit of the database itself shows.

An approval and a seal each record several fingerprints, one for each entry of `OF_A_CASE` or `OF_A_SEAL`.
A released entry never changes. To cover a new column or table, add an entry: the upgrade records it for
the work that was signed before (`services.signing.extend_fingerprints`), after all data migrations.
The people and entities that the covered columns refer to have their names frozen by the same signing.
"""

import datetime
import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Model, Q, QuerySet

from finaudit.cases.models import (
    Activity,
    Basis,
    Case,
    Dismissal,
    Engagement,
    Evidence,
    Misstatement,
    MisstatementLine,
    Procedure,
    ReviewNote,
    Risk,
    Seal,
    Tag,
)
from finaudit.trail.models import Event

FIRST = "fingerprint"  # every other name begins with it
APPROVED, REOPENED, SEALED = "case.approved", "case.reopened", "engagement.sealed"
EXTENDED = "engagement.fingerprints_extended"
Fingerprints = dict[str, str]


@dataclass(frozen=True)
class SignedRows:
    """Some columns of a table. `owner` is the way from a row to its case or its engagement."""

    model: Any
    owner: str
    columns: str
    only: Q | None = None

    def of(self, owners: QuerySet[Any]) -> QuerySet[Any]:
        return self.model.objects.filter(self.only or Q(), **{f"{self.owner}__in": owners.values("pk")})


OF_A_CASE: dict[str, list[SignedRows]] = {
    FIRST: [
        SignedRows(
            Case,
            "pk",
            "engagement entity number entity_name state opened_by opened_at score band rank period_end "
            "assignee reviewer priority due_date conclusion rationale amount account assertion corrected "
            "management_response submitted_by submitted_at approved_by approved_at self_review outcome",
        ),
        SignedRows(Basis, "case", "risk peers"),
        SignedRows(Tag, "case", "name"),
        SignedRows(Case.preparers.through, "case", "user"),
        SignedRows(Procedure, "case", "text assertion suggested_by status result performed_by performed_at"),
        SignedRows(
            Evidence,
            "case",
            "name description size sha256 added_by added_at withdrawn_because",
            Q(addendum=None),
        ),
        SignedRows(ReviewNote, "case", "text raised_by raised_at response cleared_by cleared_at"),
        SignedRows(Activity, "case", "kind user text created_at"),
    ],
    "fingerprint_of_names": [
        SignedRows(Case, "pk", "names entity__key"),
        SignedRows(Activity, "case", "user_name"),
    ],
    "fingerprint_of_areas": [
        SignedRows(Case, "pk", "area"),
        SignedRows(Basis, "case", "area"),
        SignedRows(Risk, "case", "assertion level reason"),
        SignedRows(Evidence, "case", "id procedure procedure__text", Q(procedure__isnull=False)),
    ],
    "fingerprint_of_misstatements": [
        SignedRows(
            Misstatement,
            "case",
            "id description kind assertion amount overstates corrected source recorded_by recorded_at",
        ),
        SignedRows(MisstatementLine, "misstatement__case", "misstatement account_id account area amount"),
    ],
}
# Higher apps add theirs in `AppConfig.ready`. The first fingerprint of a seal is `_first_of_seal`.
OF_A_SEAL: dict[str, list[SignedRows]] = {
    "fingerprint_of_names": [
        SignedRows(Engagement, "pk", "sealed_by portfolio__generated"),
        SignedRows(Seal, "engagement", "portfolio_name time_zone names entity_names"),
        SignedRows(Seal.team.through, "seal", "user"),
    ],
    "fingerprint_of_dismissals": [
        SignedRows(Dismissal, "seals", "entity reason score band dismissed_by dismissed_at")
    ],
    "fingerprint_of_corrections": [SignedRows(Misstatement, "case__engagement", "id booked")],
}
ENGAGEMENT = "portfolio_id name materiality report_date standard team_only sealed_at sealed_by_id"


def case_fingerprints(cases: QuerySet[Case]) -> dict[int, Fingerprints]:
    """By each case's id, in a fixed number of queries."""
    return _digests(OF_A_CASE, cases)


def seal_fingerprints(engagement: Engagement) -> Fingerprints:
    later = _digests(OF_A_SEAL, Engagement.objects.filter(pk=engagement.pk))[engagement.pk]
    return {FIRST: _first_of_seal(engagement), **later}


def _first_of_seal(engagement: Engagement) -> str:
    own = [getattr(engagement, name) for name in ENGAGEMENT.split()]
    team = sorted(Seal.team.through.objects.filter(seal=engagement.pk).values_list("user", flat=True))
    found = _digests({FIRST: OF_A_CASE[FIRST]}, engagement.cases.all())
    cases = sorted((pk, fingerprints[FIRST]) for pk, fingerprints in found.items())
    return hashlib.sha256(_canonical([own, team, cases])).hexdigest()


def referred_to(model: type[Model], parts: Mapping[str, list[SignedRows]], owner: Model) -> QuerySet[Any]:
    """The users or entities that the covered columns of one case or engagement refer to."""
    ids, owners = set[int | None](), type(owner)._default_manager.filter(pk=owner.pk)
    for rows in (rows for part in parts.values() for rows in part):
        keys = [field.name for field in rows.model._meta.fields if field.related_model is model]
        if covered := [name for name in keys if name in rows.columns.split()]:
            ids.update(*rows.of(owners).order_by().values_list(*covered).distinct())
    return model._default_manager.filter(pk__in=ids - {None})


@dataclass(frozen=True)
class Signed:
    """An approval or a seal that stands, with all the fingerprints that the trail has of it."""

    event: Event
    fingerprints: Fingerprints

    def __str__(self) -> str:
        return f"{self.event.summary}, in event {self.event.number}"

    @property
    def id(self) -> int:
        return int(self.event.subject_id)


def signed_work(events: QuerySet[Event]) -> dict[str, Signed]:
    """By `label`, from those of the events that sign, reopen or extend."""
    found: dict[str, Signed] = {}
    for event in (
        events.filter(action__in=[APPROVED, REOPENED, SEALED, EXTENDED]).order_by("number").iterator()
    ):
        if event.action == EXTENDED:
            for name, added in event.after.items():
                if signed := found.get(name):
                    found[name] = Signed(signed.event, added | signed.fingerprints)
        elif event.action == REOPENED:
            found.pop(label(event), None)
        else:
            recorded = {name: value for name, value in event.after.items() if name.startswith(FIRST)}
            found[label(event)] = Signed(event, recorded)
    return found


def label(event: Event) -> str:
    return f"{event.subject_type} {event.subject_id}"


def _digests(parts: Mapping[str, Iterable[SignedRows]], owners: QuerySet[Any]) -> dict[int, Fingerprints]:
    digests = {pk: {name: hashlib.sha256() for name in parts} for pk in owners.values_list("pk", flat=True)}
    for name, part in parts.items():
        for rows in part:
            found = rows.of(owners).values_list(rows.owner, *rows.columns.split()).order_by("pk")
            for pk, *values in found.iterator(500):
                if pk in digests:  # or it joined the owners meanwhile
                    digests[pk][name].update(_canonical(values))
    return {pk: {name: digest.hexdigest() for name, digest in own.items()} for pk, own in digests.items()}


def _canonical(values: list[Any]) -> bytes:
    """The same bytes on either database: PostgreSQL reorders JSON keys and respells its numbers."""

    def number(digits: str) -> float:
        return float(digits) + 0.0

    same = json.loads(json.dumps(values, default=_text), parse_int=number, parse_float=number)
    return json.dumps(same, sort_keys=True).encode()


def _text(value: datetime.date | Decimal) -> str:
    if isinstance(value, datetime.datetime):
        return value.astimezone(datetime.UTC).isoformat(timespec="seconds")
    return f"{value:.2f}" if isinstance(value, Decimal) else value.isoformat()
