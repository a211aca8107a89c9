import io
import re
from urllib.parse import urljoin

import numpy as np
import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pypdf import PdfReader

from finaudit.jobs.models import Job
from finaudit.jobs.services import cancel
from finaudit.portfolios.data.columns import change_columns
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from finaudit.readers.observations.mapping import OutcomeKind
from finaudit.risk import services
from finaudit.risk.models import Backtest, Score
from finaudit.risk.workbench import wording
from tests.portfolios.loading import import_frame
from tests.risk.companies import run_ranking
from tests.risk.loans import loans, ranked_loans, trained

PAGES = (
    *("model/", "model/runs/", "model/train/", "model/compare/"),
    *("model/runs/1/performance/", "model/runs/1/drivers/", "model/runs/1/bands/"),
    *("data/", "data/columns/0/", "data/relations/", "data/findings/"),
)


@pytest.fixture
def web(portfolio, manager, client_for):
    """`web(path)` gets a page of the portfolio as its manager, and `web(path, data)` posts to it."""
    client = client_for(manager)

    def send(path, data=None, **options):
        url = urljoin(f"/portfolios/{portfolio.pk}/", path)
        response = (client.get if data is None else client.post)(url, data, follow=True, **options)
        assert response.status_code == 200
        return response

    return send


def everything(web, portfolio):
    web("data/")
    run_ranking(portfolio)
    card = "".join(
        page.extract_text() for page in PdfReader(io.BytesIO(web("model/runs/1/card/").content)).pages
    )
    return {path: web(path).text for path in PAGES} | {"card": card}


def exported(web):
    return pd.read_csv(io.BytesIO(web("ranking/export/").getvalue()))


def test_an_empty_portfolio_says_what_to_do_next(web):
    assert all(
        '/imports/">' in web(path).text.partition('class="empty"')[2] for path in PAGES if "1" not in path
    )


def test_users_text_stays_text_and_the_card_records_the_run(web, portfolio, auditor):
    name = '<img src=x> #panic("x")'
    run = ranked_loans(portfolio, auditor, loans().rename(columns={"debt": name})).run
    pages = everything(web, portfolio)
    card = pages.pop("card")
    assert not any("<img src=x>" in page for page in pages.values())
    assert "Probability of “bad”" in pages["model/"]
    assert all(text in card for text in (name, run.snapshot.sha256, run.model_sha256, "scikit-learn"))


def test_the_card_and_the_summary_name_the_columns_that_never_reached_the_run(web, portfolio, auditor):
    table = loans().assign(gender=["female", "male"] * 150)
    upload = upload_file(
        user=auditor, portfolio=portfolio, file=ContentFile(table.to_csv(index=False).encode(), "l.csv")
    )
    confirm_import(user=auditor, upload=upload)
    run_ranking(portfolio)
    change_columns(user=auditor, portfolio=portfolio, columns={"noise": {"included": False}})
    run_ranking(portfolio)
    first, second = (wording.unread_columns(run) for run in portfolio.runs.order_by("number"))
    assert [sentence.split(". ")[0] for sentence in first] == ["Not imported: gender"]
    assert second == ["Left out in the column settings: noise.", *first]
    pages = everything(web, portfolio)
    assert all("gender. It is a personal characteristic" in pages[name] for name in ("model/", "card"))


def test_a_ranking_without_outcomes_is_explained_and_offers_no_models(web, portfolio, auditor):
    ranked_loans(portfolio, auditor, loans(known=0))
    pages = everything(web, portfolio)
    assert "looks for unusual figures" in pages["model/"]
    assert "Change the concern" in pages["model/"]
    assert "need outcomes" in pages["model/train/"]
    assert "cannot be validated" in pages["card"]
    web("model/runs/1/bands/", {"high": 99, "medium": 90})
    assert run_ranking(portfolio).cutoffs == {"high": 0.99, "medium": 0.9}


