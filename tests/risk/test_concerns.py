"""Both concerns, industries, rows that are not assessed and own signs, on pages, in the API and in cases."""

import csv
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from django.urls import reverse
from django.utils.html import escape

from finaudit.cases.basis import Picture
from finaudit.cases.services.dismissals import dismiss_entities
from finaudit.cases.services.opening import open_case
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.jobs.runner import run_pending
from finaudit.portfolios.services import update_portfolio
from finaudit.risk import services
from finaudit.risk.governance.card import export_card
from finaudit.risk.own_signs import Subjects, split
from scoring.errors import DataError
from tests.api.calling import Caller
from tests.portfolios.loading import load_frame
from tests.risk.companies import companies, ranked, run_ranking
from tests.risk.loans import loans


@pytest.fixture
def statements(portfolio, auditor):
    """A ranking by distress in which the first company has no figures but its revenue."""
    table = companies(60, 2).drop(columns="Failed")
    figures = table.select_dtypes("number").columns.difference(["Year", "Revenue"])
    table.loc[table.Company == table.Company[0], figures] = np.nan
    return ranked(portfolio, auditor, table, industry="Industry")


@pytest.fixture
def book(portfolio, auditor):
    load_frame(
        portfolio, auditor, loans(60).drop(columns="bad").assign(grade=["A", "B", "G"] * 20), key="loan"
    )
    return run_ranking(portfolio)


def test_what_is_not_assessed_stands_last_with_no_rank_everywhere(client, statements, portfolio, auditor):
    client.force_login(auditor)
    api, base = Caller(auditor), f"portfolios/{portfolio.pk}/"
    *assessed, last = api.all(f"{base}scores/")
    assert [row["rank"] for row in assessed] == list(range(1, statements.listed + 1))
    assert (last["rank"], last["score"], last["band"]) == (None, None, "not assessed")
    assert last["reasons"][0]["text"].startswith("Lacks total assets, total liabilities, net income")
    assert api.get(f"entities/{last['entity']}/score/")["explanation"]["steps"] == []
    [now] = api.post(f"{base}score/", {"rows": [{"Year": 2025, "Revenue": 5}]})["results"]
    assert (now["score"], now["distress"], now["band"]) == (None, None, "not assessed")

    page = client.get(reverse("risk:ranking", args=[portfolio.pk]), {"band": "not assessed"})
    assert [score.entity_id for score, _ in page.context["rows"]] == [last["entity"]]
    assert "Why it is not assessed" in client.get(reverse("risk:entity", args=[last["entity"]])).text
    for row, offered in ((last, False), (assessed[0], True)):
        assert (">Dismiss</a>" in client.get(reverse("risk:entity", args=[row["entity"]])).text) == offered
    sheet = client.get(reverse("risk:export", args=[portfolio.pk]), {"format": "csv", "period": "all"})
    *_, line = csv.DictReader(b"".join(sheet.streaming_content).decode("utf-8-sig").splitlines())
    assert (line["rank"], line["score"], line["band"]) == ("", "", "not assessed")

    entity = portfolio.entities.get(pk=last["entity"])
    with pytest.raises(UserError, match="must have a score"):
        dismiss_entities(user=auditor, portfolio=portfolio, entities=[entity], reason="Dormant")
    picked = {"entity": [entity.pk, assessed[0]["entity"]]}
    assert client.post(reverse("cases:open", args=[portfolio.pk]), picked).status_code == 200
    case = open_case(user=auditor, engagement=portfolio.engagements.get(), entity=entity)
    assert (case.score, case.rank, case.band) == (None, None, "")
    assert "It was not assessed" in client.get(case.get_absolute_url()).text
    assert "Nothing has changed" in client.get(reverse("cases:since", args=[case.pk])).text


def test_the_list_is_filtered_by_industry_and_sorted_by_the_other_concern(
    client, statements, portfolio, viewer
):
    client.force_login(viewer)
    industry = statements.scores.exclude(industry="").values_list("industry", flat=True)[0]
    page = client.get(
        reverse("risk:ranking", args=[portfolio.pk]), {"industry": industry, "sort": "misstatement"}
    )
    shown = [score for score, _ in page.context["rows"]]
    assert len(shown) == statements.scores.filter(is_listed=True, industry=industry).count() > 1
    assert page.context["overview"].shown.rows == len(shown)
    others = [score.misstatement or 0 for score in shown]
    assert others == sorted(others, reverse=True)
    everyone = client.get(reverse("risk:ranking", args=[portfolio.pk]), {"sort": "misstatement"})
    assert f"is high.</span> {escape(everyone.context['rows'][0][0].misstatement_reason)}" in everyone.text
    headings = [heading.name for heading in page.context["headings"]]
    assert {"industry", "misstatement", "coverage"} <= {*headings} and "distress" not in headings
    assert "signs computed" in client.get(statements.run.get_absolute_url()).text
    assert export_card(user=viewer, run=statements.run).startswith(b"%PDF")


def test_a_case_freezes_both_concerns_beside_a_learnt_model(client, portfolio, auditor):
    ranking = ranked(portfolio, auditor, companies(200, 4))
    assert ranking.run.summary["method"] == "supervised"
    top = ranking.scores.filter(is_listed=True).earliest("position")
    case = open_case(user=auditor, engagement=portfolio.engagements.get(), entity=top.entity)
    ranked(portfolio, auditor, companies(200, 4, seed=1))
    case.refresh_from_db()
    distress, misstatement = Picture(case.basis).concerns
    frozen = distress.score, misstatement.score, *(part.score for part in misstatement.parts)
    assert frozen == pytest.approx((top.distress, top.misstatement, top.pressure, top.traces))
    client.force_login(auditor)
    assert misstatement.sentence in client.get(case.get_absolute_url()).text


