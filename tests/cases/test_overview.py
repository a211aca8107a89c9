import datetime

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from finaudit.cases.models import Notification
from finaudit.cases.overview import in_order, standings
from finaudit.cases.services import notifications, review
from finaudit.cases.services.engagements import create_engagement
from finaudit.risk.models import Score
from tests.cases import steps


def test_an_engagement_moves_through_its_stages(engagement, new_case, auditor, manager):
    def now():
        return standings([steps.configure(engagement, manager, materiality=200)])[0]

    case = new_case(due_date=datetime.date(2001, 1, 1))
    assert (now().stage, now().overdue) == ("Planning", 1)
    steps.submit(case, auditor, amount="50")
    assert (now().stage, now().in_review, now().errors.share) == ("Review", 1, 0.25)
    review.return_case(user=manager, case=case, submission=1, notes=["Why?", "When?"])
    review.clear_review_note(user=auditor, note=case.review_notes.first(), response="So")
    assert (now().stage, now().open_notes) == ("Fieldwork", 1)
    review.clear_review_note(user=auditor, note=case.review_notes.last(), response="Then")
    steps.approve(review.submit_case(user=auditor, case=case), manager)
    assert (now().stage, now().overdue) == ("Ready to seal", 0)


def test_an_overdue_seal_comes_first_among_many(portfolio, manager):
    late = timezone.localdate() - datetime.timedelta(61)
    for number in range(30):
        day = {17: late, 18: timezone.localdate()}.get(number)
        create_engagement(user=manager, portfolio=portfolio, name=f"Year {number}", report_date=day)
    with CaptureQueriesContext(connection) as queries:
        rows = in_order(standings(portfolio.engagements.select_related("portfolio")), "")
    assert len(queries) <= 5
    assert [(row.engagement.name, row.seal_overdue) for row in rows[:2]] == [
        ("Year 17", True),
        ("Year 18", False),
    ]
    assert [row.engagement.name for row in in_order(rows, "-deadline")[:2]] == ["Year 18", "Year 17"]


def test_members_hear_once_of_entities_new_to_the_high_band(
    rank, portfolio, viewer, manager, outsider, run_jobs, client_for, settings, mailoutbox
):
    settings.EMAIL_HOST = "localhost"
    rank()
    assert not Notification.objects.exists()
    before = {score.entity_id for score in Score.objects.listed_in(portfolio, "high")}
    rank(seed=1)
    run_jobs()
    (told,) = Notification.objects.visible_to(viewer)
    newcomers = Score.objects.listed_in(portfolio, "high").exclude(entity__in=before)
    assert told.text.startswith(f"{newcomers.count()} entit")
    assert not Notification.objects.filter(recipient=outsider).exists()
    assert "band=high" in client_for(viewer).get("/notifications/").text
    notifications.send_due_emails()
    assert len(mailoutbox) == portfolio.memberships.count()
    portfolio.memberships.filter(user=viewer).delete()
    assert not Notification.objects.visible_to(viewer).exists()


def test_home_searches_the_engagements_that_the_user_may_see(portfolio, auditor, manager, client_for):
    create_engagement(user=manager, portfolio=portfolio, name="Müller 2025")
    create_engagement(user=manager, portfolio=portfolio, name="Müller inquiry", team_only=True)
    found = client_for(auditor).get("/", {"q": "MULLER", "sort": "-errors"}).text
    assert [name in found for name in ("Müller 2025", "inquiry", "First engagement")] == [True, False, False]