def test_a_model_like_chance_offers_the_ranking_without_outcomes_and_a_way_back(web, portfolio, auditor):
    ranked_loans(portfolio, auditor, loans().assign(bad=loans(seed=5).bad))
    assert re.search("cannot be told from chance", page := web("model/").text)
    assert "Rank without outcomes" in page
    web("model/runs/1/vary/", {"outcomes": "ignore"})
    assert run_ranking(portfolio).run.scale.meaning == "percentile"
    assert "Learn from the outcomes again" in web("model/").text
    web("model/runs/2/vary/", {"outcomes": "use"})
    assert run_ranking(portfolio).run.scale.meaning == "probability"


def test_a_leak_is_named_can_be_included_and_is_then_called_implausible(web, portfolio, auditor):
    ranked_loans(portfolio, auditor, loans().assign(recovered=loans().bad * 7))
    assert "recovered is left out" in web("model/").text
    assert "Left out of the model" in everything(web, portfolio)["data/"]
    web("model/runs/1/vary/", {"column": "recovered"})
    run_ranking(portfolio)
    assert re.search("implausibly well.*recovered", web("model/").text)


def test_new_rows_in_another_unit_show_as_drift(web, portfolio, ranking, auditor):
    ranked_loans(portfolio, auditor, loans(400, known=0, seed=1).eval("debt = debt * 1000"))
    pages = everything(web, portfolio)
    assert all("debt seems to be in another unit" in pages[path] for path in ("model/", "data/findings/"))


def test_losses_are_reported_beside_zero_and_banded_by_amount(web, portfolio, auditor):
    ranked_loans(portfolio, auditor, loans().eval("lost = bad * (500 + 50 * income)"), loss="lost")
    pages = everything(web, portfolio)
    assert "% of the losses." in pages["model/"]
    page = pages["model/runs/1/performance/"]
    assert all(text in page for text in ("Always zero", "Always the mean", "Predicted against actual"))
    web("model/runs/1/bands/", {"high": 200, "medium": 50})
    current = run_ranking(portfolio)
    assert all((score.band == "high") == (score.expected_loss >= 200) for score in current.scores.all())


@pytest.mark.parametrize("kind", [OutcomeKind.CLASSES, OutcomeKind.NUMBER])
def test_classes_and_numbers_reach_the_ranking_entity_export_and_back_test(web, portfolio, auditor, kind):
    table = loans().eval("bad = debt - income + noise / 3")
    if kind == OutcomeKind.CLASSES:
        table["bad"] = pd.cut(table.bad, [-9, 0, 1.5, 9], labels=["AAA", "BB", "CCC"]).astype(str)
    ranked_loans(portfolio, auditor, table.assign(bad=table.bad[:200]), outcome_kind=kind)
    pages, export = everything(web, portfolio), exported(web)
    top = Score.objects.listed_in(portfolio).first()
    entity = web(f"/entities/{top.entity_id}/").text
    truth = table.set_index("loan").bad[export.loan].to_numpy()
    if kind == OutcomeKind.CLASSES:
        assert "Probability that “bad” is CCC" in web("ranking/").text
        assert "Probability of each class" in entity
        assert "Telling the classes apart" in pages["model/runs/1/performance/"]
        assert np.allclose(export.probability_CCC, export.score)
        assert (export.likeliest_class == truth).mean() > 0.7
    else:
        assert "Predicted value" in entity
        assert "Errors in the predicted value" in pages["model/runs/1/performance/"]
        assert np.corrcoef(export.predicted, truth)[0, 1] > 0.9
        web("model/train/", {"regressor": "linear"})
    ranked_loans(portfolio, auditor, table, outcome_kind=kind)
    assert Backtest.objects.get(run__number=1).result["auc"]["value"] > 0.9


def test_sampled_reasons_are_labelled(web, portfolio, ranking, manager):
    entity = f"/entities/{ranking.scores.first().entity_id}/"
    assert "sampled" not in web(entity).text + web("ranking/").text
    trained(portfolio, manager, activate=True, model="knn")
    assert all("are sampled" in web(path).text for path in (entity, "ranking/", "model/"))


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"model": "knn", "imbalance": "weights"}, "takes no class weights"),
        ({"model": "tree", "tree_depth": 40}, "less than or equal to 8"),
        ({"model": "lda", "components": 50}, "only 3 features"),
        ({"model": "lda", "validation": "forward"}, "earlier and in later periods"),
        ({"model": "logistic", "penalty": "none", "logistic_strength": 2}, "has no parameter"),
        ({"model": "perceptron"}, "Select a valid choice"),
    ],
)
def test_impossible_settings_are_refused_in_the_form(web, ranking, chosen, message):
    assert message in web("model/train/", chosen).text
    assert not Job.objects.filter(kind=services.TRIAL).exists()


