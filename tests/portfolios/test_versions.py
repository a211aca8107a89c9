from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from threading import Barrier

import pytest
from django.db import connection, transaction
from django.utils import timezone

from finaudit.errors import Conflict
from finaudit.portfolios.data.corrections import (
    correct_value,
    record_case_outcome,
    set_exclusion,
    use_case_outcomes,
)
from finaudit.portfolios.data.versions import LEASE, Busy, Draft, writing
from finaudit.portfolios.imports.merging import stored_rows
from finaudit.portfolios.models import Entity, Observation, Portfolio
from tests.portfolios.loading import values_of


@pytest.fixture
def stalled(portfolio, entity):
    """A writer that has staged a new entity and new figures, and is heard of no more."""
    Portfolio.objects.update(writer="import-9:dead", writer_seen_at=timezone.now())
    draft = Draft(Portfolio.objects.get(), "import-9:dead")
    portfolio.entities.create(key="unseen", added_in=draft.number)
    rows = stored_rows(portfolio, [entity.pk], portfolio.schema)
    draft.stage(old=rows, new=replace(rows, numbers=rows.numbers * 10))
    return draft


def test_staged_rows_are_not_seen(portfolio, stalled, viewer):
    assert values_of(portfolio)["00123", "2024", "current assets"] == 300
    assert Entity.objects.visible_to(viewer).count() == 3
    assert Observation.objects.visible_to(viewer).count() == 4


def test_one_writer_at_a_time(entity, stalled, auditor):
    with pytest.raises(Busy):
        set_exclusion(user=auditor, entity=entity, excluded=True, reason="Dormant")


def test_the_next_writer_discards_leftovers_and_the_zombie_cannot_write(portfolio, stalled, load, auditor):
    before = values_of(portfolio)
    Portfolio.objects.update(writer_seen_at=timezone.now() - LEASE)
    load({"company": ["new"], "year": [2024], "staff": [5]})
    rows = stored_rows(portfolio, [portfolio.entities.get(key="new").pk], portfolio.schema)
    for write in (
        lambda: stalled.stage(old=rows, new=rows),
        lambda: stalled.publish(user=auditor, schema=portfolio.schema, summary=""),
    ):
        with pytest.raises(Conflict), transaction.atomic():
            write()
    assert values_of(portfolio) == before | {("new", "2024", "staff"): 5}
    assert (portfolio.entities.count(), portfolio.observations.count()) == (4, 5)


def test_a_retry_takes_over_from_its_own_dead_attempt_at_once(portfolio, stalled):
    with writing(portfolio, owner="import-9"):
        assert not portfolio.observations.exclude(added_in=1, replaced_in=None).exists()


def test_a_running_import_does_not_hold_up_a_case_outcome(portfolio, entity, manager):
    use_case_outcomes(user=manager, portfolio=portfolio, use=True)
    with writing(portfolio, owner="import-9") as draft:
        end = entity.observations.latest("period_end").period_end
        record_case_outcome(user=manager, entity=entity, period_end=end, outcome=True)
        draft.publish(user=manager, schema=portfolio.schema, summary="Imported")
    assert values_of(portfolio)["00123", "2024", "outcome"] == 1


@pytest.mark.django_db(transaction=True)
def test_of_two_simultaneous_corrections_one_is_stored(portfolio, entity, auditor):
    start = Barrier(2)

    def correct(value):
        own = Entity.objects.get(pk=entity.pk)
        start.wait()
        try:
            change = {"column": "current assets", "value": value, "seen": "300", "reason": "Typo"}
            correct_value(user=auditor, entity=own, period_end=date(2024, 12, 31), **change)
            return float(value)
        except Conflict:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        [winner] = filter(None, pool.map(correct, ["1", "2"]))
    assert values_of(portfolio)["00123", "2024", "current assets"] == winner
