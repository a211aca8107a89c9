import numpy as np
import pandas as pd
import pytest

from finaudit.jobs.services import enqueue
from finaudit.peers import services
from finaudit.peers.models import Segmentation
from tests.portfolios.loading import load_frame


@pytest.fixture
def regroup(portfolio, auditor, run_jobs):
    """Loans of grade A at about 5%, of B at 10%, and of E, F or G at 20%."""
    grades = np.repeat(list("ABEFG"), [20, 18, 5, 4, 3])
    rates = np.repeat([5, 10, 20], [20, 18, 12]) + np.resize([-0.1, 0, 0.1], 50)
    table = pd.DataFrame({"company": [f"L{n}" for n in range(50)], "grade": grades, "rate": rates})
    load_frame(portfolio, auditor, table, period=None)
    portfolio.refresh_from_db()

    def regroup(**settings):
        """Returns the group of the last loan."""
        services.request_segmentation(user=auditor, portfolio=portfolio, **settings)
        assert [job.error for job in run_jobs() if job.error] == []
        last = Segmentation.objects.active_in(portfolio).members().get(entity__key="L49")
        return portfolio.peer_groups.get(number=last.number)

    return regroup


def test_a_groups_page_shows_its_categories_and_bars_that_follow_the_medians(regroup, viewer, client_for):
    group = regroup(k=3)
    assert group.name == "Grade: E, F or G; high rate"
    page = client_for(viewer).get(group.get_absolute_url())
    (rate,), (mix,) = page.context["differences"], page.context["mixes"]
    assert (rate.median, rate.overall, rate.bar > 0) == ("20", "9.9", True)
    assert [level["name"] for level in mix["levels"]] == list("EFG")
    assert "41.7%" in page.text


@pytest.mark.parametrize("trials", [[1], [2, 1, 5]])
def test_going_back_to_earlier_settings_brings_back_the_name_and_notes(regroup, auditor, trials):
    group = regroup(k=3)
    services.edit_group(user=auditor, group=group, name="Subprime", notes="Ask Ann.", revision=0)
    assert {regroup(k=k) for k in trials} != {group}
    again = regroup(k=3)
    assert (again, again.name, again.notes) == (group, "Subprime", "Ask Ann.")


def test_groups_of_an_earlier_release_show_no_bars_and_are_formed_again(
    regroup, portfolio, viewer, client_for, run_jobs
):
    group = regroup(k=3)
    portfolio.segmentations.update(outdated=True)
    portfolio.peer_groups.filter(pk=group.pk).update(name="Mainstream")
    assert 'class="bar"' not in client_for(viewer).get(group.get_absolute_url()).text
    enqueue("peers.catch_up")
    run_jobs()
    group.refresh_from_db()
    assert group.name.startswith("Grade: E")
    assert 'class="bar"' in client_for(viewer).get(group.get_absolute_url()).text