def test_a_cut_off_flags_as_many_as_it_promised_and_is_suggested_from_costs(web, portfolio, ranking):
    context = web("model/runs/1/bands/?point=20").context
    (_, high, medium), _ = context["offers"]
    web("model/runs/1/bands/", {"high": high, "medium": medium})
    assert run_ranking(portfolio).counts["high"] == context["today"] > 0
    assert "too few to say" in web("model/runs/1/bands/?point=3").text
    assert web("model/runs/1/bands/?miss=1000000&false_alarm=1").context["at"].missed == 0
    assert web("model/runs/1/bands/?miss=1&false_alarm=1000000").context["at"].false_alarms == 0
    assert "Give both costs" in web("model/runs/1/bands/?miss=5").text
    assert "no higher than the high band" in web("model/runs/1/bands/", {"high": 5, "medium": 50}).text


def test_a_model_on_the_leaderboard_trains_to_the_same_figure(web, portfolio, ranking, manager):
    services.compare(user=manager, portfolio=portfolio, models=["lda", "tree"])
    run_ranking(portfolio)
    entries = web("model/compare/").context["comparison"].result["entries"]
    form = web(f"model/train/?compared={entries[1]['name']}").context["form"]
    web("model/train/", {field.name: field.value() for field in form if field.value()})
    run_ranking(portfolio)
    assert portfolio.runs.get(number=2).summary["auc"] == entries[1]["auc"]


def test_the_data_is_described_once_for_each_version(web, portfolio, ranking, manager):
    web("data/")
    cancel(user=manager, job=Job.objects.get(kind=services.EXPLORE))
    assert "Describe the data again" in web("data/").text
    web("data/describe/", {})
    everything(web, portfolio)
    ranked_loans(portfolio, manager, loans(20, known=0, seed=1))
    assert "before its latest change" in web("data/").text
    assert "of 320 entities" in everything(web, portfolio)["data/"]
    assert Job.objects.filter(kind=services.EXPLORE, state="succeeded").count() == 2


def test_no_page_scans_observations_or_scores(web, portfolio, ranking):
    everything(web, portfolio)
    with CaptureQueriesContext(connection) as queries:
        web("model/runs/1/bands/?point=5")
        sql = [query["sql"] for path in PAGES if web(path) for query in queries]
    assert sql
    scans = [query for query in sql if not re.search("LIMIT 1$|cases_dismissal|AS spans$", query)]
    assert not [query for query in scans if re.search("portfolios_observation|risk_score", query)]


def test_percentages_are_described_as_the_file_wrote_them(web, portfolio, auditor):
    table = loans().assign(rate=["5%", "11.7%", "20%"] * 100)
    import_frame(user=auditor, portfolio=portfolio, frame=table[["loan", "rate", "income"]], name="loans.csv")
    pages = everything(web, portfolio)
    assert "11.70%" in pages["data/"]
    assert all(text in pages["data/columns/0/"] for text in ("5.00%", "20.00%", '"11.7%"'))


def test_the_boundary_of_a_large_table_is_drawn_on_some_of_its_entities(
    portfolio, auditor, ranking, monkeypatch
):
    monkeypatch.setattr("finaudit.risk.workbench.studies.BOUNDARY_ROWS", 100)
    job = services.draw_boundary(user=auditor, run=ranking.run, x="debt", y="income")
    run_ranking(portfolio)
    job.refresh_from_db()
    drawn = {round(debt, 4) for debt, _, _ in job.result["points"]}
    assert len(drawn) > 50
    assert drawn <= {round(debt, 4) for debt in loans().debt[::3]}
