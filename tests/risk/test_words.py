"""A case is a piece of audit work, and never a yes outcome."""

import html
import re

import pytest

from finaudit.portfolios.models import Portfolio
from finaudit.risk.workbench.wording import reworded
from tests.risk.test_workbench import everything, web  # noqa: F401  (a fixture)

AUDIT_WORK = re.compile(
    r"Open cases|No case|Any case|Cases keep what|recorded in cases|entities get cases|whatever a case refers"
    r"|>\s*Case\s*<"
)


def words_of(page):
    """With the charts' labels, and without the tabs or any address."""
    return html.unescape(re.sub(r"<(?!/?(?:th|label)\b)[^>]*>", " ", page.rpartition('class="page')[2]))


def test_no_page_of_the_model_or_the_ranking_calls_an_outcome_a_case(web, portfolio, ranking):  # noqa: F811
    pages = everything(web, portfolio) | {"ranking": web("ranking/").text}
    pages["entity"] = web(portfolio.entities.first().get_absolute_url()).text
    for path, page in pages.items():
        text = re.sub(r"<[^>]*>", " ", AUDIT_WORK.sub(" ", words_of(page)))
        assert not re.findall(r".{0,40}\bcases?\b.{0,40}", text, re.I), path
    assert all("known failures" in pages[path] for path in ("ranking", "model/", "card"))
    Portfolio.objects.update(entity_kind="person")
    for page in (web("ranking/").text, web("model/").text):
        assert "persons of interest" in page and "known failure" not in page.lower()


@pytest.mark.parametrize(
    "stored",
    [
        "Scores are probabilities, learnt from 3,835 known outcomes with 86 cases.",
        "Each of 300 rows with 1,204 cases was scored by a model that never saw its entity.",
        "Each observation is ranked by its likeness to the 8 known cases. The score is a percentile.",
    ],
)
def test_an_earlier_releases_sentences_are_shown_in_todays_words(stored):
    assert reworded(stored) == re.sub("(known )?cases", "known failures", stored)
