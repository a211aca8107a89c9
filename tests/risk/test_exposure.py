"""What the preview asks for the ranking, and money on the pages, in the export and in the API."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from finaudit.cases.services.opening import open_case
from finaudit.risk import services
from finaudit.risk.models import Score
from scoring.options import SettingError
from tests.api.calling import Caller
from tests.portfolios.loading import load_frame, previewed
from tests.risk.companies import run_ranking
from tests.risk.loans import loans, ranked_loans, trained
from tests.scoring.loans import borrowers


def confirmed(client, user, portfolio, table, **answers):
    upload = previewed(
        user=user, portfolio=portfolio, file=ContentFile(table.to_csv(index=False).encode(), "book.csv")
    )
    page = client.get(upload.get_absolute_url()).text
    url = reverse("portfolios:import-confirm", args=[portfolio.pk, upload.pk])
    client.post(url, {"seen": upload.job_id, **answers})
    return page, run_ranking(portfolio)


def test_the_preview_asks_when_outcomes_are_known_and_later_imports_keep_the_answer(
    portfolio, manager, client_for
):
    data, client = borrowers(60, years=3), client_for(manager)
    table = pd.DataFrame({"id": data.keys, "year": data.period_end.dt.year, "default": data.outcome}).join(
        data.columns
    )
    page, first = confirmed(client, manager, portfolio, table, outcome_known_after="12", exposure="")
    assert "How many months after its period" in page
    for name in ("outcome_known_after", "exposure"):  # Or the button would say "Check again", and import.
        assert re.search(f'<[^>]+name="{name}"[^>]+data-not-read', page)
    assert (first.run.number, first.run.settings["outcome_known_after"]) == (1, 12)

    _, second = confirmed(client, manager, portfolio, table, outcome_known_after="", exposure="Debt")
    assert (second.run.settings["outcome_known_after"], second.run.exposure) == (12, "Debt")
    assert (
        'name="outcome_known_after" value="12"' in client.get(reverse("risk:train", args=[portfolio.pk])).text
    )

    trained(portfolio, manager, activate=True, model="lda")
    assert services.active_settings(portfolio).outcome_known_after is None


def test_money_is_ranked_and_totalled_for_each_band_and_filter(portfolio, manager, client_for):
    table = loans().assign(balance=np.random.default_rng(0).lognormal(9, 1, 300).round(2))
    table.loc[299, "balance"] = np.nan
    before = ranked_loans(portfolio, manager, table.assign(lost=table.bad * 40), loss="lost", currency="EUR")
    client, page, api = client_for(manager), f"/portfolios/{portfolio.pk}/ranking/", Caller(manager)
    assert "in the unit of “lost”" in client.get(page).text
    assert api.get(f"portfolios/{portfolio.pk}/totals/")["whole"]["expected_loss"] is None
    services.save_bands(user=manager, run=before.run, high=30, medium=20)
    run_ranking(portfolio)
    with pytest.raises(SettingError, match="no column of amounts"):
        trained(portfolio, manager, exposure="balanse")

    trained(portfolio, manager, activate=True, exposure="balance")
    assert not run_ranking(portfolio).has_saved_bands
    for query in ({}, {"band": "high"}, {"q": "L0-25"}, {"period": "all"}):
        rows = pd.DataFrame(api.all(f"portfolios/{portfolio.pk}/scores/", **query))
        totals = api.get(f"portfolios/{portfolio.pk}/totals/", **query)
        sums = {"rows": len(rows), **rows[["expected_loss", "exposure"]].sum()}
        assert totals["shown"] == pytest.approx(sums)
        assert totals["bands"]["high"]["exposure"] == pytest.approx(rows.exposure[rows.band == "high"].sum())
        assert rows.expected_loss.dropna().is_monotonic_decreasing
    assert totals["unit"] == "in EUR"
    assert (rows.expected_loss / rows.score / rows.exposure).dropna().tolist() == pytest.approx(
        [0.4] * 299, abs=0.01
    )

    text = client.get(page).text
    assert "Totals, in EUR" in text
    assert "leave out 1 row" in text
    *_, last = csv.DictReader(io.StringIO(client.get(f"{page}export/").getvalue().decode()))
    assert (last["band"], last["exposure"], last["reason_1"][:13]) == ("not assessed", "", "Lacks balance")
    for score in (Score.objects.listed_in(portfolio).first(), Score.objects.listed_in(portfolio).last()):
        assert "in EUR" in client.get(score.entity.get_absolute_url()).text
        assert api.get(f"entities/{score.entity_id}/score/")["exposure"] == score.exposure
        case = open_case(user=manager, engagement=portfolio.engagements.get(), entity=score.entity)
        assert ("Its expected loss was" in client.get(case.get_absolute_url()).text) == bool(score.exposure)
    (now,) = api.post(f"portfolios/{portfolio.pk}/score/", {"rows": [{"debt": 1, "income": 0}]})["results"]
    assert (now["band"], now["expected_loss"]) == ("not assessed", None)
    for path in ("", "bands/", "performance/"):
        assert client.get(run_ranking(portfolio).run.get_absolute_url() + path).status_code == 200


def test_a_manager_sets_and_clears_the_exposure_without_outcomes(portfolio, manager, auditor, client_for):
    load_frame(portfolio, manager, loans(60).drop(columns="bad").assign(balance=range(60)), key="loan")
    run_ranking(portfolio)
    services.set_own_signs(user=manager, portfolio=portfolio, typed=[("debt", "high", "")])
    client, totals = client_for(manager), f"portfolios/{portfolio.pk}/totals/"
    for column, total in (("balance", 1770), ("", None)):
        page = reverse("risk:bands", args=[portfolio.pk, run_ranking(portfolio).run.number])
        assert "Set the exposure" in client.get(page).text
        assert client_for(auditor).post(page, {"exposure": column}).status_code == 403
        assert "Select a valid choice" in client.post(page, {"exposure": "balanse"}).text
        client.post(page, {"exposure": column})
        assert len(run_ranking(portfolio).run.settings["riskier"]) == 1
        assert Caller(manager).get(totals)["whole"]["exposure"] == total
