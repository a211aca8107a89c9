import re

import pytest
from django.urls import reverse

pytestmark = pytest.mark.django_db


def navigation(page):
    """The labels of the tabs, and those of the marked tab and sub-page."""
    masthead = page.text.partition('class="masthead"')[2].partition('class="page')[0]
    tabs = re.findall(r">([^<]+)</a>", re.search(r'<nav class="tabs".*?</nav>', masthead, re.S)[0])
    return tabs, re.findall(r'aria-current="(?:page|true)">([^<]+)', masthead)


@pytest.mark.parametrize(
    ("view", "marked"),
    [
        ("risk:ranking", ["Ranking", "Ranking"]),
        ("risk:compare", ["Ranking", "Model"]),
        ("cases:dashboard", ["Cases", "Dashboard"]),
        ("cases:new-engagement", ["Engagements", "Engagements"]),
        ("ledger:sample-entities", ["Engagements", "Ledgers and samples"]),
        ("risk:findings", ["Data", "Checks"]),
        ("trail:events", ["Trail"]),
        ("erasure:portfolio", ["Settings", "Archive or erase"]),
    ],
)
def test_the_work_comes_first_and_a_page_marks_its_place(portfolio, manager, client_for, view, marked):
    page = client_for(manager).get(reverse(view, args=[portfolio.pk]), follow=True)
    assert navigation(page) == (["Ranking", "Cases", "Engagements", "Data", "Trail", "Settings"], marked)


def test_an_engagement_is_marked_though_its_address_names_no_portfolio(portfolio, viewer, client_for):
    page = client_for(viewer).get(portfolio.engagements.get().get_absolute_url())
    assert navigation(page)[1] == ["Engagements", "Engagements"]
