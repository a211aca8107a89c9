import csv
import json
from io import BytesIO

import pytest
from openpyxl import load_workbook

from finaudit.risk.services import retrain
from tests.api.calling import Caller
from tests.risk.companies import companies, ranked, run_ranking


def records(frame):
    return json.loads(frame.to_json(orient="records", double_precision=15))


@pytest.mark.parametrize("method", ["supervised", "concern"])
def test_scoring_now_equals_importing_with_a_blank_outcome(api, auditor, viewer, portfolio, method):
    table, base = companies(300), f"portfolios/{portfolio.pk}/"
    if method == "concern":
        table = table.drop(columns="Failed")
    blank = {"Failed": None} if "Failed" in table else {}
    latest = table.Year == table.Year.max()
    before = ranked(portfolio, auditor, table[~latest])
    assert before.run.summary["method"] == method
    known = records(table[latest].head(3).assign(**blank))
    history = table[table.Company == known[0]["Company"]].tail(2)
    rows = [*known, *records(history.assign(Company="Newcomer", **blank))]

    answer = Caller(viewer, can_write=False).post(f"{base}score/", {"rows": rows})
    assert api.get(base)["observation_count"] == (~latest).sum()
    api.post(f"{base}observations/", {"rows": rows}, 202)
    assert run_ranking(portfolio).run == before.run
    for row, now in zip(rows, answer["results"], strict=True):
        (entity,) = api.all(f"{base}entities/", key=row["Company"])
        stored = api.get(f"entities/{entity['id']}/score/", period_end=f"{row['Year']}-12-31")
        account = stored["explanation"]
        assert (now["score"], now["band"]) == (pytest.approx(stored["score"], rel=1e-6), stored["band"])
        assert now["reasons"] == account["reasons"]
        assert account["base"] + sum(step["amount"] for step in account["steps"]) == pytest.approx(
            now["score"]
        )

    assert "Revenu" in api.post(f"{base}score/", {"rows": [known[0] | {"Revenu": 1}]}, 422)["detail"]
    api.post(f"{base}score/", {"rows": known * 400}, 413)


def test_the_ranking_pages_in_order_and_refuses_to_mix_two(api, auditor, portfolio):
    ranked(portfolio, auditor, companies(1100, 1).drop(columns="Failed"))
    path = f"portfolios/{portfolio.pk}/scores"
    scores = api.all(f"{path}/", page_size=1000)
    assert [score["rank"] for score in scores] == list(range(1, len(scores) + 1))
    flat = csv.DictReader(api.send("get", f"{path}.csv").getvalue().decode("utf-8-sig").splitlines())
    assert [row["Company"] for row in flat] == [score["key"] for score in scores]
    cursor = api.get(f"{path}/", page_size=7)["next_cursor"]
    retrain(user=auditor, portfolio=portfolio)
    run_ranking(portfolio)
    assert "scores.csv" in api.get(f"{path}/", 409, cursor=cursor)["detail"]


def test_a_run_without_outcomes_scores_new_rows_until_they_exceed_a_fifth(api, auditor, portfolio):
    table, base = (
        companies(61, 1)[["Company", "Year"]].assign(Days=lambda t: t.index**2 % 47),
        f"portfolios/{portfolio.pk}/",
    )
    first = ranked(portfolio, auditor, table[:50])
    row = records(table[50:])[0]
    now = api.post(f"{base}score/", row)["results"][0]
    assert api.post(f"{base}score/", {"Year": row["Year"], "Days": row["Days"]})["results"] == [
        now | {"key": ""}
    ]
    assert ranked(portfolio, auditor, table[:60]).run == first.run
    assert [each["score"] for each in api.all(f"{base}scores/", key=row["Company"])] == [
        pytest.approx(now["score"])
    ]
    assert ranked(portfolio, auditor, table).run != first.run


def test_workbooks_are_made_by_a_job_for_a_read_only_token(api, auditor, viewer, portfolio, run_jobs):
    ranked(portfolio, auditor, companies(30, 1).drop(columns="Failed"))
    base, reader = f"portfolios/{portfolio.pk}/", Caller(viewer, can_write=False)
    top = api.all(f"{base}scores/")[0]
    api.post(f"{base}cases/", {"entity": top["entity"]}, 201)
    for name in ("scores", "cases"):
        job = reader.post(f"{base}{name}.xlsx", status=202)
        run_jobs()
        book = load_workbook(BytesIO(reader.send("get", f"jobs/{job['id']}/download/").getvalue()))
        assert top["key"] in list(book.active.values)[1]


def test_a_program_gets_the_data_description_a_boundary_and_the_model_card(api, auditor, portfolio, run_jobs):
    table, description = companies(), f"portfolios/{portfolio.pk}/description/"
    run = f"model-runs/{ranked(portfolio, auditor, table).run_id}/"
    api.get(description, 404)
    api.post(description, status=202)
    x, y, *_ = (axis["code"] for axis in api.get(run)["report"]["details"]["axes"])
    job = api.post(f"{run}boundary/", {"x": x, "y": y}, 202)
    run_jobs()

    assert api.get(description)["result"]["rows"] == len(table)
    assert api.get(f"jobs/{job['id']}/")["result"]
    assert api.send("get", f"{run}card.pdf").getvalue().startswith(b"%PDF")
