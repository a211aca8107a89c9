import pytest

from finaudit.demo import companies, portfolios, runner
from finaudit.jobs.models import Job
from finaudit.portfolios.models import Portfolio


@pytest.fixture
def begun(db, monkeypatch):
    few = companies.generate_companies(30, 2)
    monkeypatch.setattr(portfolios, "generate_companies", lambda **_: few)
    first = dict(list(runner.STEPS.items())[:3])
    monkeypatch.setattr("finaudit.demo.templatetags.demo.STEPS", first)
    monkeypatch.setattr(runner, "STEPS", first)
    runner.seed()
    return runner.Demo.stored()


def test_the_pages_name_what_is_to_come_and_a_spoiled_step_stops_no_other(begun, client_for, run_jobs):
    client = client_for(begun.auditor)
    home = client.get("/").text
    assert "Highest risks" in home
    assert "Still to come: peer groups, cases, a portfolio without outcomes." in home

    begun.portfolio.memberships.filter(user=begun.auditor).update(role=1)  # a viewer cannot write notes
    run_jobs()
    steps = Job.objects.filter(kind=runner.STEP_JOB).order_by("pk")
    assert [job.state for job in steps] == ["failed", "failed", "succeeded"]
    assert begun.portfolio.engagements.get().name != "FY2024 review"  # a step is whole or absent
    assert Portfolio.objects.count() == 2
    assert "Still to come" not in client.get("/").text
