"""Real threads on real connections."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import connection, transaction

from finaudit.cases.services import engagements, review, work
from finaudit.cases.services.opening import open_case
from finaudit.errors import Conflict
from finaudit.trail.models import Event
from finaudit.trail.verification import faults

pytestmark = pytest.mark.django_db(transaction=True)


def winners(*actions):
    """Run the actions at once, and return the positions of those that were not refused."""
    start = threading.Barrier(len(actions))

    def run(action):
        start.wait()
        try:
            return bool(action())
        except Conflict:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return [position for position, won in enumerate(pool.map(run, actions)) if won]


def test_two_simultaneous_approvals_give_one(submitted, manager, partner):
    def approval(user):
        return lambda: review.approve_case(user=user, case=submitted, submission=1)

    (winner,) = winners(approval(manager), approval(partner))
    submitted.refresh_from_db()
    assert submitted.approved_by == [manager, partner][winner]
    assert Event.objects.filter(action="case.approved").count() == 1
    assert list(faults()) == []


def test_an_edit_and_an_approval_do_not_both_happen(submitted, auditor, manager):
    won = winners(
        lambda: review.approve_case(user=manager, case=submitted, submission=1),
        lambda: work.conclude_case(user=auditor, case=submitted, version=2, rationale="Changed"),
    )
    submitted.refresh_from_db()
    assert (won, submitted.state, submitted.rationale) in [
        ([0], "closed", "Invoices were dated early."),
        ([1], "in_progress", "Changed"),
    ]


def test_two_simultaneous_edits_keep_the_first(case, auditor, manager):
    def edit(user):
        return lambda: work.conclude_case(user=user, case=case, version=1, rationale=user.name)

    (winner,) = winners(edit(auditor), edit(manager))
    case.refresh_from_db()
    assert case.rationale == ["Auditor", "Manager"][winner]


def test_no_case_slips_in_while_an_engagement_is_sealed(closed, engagement, auditor, manager):
    won = winners(
        lambda: engagements.seal_engagement(user=manager, engagement=engagement),
        lambda: open_case(user=auditor, engagement=engagement, entity=closed.entity),
        lambda: open_case(user=manager, engagement=engagement, entity=closed.entity),
    )
    engagement.refresh_from_db()
    assert len(won) == 1
    assert engagement.cases.count() == (1 if engagement.sealed_at else 2)


def overtake(first, second):
    """Start `second` when `first` is done and not yet committed. Returns the refusal of `second`, if any."""

    def run():
        try:
            second()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            first()
            late = pool.submit(run)
            assert not wait([late], timeout=0.5).done
        return late.exception()


@pytest.mark.parametrize("seal_first", [True, False])
@pytest.mark.parametrize("write", ["reopen", "open"])
def test_a_write_and_the_seal_wait_for_each_other(closed, engagement, manager, write, seal_first):
    """It proves most with TEST_DATABASE=postgresql, where only a row's lock keeps the two apart."""
    writes = {
        "reopen": lambda: review.reopen_case(user=manager, case=closed, reason="More"),
        "open": lambda: open_case(user=manager, engagement=engagement, entity=closed.entity),
    }
    both = [writes[write], lambda: engagements.seal_engagement(user=manager, engagement=engagement)]
    assert isinstance(overtake(*both[:: -1 if seal_first else 1]), Conflict)
    engagement.refresh_from_db()
    assert (bool(engagement.sealed_at), engagement.cases.unfinished().exists()) == (
        seal_first,
        not seal_first,
    )
    assert list(faults()) == []
