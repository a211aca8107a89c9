"""The files that rows name, and that `finaudit verify` must not expect."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from finaudit.people.models import MessageImport
from finaudit.portfolios.models import Import
from finaudit.risk.models import ModelRun


def unkept_files() -> Iterator[str]:
    """The models that a purge took with their messages."""
    read = MessageImport.objects.filter(
        portfolio=OuterRef("portfolio"), source__version__lte=OuterRef("snapshot__version")
    )
    purged = Exists(read.filter(source__state=Import.State.PURGED)) & ~Exists(read.exclude(file=""))
    for run in ModelRun.objects.filter(purged).select_related("portfolio", "snapshot"):
        if run.portfolio.schema_at(run.snapshot.version).messages:
            yield str(run.model_file.name)
