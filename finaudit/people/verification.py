"""The files that rows name, and that `finaudit verify` must not expect."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from finaudit.people.models import MessageImport
from finaudit.risk.models import ModelRun


def unkept_files() -> Iterator[str]:
    """Mailboxes, which no backup holds, and the models that a purge took with their messages."""
    yield from MessageImport.objects.exclude(upload="").values_list("upload", flat=True)
    read = MessageImport.objects.filter(
        portfolio=OuterRef("portfolio"), version__lte=OuterRef("snapshot__version")
    )
    purged = Exists(read.filter(state=MessageImport.State.PURGED)) & ~Exists(read.exclude(file=""))
    for run in ModelRun.objects.filter(purged).select_related("portfolio", "snapshot"):
        if run.portfolio.schema_at(run.snapshot.version).messages:
            yield str(run.model_file.name)
