"""The one writer of a portfolio's data: claim it, stage the next version unseen, publish it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING

from django.db import DatabaseError, connection, transaction
from django.db.models import F, Q
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.bulk import change_rows, chunks, insert_rows
from finaudit.errors import Conflict
from finaudit.portfolios.data.schema import ColumnKind, Schema
from finaudit.portfolios.models import Entity, Portfolio, Version
from finaudit.portfolios.search.searchable_text import fold
from finaudit.portfolios.signals import data_changed

if TYPE_CHECKING:
    from finaudit.portfolios.data.rows import ObservationRows

# A writer renews its lease with every batch. One that is silent for this long counts as dead.
LEASE = timedelta(seconds=90)


class Busy(Conflict):
    """Another writer holds the portfolio."""


@dataclass
class Draft:
    """The next version, while it is being written. Get one from `writing`."""

    portfolio: Portfolio
    token: str
    entities_gained: int = 0
    observations_gained: int = 0
    outcomes_gained: int = 0
    outcomes_changed: bool = False
    names: dict[int, str] = field(default_factory=dict)

    @property
    def number(self) -> int:
        return self.portfolio.version + 1

    def fence(self, _done: int = 0) -> None:
        """Run first in each transaction: a writer that lost its lease can then write nothing more."""
        self._update(writer_seen_at=timezone.now())

    def _update(self, **values: object) -> None:
        if not Portfolio.objects.filter(pk=self.portfolio.pk, writer=self.token).update(**values):
            raise Conflict("Another change to this portfolio took over, so this one was not applied.")

    def stage(self, *, old: "ObservationRows", new: "ObservationRows") -> None:
        """Retire the `old` rows and add the `new` ones, both as of this version."""
        from finaudit.portfolios.data.rows import OUTCOME, STORED, is_blank

        new.check_growth(old)
        observations = self.portfolio.observations
        with transaction.atomic():
            self.fence()
            if len(old):
                observations.model.objects.filter(pk__in=old.ids.tolist()).update(replaced_in=self.number)
            own = (self.portfolio.pk, self.number)
            insert_rows(
                observations.model, ("portfolio", "added_in", *STORED), [own + r for r in new.packed()]
            )
        known_before, known = (int((~is_blank(rows.numbers[:, OUTCOME])).sum()) for rows in (old, new))
        self.observations_gained += len(new) - len(old)
        self.outcomes_gained += known - known_before
        self.outcomes_changed |= bool(known or known_before)

    def rename(self, rows: "ObservationRows", schema: Schema, current: dict[int, str]) -> None:
        """Call each entity in `current` by the latest name in `rows`, which are all that it will have."""
        latest: dict[int, str] = {}
        if column := schema.of_kind(ColumnKind.NAME):
            rows = rows.in_order()
            latest = {e: n for e, n in zip(rows.entity_ids.tolist(), rows.values(column), strict=True) if n}
        self.names |= {pk: latest.get(pk, "") for pk, name in current.items() if latest.get(pk, "") != name}

    def publish(self, *, user: User, schema: Schema, summary: str, retrain: bool = False) -> int:
        """Make the version visible. Call it in the transaction that writes the trail event."""
        portfolio, number, before = self.portfolio, self.number, self.portfolio.schema
        self._update(
            version=number,
            changed_at=timezone.now(),
            currency=schema.currency,
            unit=schema.unit,
            entity_count=F("entity_count") + self.entities_gained,
            observation_count=F("observation_count") + self.observations_gained,
            outcome_count=F("outcome_count") + self.outcomes_gained,
            writer="",
        )
        self._write_names()
        stored = schema.to_json()
        if schema == before and (last := portfolio.versions.filter(number=number - 1).first()):
            # A feed would store it again with each post. Queries ask which versions have messages.
            stored = {"same_as": last.schema.get("same_as", last.number), "messages": schema.messages}
        Version.objects.create(
            portfolio=portfolio, number=number, author=user, summary=summary, schema=stored
        )
        portfolio.refresh_from_db()
        recorded = schema.case_outcomes and portfolio.case_outcomes.filter(added_in=number).exists()
        data_changed.send(
            Portfolio,
            portfolio=portfolio,
            version=number,
            user=user,
            outcomes_changed=self.outcomes_changed
            or recorded
            or schema.case_outcomes != before.case_outcomes,
            # A model keeps what it counted from messages for each row, so it cannot score new rows.
            settings_changed=retrain or bool(schema.messages) or schema.model_inputs != before.model_inputs,
        )
        return number

    def _write_names(self) -> None:
        """Many to a statement, since SQLite rewrites part of the search index after each."""
        for ids in chunks(self.names, 2_000):
            keys = Entity.objects.filter(pk__in=ids).values_list("pk", "key")
            rows = [(pk, self.names[pk], fold(key, self.names[pk])) for pk, key in keys]
            with connection.cursor() as cursor:
                cursor.execute(
                    f"UPDATE {Entity._meta.db_table} SET name = new.column2, folded = new.column3"
                    f" FROM (VALUES {', '.join(['(%s, %s, %s)'] * len(rows))}) AS new WHERE id = new.column1",
                    [value for row in rows for value in row],
                )

    def remove_entities(self, ids: list[int]) -> None:
        for part in chunks(ids, 10_000):
            change_rows(
                Entity.objects.filter(pk__in=part), {"removed_in": self.number}, each_batch=self.fence
            )
        self.entities_gained -= len(ids)

    def discard(self) -> None:
        """Remove whatever this or a dead writer staged beyond the published version."""
        version, observations = self.portfolio.version, self.portfolio.observations
        entities = self.portfolio.entities
        for rows, values in (
            (observations.filter(added_in__gt=version), None),
            (observations.filter(replaced_in__gt=version), {"replaced_in": None}),
            (entities.filter(added_in__gt=version, removed_in=None), None),
            (entities.filter(added_in__gt=version), {"added_in": 0}),  # removed again
            (entities.filter(removed_in__gt=version), {"removed_in": None}),
        ):
            change_rows(rows, values, each_batch=self.fence)


@contextmanager
def writing(portfolio: Portfolio, *, owner: str = "edit") -> Iterator[Draft]:
    """Hold the portfolio as its one writer, or raise `Busy`. What is not published is discarded.

    A small change runs inside one transaction. A job does not, and names itself as `owner`, so that
    its next attempt can take over at once.
    """
    now, token = timezone.now(), f"{owner}:{secrets.token_hex(8)}"
    free = Q(writer="") | Q(writer_seen_at__lt=now - LEASE) | Q(writer__startswith=f"{owner}:")
    if not Portfolio.objects.filter(free, pk=portfolio.pk).update(writer=token, writer_seen_at=now):
        raise Busy("An import is being applied to this portfolio. Try again when it has finished.")
    portfolio.refresh_from_db()
    vars(portfolio).pop("_schemas", None)  # It may hold that of a version which was rolled back.
    draft = Draft(portfolio, token)
    try:
        draft.discard()
        yield draft
    finally:
        # If this fails too, the next writer discards what is left.
        with suppress(Conflict, DatabaseError):
            portfolio.refresh_from_db()
            if portfolio.writer == token:
                draft.discard()
                draft._update(writer="")
                portfolio.writer = ""


def release(portfolio: Portfolio, *, owner: str) -> None:
    """End the lease of a writer that is known to have stopped."""
    Portfolio.objects.filter(pk=portfolio.pk, writer__startswith=f"{owner}:").update(writer="")