def test_a_case_names_the_concern_of_the_new_score(client, statements, portfolio, manager):
    top = statements.scores.filter(is_listed=True).earliest("position")
    case = open_case(user=manager, engagement=portfolio.engagements.get(), entity=top.entity)
    update_portfolio(user=manager, portfolio=portfolio, concern="misstatement")
    run_ranking(portfolio)
    client.force_login(manager)
    page = client.get(reverse("cases:since", args=[case.pk])).text
    assert "percentile by misstatement is now" in page and "Financial distress is high, at 9" in page
    assert ">Financial distress</th>" not in page and ">Misstatement</th>" not in page  # Neither changed.


def test_a_bank_is_told_that_traces_do_not_apply(client, portfolio, auditor):
    table = companies(30, 2).drop(columns="Failed")
    table.loc[table.Company == table.Company[0], "Industry"] = "Banks"
    ranking = ranked(portfolio, auditor, table, industry="Industry")
    client.force_login(auditor)
    for score in (ranking.scores.filter(industry="Banks")[0], ranking.scores.exclude(industry="Banks")[0]):
        page = client.get(reverse("risk:entity", args=[score.entity_id])).text
        assert ("rests on pressure alone" in page) == (score.industry == "Banks")


def test_own_signs_rank_until_they_are_removed(client, book, portfolio, auditor):
    client.force_login(auditor)
    lines = {"form-TOTAL_FORMS": 3, "form-INITIAL_FORMS": 0} | {f"form-{n}-when": "high" for n in range(3)}
    lines |= {"form-0-column": "debt", "form-1-column": "income", "form-1-when": "under"}
    url = reverse("risk:signs", args=[portfolio.pk])
    assert "needs a limit" in client.post(url, lines).text
    assert client.post(url, lines | {"form-1-limit": "-1.5"}).status_code == 302
    ranking = run_ranking(portfolio)
    first = ranking.scores.earliest("position")
    assert "under the limit of -1.5" in first.reasons[0]["text"]
    assert "2 of 2 signs computed" in client.get(first.entity.get_absolute_url()).text

    services.retrain(user=auditor, portfolio=portfolio)
    assert run_ranking(portfolio).run.summary["model"] == "Your own signs"
    api, address = Caller(auditor), f"portfolios/{portfolio.pk}/signs/"
    assert api.get(address)["riskier"][1] == {"column": "income", "when": "under", "limit": "-1.5"}
    api.post(address, {"riskier": []}, 202)
    assert run_ranking(portfolio).run.summary["model"] == "Unusual figures"


def test_a_category_that_no_row_has_changes_nothing(book, portfolio, auditor):
    services.set_own_signs(user=auditor, portfolio=portfolio, typed=[("grade", "is", "F")])
    assert ['"A", "B", "G"' in job.error for job in run_pending()] == [True]
    assert portfolio.rankings.get(is_current=True) == book


def test_only_a_manager_overrules_a_chosen_concern(book, portfolio, auditor, manager):
    portfolio = update_portfolio(user=manager, portfolio=portfolio, concern="unusual")
    with pytest.raises(NotPermitted):
        services.set_own_signs(user=auditor, portfolio=portfolio, typed=[("debt", "high", "")])


def test_own_signs_are_refused_where_they_would_not_count(ranking, portfolio, auditor):
    with pytest.raises(Conflict, match="known outcomes"):
        services.set_own_signs(user=auditor, portfolio=portfolio, typed=[("debt", "high", "")])


def test_the_upgrade_makes_a_ranking_without_outcomes_afresh(book, portfolio):
    import_module("finaudit.risk.migrations.0009_rank_afresh").rank_afresh(apps, None)
    queued = portfolio.jobs.active().values("kind", "label", "queue", "lock").get()
    assert queued == portfolio.jobs.filter(kind=services.TRAIN).values(*queued).first()
    assert run_ranking(portfolio).run.number == book.run.number + 1


KINDS = {"dti": "figure", "Rate": "percentage", "opened": "date", "risk": "category"}
SUBJECTS = Subjects.of(KINDS, ["total_assets", "net_income"], {"risk": ["High", "Low"]})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rate = HIGH", ("Rate", "high", None)),
        ("rate>=12.5%", ("Rate", "at least", 0.125)),
        ("dti over 1,250", ("dti", "over", 1250)),
        ("opened<1970-01-03", ("opened", "under", 2)),
        ("risk=high", ("risk", "is", None)),
        ("Return on assets<0", ("return_on_assets", "under", 0)),
    ],
)
def test_a_sign_is_read_as_it_is_typed(text, expected):
    [sign] = SUBJECTS.signs([split(text)])
    assert (sign.column, sign.when, sign.value) == expected


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["dti"], "is no sign"),
        (["dtx=high"], 'Did you mean "dti"'),
        (["dti=hihg"], "Choose high, low or a limit"),
        (["dti>40%"], "40 if they run to 100, or 0.4"),
        (["rate>12"], "Add the per-cent sign"),
        (["dti>lots"], "must be a number"),
        (["risk>2"], '"High", "Low"'),
        (["dti=high", "dti=low"], "both when high and when low"),
    ],
)
def test_a_doubtful_sign_is_refused_with_the_cause(texts, cause):
    with pytest.raises((UserError, DataError), match=cause):
        SUBJECTS.signs(map(split, texts))
