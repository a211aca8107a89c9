from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.jobs.models import Job
from finaudit.people import services
from finaudit.people.models import MessageImport
from finaudit.portfolios.data.versions import release
from finaudit.risk.tasks import LOCK as RANKING_LOCK

State = MessageImport.State
HOUR = timedelta(hours=1)


def import_stopped(job: Job) -> None:
    batch = MessageImport.objects.get(pk=job.arguments["import_id"])
    release(batch.portfolio, owner=batch.writer)
    if batch.state == State.RUNNING:
        default_storage.delete(batch.file_name)
        batch.upload.delete(save=False)
        batch.state, batch.upload.name, batch.error = State.FAILED, "", job.error or "It was cancelled."
        batch.save()


@job_kind(services.IMPORT, label="Import of messages", lock="import", on_stop=import_stopped)
def run_import(attempt: Attempt, import_id: int) -> None:
    from finaudit.people.importing import apply_import

    apply_import(attempt, MessageImport.objects.get(pk=import_id))


# Both share the lock of training, so that nothing which read the messages can be stored after a purge.
@job_kind(services.PURGE, label="Purging the messages", coalesce=True, lock=RANKING_LOCK)
def run_purge(attempt: Attempt) -> None:
    from finaudit.people.purging import purge

    purge(attempt)


@job_kind(services.DIRECTORY, label="Counting pay and mail", coalesce=True, lock=RANKING_LOCK)
def build_directory(attempt: Attempt) -> None:
    from finaudit.people.directory import build

    build(attempt)


@job_kind("people.forget_uploads", label="Removing mailboxes that no import waits for", every=HOUR)
def forget_uploads(attempt: Attempt) -> None:
    """A web process may die between storing a mailbox and queuing its import."""
    try:
        names = {f"{services.UPLOADS}/{name}" for name in default_storage.listdir(services.UPLOADS)[1]}
    except FileNotFoundError:
        return
    for name in names - set(
        MessageImport.objects.filter(state=State.RUNNING).values_list("upload", flat=True)
    ):
        if default_storage.get_modified_time(name) < timezone.now() - HOUR:
            default_storage.delete(name)
