from datetime import date, timedelta

from django.utils import timezone

from finaudit.cases.filters import CaseFilter
from finaudit.cases.models import Case, Priority


def test_each_filter_finds_its_cases_and_an_unreadable_one_finds_none(
    new_case, portfolio, engagement, auditor
):
    old, new = new_case("Ältere AG", tags=["Revenue"]), new_case("Beta")
    Case.objects.filter(pk=old.pk).update(
        assignee=None,
        priority=max(Priority),
        due_date=date(2020, 1, 1),
        opened_at=timezone.now() - timedelta(40),
    )
    Case.objects.filter(pk=new.pk).update(assignee=auditor, priority=min(Priority), due_date=None)

    def found(**query):
        return set(CaseFilter(query, user=auditor, portfolio=portfolio).cases())

    assert found() == found(state="unfinished") == found(engagement=engagement.pk) == {old, new}
    assert found(q="altere") == found(tag="REVENUE") == found(state="overdue") == {old}
    assert found(assignee="null") == found(age="quarter") == found(priority=max(Priority).value) == {old}
    assert found(q=str(new.number)) == found(assignee=auditor.pk) == found(age="week") == {new}
    assert found(state="closed") == found(state="lost") == found(engagement=0) == set()
