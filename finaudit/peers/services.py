"""Every change to a portfolio's peer groups."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import F

from clustering.settings import FEWEST_ROWS, ClusterMethod, MapProjection, Settings
from finaudit.errors import Conflict, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.peers.models import PeerGroup, Profile, Segmentation
from finaudit.portfolios.access import require_role
from finaudit.portfolios.models import Portfolio, Role
from finaudit.trail.services import record
from scoring.results.words import counted

if TYPE_CHECKING:
    from finaudit.peers.building import Built

SEGMENT = "peers.segment"
RECOUNT = "peers.recount"
NAME_LENGTH = 200
NOTES_LENGTH = 10_000


def available_projections() -> list[MapProjection]:
    return [each for each in MapProjection if each != MapProjection.UMAP or find_spec("umap")]


@transaction.atomic
def request_segmentation(
    *,
    user: Any,
    portfolio: Portfolio,
    method: str = ClusterMethod.KMEANS,
    k: int | None = None,
    columns: Sequence[str] = (),
    projection: str = MapProjection.PCA,
) -> Job:
    """Segment with these settings, which later refreshes keep. If it fails, the active segmentation stays."""
    require_role(user, portfolio, Role.AUDITOR)
    if method not in list(ClusterMethod):
        raise UserError(f"The method must be one of {', '.join(ClusterMethod)}.")
    if projection not in available_projections():
        raise UserError(f"The map must be one of {', '.join(available_projections())}.")
    Settings(ClusterMethod(method), k).check(portfolio.observation_count)
    chosen = {"method": str(method), "k": k, "columns": list(columns), "projection": str(projection)}
    job = enqueue(SEGMENT, user=user, portfolio=portfolio, arguments={"chosen": chosen})
    record(
        user=user,
        action="segmentation.requested",
        summary="Asked for the peer groups to be formed again",
        portfolio=portfolio,
        subject=job,
        after=chosen,
    )
    return job


def publish_segmentation(*, user: Any, built: "Built") -> None:
    """Make a stored segmentation the active one. Its job calls this in its final transaction."""
    segmentation = built.segmentation
    portfolio = segmentation.portfolio
    if Portfolio.objects.lock(portfolio.pk).observation_count < FEWEST_ROWS:
        raise Conflict("Too few observations are left for peer groups.")
    if not Segmentation.objects.active_in(portfolio):
        portfolio.peer_groups.all().delete()  # The numbers begin afresh, so earlier names would mislead.
    for number in portfolio.peer_groups.filter(revision__gt=0).values_list("number", flat=True):
        portfolio.peer_groups.filter(number=number).update(memories=built.memories.get(number, []))
    for group, profile in built.profiles:
        # An auditor may have renamed the group while the job ran, and that name must stay.
        portfolio.peer_groups.filter(number=group.number, revision=0).update(name=group.name)
        profile.group, _ = portfolio.peer_groups.get_or_create(
            number=group.number, defaults={"name": group.name}
        )
    Profile.objects.bulk_create(profile for _, profile in built.profiles)
    portfolio.segmentations.filter(state=Segmentation.State.ACTIVE).update(state=Segmentation.State.REPLACED)
    segmentation.state = Segmentation.State.ACTIVE
    segmentation.save(update_fields=["state"])
    reported = ("method", "k", "entity_count", "moved_count", "snapshot_sha256")
    record(
        user=user,
        action="segmentation.published",
        summary=f"Formed {counted(segmentation.k, 'peer group')}",
        portfolio=portfolio,
        subject=segmentation,
        after={name: getattr(segmentation, name) for name in reported},
    )


def withdraw_segmentation(*, user: Any, portfolio: Portfolio) -> None:
    """When too few observations are left to form the groups again."""
    active = portfolio.segmentations.filter(state=Segmentation.State.ACTIVE)
    if active.update(state=Segmentation.State.REPLACED):
        summary = "Withdrew the peer groups, since too few observations are left"
        record(user=user, action="segmentation.withdrawn", summary=summary, portfolio=portfolio)


@transaction.atomic
def edit_group(*, user: Any, group: PeerGroup, name: str, notes: str, revision: int) -> PeerGroup:
    """Rename and annotate a group. `revision` is the one that the user saw, so no edit is overwritten."""
    require_role(user, group.portfolio, Role.AUDITOR)
    name, notes = " ".join(name.split()), notes.strip()
    if not 0 < len(name) <= NAME_LENGTH or len(notes) > NOTES_LENGTH:
        raise UserError(
            f"A group's name takes 1 to {NAME_LENGTH} characters, and its notes up to {NOTES_LENGTH:,}."
        )
    group = PeerGroup.objects.select_for_update(no_key=True).get(pk=group.pk)
    if group.revision != revision:
        raise Conflict(
            f"{group.edited_by} changed this group meanwhile. Read their version, then save again."
        )
    before, after = {"name": group.name, "notes": group.notes}, {"name": name, "notes": notes}
    if before == after:
        return group
    current = group.portfolio.peer_groups.filter(profiles__segmentation__state=Segmentation.State.ACTIVE)
    if name != group.name and current.filter(name=name).exists():
        raise UserError(f"Another group is already called “{name}”.")
    PeerGroup.objects.filter(pk=group.pk).update(**after, revision=F("revision") + 1, edited_by=user)
    group.refresh_from_db()
    record(
        user=user,
        action="peer_group.edited",
        summary=f"Edited the peer group “{name}”",
        portfolio=group.portfolio,
        subject=group,
        before=before,
        after=after,
    )
    return group
