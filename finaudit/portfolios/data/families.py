"""What an analysis reads beside a version's table: the text of reports, and people's mail.

A version's schema names them and its snapshot does not hold them, so a purge leaves the table whole.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from finaudit.portfolios.models import Portfolio, Snapshot

if TYPE_CHECKING:
    from finaudit.portfolios.data.tables import FrozenTable


def with_families(snapshot: Snapshot, frozen: "FrozenTable") -> "FrozenTable":
    """All that a run learns from."""
    from finaudit.people.stored_messages import dataset_with_mail

    if snapshot.portfolio.schema_at(snapshot.version).messages:
        frozen = replace(frozen, dataset=dataset_with_mail(snapshot, frozen))
    return with_own_families(snapshot.portfolio, snapshot.version, frozen)


def with_own_families(portfolio: Portfolio, version: int, frozen: "FrozenTable") -> "FrozenTable":
    """Those that a model reads again to score a few entities. It keeps what it counted from mail."""
    if not (schema := portfolio.schema_at(version)).reports:
        return frozen
    from finaudit.portfolios.reports.stored import corpus_of
    from scoring.text.family import with_reports

    corpus, _ = corpus_of(portfolio, schema, set(frozen.dataset.keys))
    return replace(frozen, dataset=with_reports(frozen.dataset, corpus))
