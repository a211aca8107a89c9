"""The background work of peer groups."""

from datetime import timedelta
from typing import Any

from django.db.models import F

from clustering.settings import FEWEST_ROWS, ClusterMethod, MapProjection, Settings
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import Queue, job_kind
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.peers import exports, risks, services  # noqa: F401  (`exports` declares its job)
from finaudit.peers.models import Segmentation
from finaudit.portfolios.models import Portfolio


@job_kind(services.SEGMENT, label="Forming peer groups", queue=Queue.LONG, coalesce=True, lock="peers")
def segment(attempt: Attempt, *, chosen: dict[str, Any] | None = None) -> None:
    """With the `chosen` settings, or else as a refresh with those of the active segmentation."""
    from finaudit.peers.building import build

    portfolio = Portfolio.objects.get(jobs=attempt.job)
    active = Segmentation.objects.active_in(portfolio)
    if portfolio.observation_count < FEWEST_ROWS and not chosen:  # An undo came in between.
        return
    if chosen:
        settings = Settings(ClusterMethod(chosen["method"]), chosen["k"], tuple(chosen["columns"]))
        projection = MapProjection(chosen["projection"])
    elif active and active.version == portfolio.version and not active.outdated:
        return
    else:
        settings, projection = (
            (active.settings, MapProjection(active.projection)) if active else (Settings(), MapProjection.PCA)
        )
    built = build(portfolio, settings, projection, attempt.progress)
    risks.count_high_risk(built.segmentation, {group.number: profile for group, profile in built.profiles})
    with attempt.publish(url=built.segmentation.get_absolute_url()):
        services.publish_segmentation(user=attempt.job.user, built=built)


@job_kind(services.RECOUNT, label="Counting high-risk members", queue=Queue.LONG, coalesce=True, lock="peers")
def recount(attempt: Attempt) -> None:
    if active := Segmentation.objects.active_in(Portfolio.objects.get(jobs=attempt.job)):
        profiles = {profile.group.number: profile for profile in active.profiles.select_related("group")}
        risks.count_high_risk(active, profiles)
        with attempt.publish():
            active.profiles.bulk_update(profiles.values(), ["high_risk"])


@job_kind("peers.catch_up", label="Checking that peer groups are up to date", every=timedelta(days=1))
def catch_up(attempt: Attempt) -> None:
    """Refresh wherever the groups are older than the data, as after a cancelled or failed refresh."""
    current = Segmentation.objects.active().filter(version=F("portfolio__version"), outdated=False)
    behind = Portfolio.objects.filter(observation_count__gte=FEWEST_ROWS, archived_at=None).exclude(
        pk__in=current.values("portfolio")
    )
    for portfolio in behind:
        if not Job.objects.active().filter(kind=services.SEGMENT, portfolio=portfolio).exists():
            enqueue(services.SEGMENT, portfolio=portfolio, upkeep=True)
