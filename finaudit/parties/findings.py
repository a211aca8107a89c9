"""What auditors make of parties: marks, evidence in a case, and misstatements."""

from collections.abc import Collection, Mapping
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.models import Case, Evidence, Misstatement
from finaudit.cases.services.changes import checked, next_version
from finaudit.cases.services.evidence import attach_evidence
from finaudit.cases.services.misstatements import Line, record_finding
from finaudit.errors import UserError
from finaudit.ledger.models import Verdict
from finaudit.parties.exports import parties_sheet
from finaudit.parties.models import Attachment, Party, PartyList
from finaudit.parties.services import lock_list, record_work
from finaudit.spreadsheets import csv_chunks

MOST_AT_ONCE = 500


@transaction.atomic
def mark_parties(
    *, user: User, listed: PartyList, seen: Mapping[int, int], verdict: Verdict, note: str
) -> None:
    """`seen` gives each party's rank with the version of its mark that the user saw: 0 for none."""
    listed = lock_list(user, listed)
    parties, note = _chosen(listed, seen), checked(Party, "note", note, required=True)
    before = {f"rank {each.rank}": f"{each.verdict}: {each.note}" for each in parties if each.verdict}
    for party in parties:
        party.version = next_version(party.version, seen[party.rank], f"the mark of {party}")
        party.verdict, party.note, party.marked_by, party.marked_at = verdict, note, user, timezone.now()
    Party.objects.bulk_update(parties, ["version", "verdict", "note", "marked_by", "marked_at"])
    summary = f"Marked {_named(parties)} of {listed} as {verdict}"
    after = {"ranks": sorted(seen), "verdict": verdict, "note": note}
    record_work(user, listed, "marked", summary, before=before, after=after)


@transaction.atomic
def attach_parties(*, user: User, listed: PartyList, ranks: Collection[int], case: Case) -> Evidence:
    """The case gets the parties as they stand now, with their reasons and marks, as an evidence file."""
    listed = lock_list(user, listed)
    parties = _chosen(listed, ranks)
    if (case.engagement_id, case.entity_id) != (listed.engagement_id, listed.entity_id):
        raise UserError(f"Parties can only be attached to a case on {listed.entity} in {listed.engagement}.")
    evidence = attach_evidence(
        user=user,
        case=case,
        name=f"parties-{listed.pk}-rank-{min(ranks)}.csv",
        content=b"".join(csv_chunks(parties_sheet(listed, listed.parties.filter(rank__in=ranks)))),
        description=f"From the list {listed.name[:100]}: {_named(parties)}",
    )
    Attachment.objects.bulk_create(Attachment(party=party, evidence=evidence) for party in parties)
    return evidence


@transaction.atomic
def make_misstatement(
    *,
    user: User,
    listed: PartyList,
    rank: int | None,
    description: str,
    amount: Decimal,
    debit: str = "",
    credit: str = "",
    kind: str = Misstatement.Kind.FACTUAL,
    case: Case | None = None,
) -> Misstatement:
    """Of one party or, with no rank, of the list's difference from its control account.

    `debit` and `credit` are the accounts of the correction, where the engagement has the entity's accounts.
    """
    listed = lock_list(user, listed)
    if rank is None and not (listed.ageing and listed.ageing["control"]["short"]):
        raise UserError("The list shows no difference from a control account.")
    if amount <= 0:
        raise UserError("Give the amount without a sign.")
    return record_finding(
        user=user,
        engagement=listed.engagement,
        entity=listed.entity,
        source=listed.source if rank is None else _chosen(listed, [rank])[0].source,
        description=description,
        lines=[Line(debit, amount), Line(credit, -amount)],
        kind=kind,
        case=case,
    )


def _chosen(listed: PartyList, ranks: Collection[int]) -> list[Party]:
    if not 1 <= len(ranks) <= MOST_AT_ONCE:
        raise UserError(f"Select from 1 to {MOST_AT_ONCE} parties.")
    parties = list(listed.parties.filter(rank__in=[rank for rank in ranks if 0 < rank < 2**31]))
    if unknown := set(ranks) - {party.rank for party in parties}:
        raise UserError(f"No party of {listed} has rank {min(unknown)}.")
    return parties


def _named(parties: list[Party]) -> str:
    return str(parties[0])[:100] if len(parties) == 1 else f"{len(parties)} parties"
