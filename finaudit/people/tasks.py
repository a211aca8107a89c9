from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.people import importing, services  # noqa: F401  (`importing` declares its kind of file)
from finaudit.risk.tasks import LOCK as RANKING_LOCK


# Both share the lock of training, so that nothing which read the messages can be stored after a purge.
@job_kind(services.PURGE, label="Purging the messages", coalesce=True, lock=RANKING_LOCK, changes_data=True)
def run_purge(attempt: Attempt) -> None:
    from finaudit.people.purging import purge

    purge(attempt)


@job_kind(services.DIRECTORY, label="Counting pay and mail", coalesce=True, lock=RANKING_LOCK)
def build_directory(attempt: Attempt) -> None:
    from finaudit.people.directory import build

    build(attempt)
