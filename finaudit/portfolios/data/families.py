"""What an analysis reads beside a snapshot's table: so far, people's mail.

A snapshot holds only a digest of it, so that a purge can take it away and leave the table whole.
"""

from dataclasses import replace

from finaudit.portfolios.data.tables import Frozen
from finaudit.portfolios.models import Snapshot


def with_families(snapshot: Snapshot, frozen: Frozen) -> Frozen:
    from finaudit.people.stored_messages import dataset_with_mail

    if snapshot.portfolio.schema_at(snapshot.version).messages:
        frozen = replace(frozen, dataset=dataset_with_mail(snapshot, frozen))
    return frozen
