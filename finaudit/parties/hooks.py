"""How lists of parties join the seal, the evaluation of misstatements and mergers of entities."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q

from finaudit.cases.fingerprints import SignedRows
from finaudit.cases.misstatements import LooseEnd, recorded_sources
from finaudit.cases.models import Engagement, State
from finaudit.ledger.models import Verdict
from finaudit.parties.models import Attachment, ListSample, Party, PartyList
from finaudit.portfolios.models import Entity

OF_A_SEAL = {
    "fingerprint_of_parties": [
        SignedRows(
            PartyList,
            "engagement",
            "id entity entity__key author created_at name sha256 staff_name settings summary ageing",
            Q(published=True),
        ),
        SignedRows(
            Party,
            "party_list__engagement",
            "party_list rank key name amount balance settled reasons verdict note marked_by marked_at",
            Q(party_list__published=True),
        ),
        SignedRows(ListSample, "sample__engagement", "sample party_list"),
    ]
}


def loose_ends(engagement: Engagement) -> Iterator[LooseEnd]:
    concluded = Attachment.objects.filter(evidence__withdrawn_because="", evidence__case__state=State.CLOSED)
    exceptions = Party.objects.filter(party_list__engagement=engagement, verdict=Verdict.EXCEPTION)
    left = exceptions.exclude(pk__in=concluded.values("party")).order_by("party_list", "rank")
    recorded = recorded_sources(engagement) if left else {}
    for party in left:
        if party.source not in recorded:
            yield LooseEnd(f"{party} is marked as an exception: {party.note[:140]}", party.get_absolute_url())


def follow_merger(entity: Entity, into: Entity, **_: Any) -> None:
    """A seal covers whose list it is."""
    entity.party_lists.filter(engagement__sealed_at=None).update(entity=into)
