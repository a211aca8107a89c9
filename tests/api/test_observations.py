import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from finaudit.api import endpoint
from finaudit.portfolios.models import Import
from tests.portfolios.loading import run_imports

ROWS = [{"client": f"{n:05}", "year": 2024, "revenue": 100.5 + n, "cash": 7 * n % 11} for n in range(12)]
ROWS[0]["revenue"] = "100.5"  # a column may mix numbers and their text


@pytest.fixture
def path(portfolio):
    return f"portfolios/{portfolio.pk}/observations/"


def upsert(api, path, rows, **options):
    response = api.send("post", path, {"rows": rows, **options})
    assert response.status_code == 202, response.content
    run_imports()
    assert api.get(response["Location"].removeprefix("/api/v1/"))["state"] == "succeeded"


def test_an_upsert_changes_only_what_it_names(api, path, portfolio):
    upsert(api, path, ROWS, key="client", period="year")
    moment = timezone.now().isoformat()
    upsert(api, path, [{"client": "00003", "year": 2024, "cash": 99}])
    assert len(api.all(path, page_size=5)) == 12
    (changed,) = api.all(path, updated_since=moment)
    assert (changed["key"], changed["values"]) == ("00003", {"revenue": 103.5, "cash": 99})
    entities = api.all(f"portfolios/{portfolio.pk}/entities/", updated_since=moment)
    assert [entity["key"] for entity in entities] == ["00003"]


def test_a_value_is_corrected_as_it_was_read(api, path):
    upsert(api, path, [row | {"cash": 1234.5} for row in ROWS], key="client")
    (read,) = api.all(path, key="00001")
    correction = {
        "period_end": read["period_end"],
        "column": "cash",
        "seen": 1234.5,
        "reason": "Typed wrongly",
    }
    api.post(f"entities/{read['entity']}/corrections/", correction | {"value": 1234}, 204)
    api.post(f"entities/{read['entity']}/corrections/", correction | {"value": None}, 409)
    assert api.all(path, key="00001")[0]["values"]["cash"] == 1234


def test_bad_cells_refuse_the_whole_batch_by_row_and_field(api, path):
    rows = [*ROWS[:10], ROWS[10] | {"cash": "lots"}, ROWS[11] | {"revenue": "1.2.3"}]
    problem = api.post(path, {"rows": rows, "key": "client"}, 422)
    assert [(error["row"], error["field"]) for error in problem["errors"]] == [(11, "cash"), (12, "revenue")]
    assert not Import.objects.exists()


def test_rows_without_the_usual_key_are_not_guessed_at(api, path):
    upsert(api, path, ROWS, key="client")
    assert (
        api.post(path, {"rows": [{"id": "X", "year": 2024, "cash": 1}]}, 422)["errors"][0]["field"] == "key"
    )


def test_a_retry_under_its_key_does_nothing_more(api, path):
    body = {"rows": ROWS, "key": "client"}
    api.post(path, body | {"key": "nothing"}, 422, Idempotency_Key="k")
    first, again = (api.send("post", path, body, Idempotency_Key="k") for _ in range(2))
    assert (again.status_code, again.json(), again["Location"]) == (202, first.json(), first["Location"])
    assert Import.objects.count() == 1
    assert "different request" in api.post(path, {"rows": ROWS[1:]}, 422, Idempotency_Key="k")["detail"]


def test_a_file_is_uploaded_once_confirmed_and_undone(api, path, portfolio):
    def upload():
        file = SimpleUploadedFile("a.csv", b"ref,turnover,lost\nA,5,1\nB,6,0\nC,9,\n")
        return api.post(
            f"portfolios/{portfolio.pk}/imports/", {"file": file}, 201, form=True, Idempotency_Key="f"
        )

    draft = upload()["id"]
    assert upload()["id"] == draft
    api.post(f"imports/{draft}/confirm/", {"key": "ref", "outcome": "lost"}, 202)
    run_imports()
    assert [row["values"]["lost"] for row in api.all(path)] == ["yes", "no", None]
    api.post(f"imports/{draft}/undo/", status=202)
    run_imports()
    assert api.all(path) == []


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ('{"rows": [', 400),
        ('{"rows": [{"a": NaN}]}', 400),
        ('{"rows": [{"a": 1e999}]}', 400),
        ('{"rows": [{"a": "\\u0000"}]}', 400),
        ('{"rows": [{"a": "\\ud800"}]}', 400),
        pytest.param("[" * 5000 + "]" * 5000, 400, id="deep"),
        ('{"rows": [{"a": [1]}]}', 422),
        ('{"rows": [{"a": 1}], "kye": "a"}', 422),
        ("[]", 422),
        ("null", 422),
        pytest.param(json.dumps({"rows": [{}] * 100_001}), 413, id="many"),
    ],
)
def test_every_refusal_is_a_problem_document(api, path, body, status):
    response = api.send("post", path, body)
    assert (response["Content-Type"], response.json()["status"]) == ("application/problem+json", status)


def test_a_body_past_the_limit_is_not_read(api, path, monkeypatch):
    monkeypatch.setattr(endpoint, "LARGEST_BATCH", 100)
    api.post(path, {"rows": ROWS}, 413)


def test_a_page_costs_the_same_queries_at_any_size(api, path):
    upsert(api, path, ROWS, key="client")

    def queries(size):
        with CaptureQueriesContext(connection) as made:
            assert len(api.get(path, page_size=size)["results"]) == size
        return len(made)

    assert queries(1) == queries(12)


@pytest.mark.parametrize("role", ["outcome", "loss"])
def test_a_column_that_becomes_the_answer_is_no_longer_an_input(api, path, portfolio, role):
    rows = [row | {"late": n % 2} for n, row in enumerate(ROWS)]
    upsert(api, path, rows[:6], key="client", columns=[{"name": "late", "role": "figure"}])
    upsert(api, path, rows, **{role: "late"})
    upsert(api, path, [rows[11] | {"cash": 99}])
    portfolio.refresh_from_db()
    assert [column.name for column in portfolio.schema.columns if column.is_input] == ["revenue", "cash"]
    assert api.all(path, key="00011")[0]["values"]["late"] == {"outcome": "yes", "loss": 1}[role]


def test_requests_work_as_people_first_type_them(api, path):
    upsert(api, path, ROWS[:6], key="client")
    api.post(path.rstrip("/"), ROWS[6:], 202)
    run_imports()
    assert len(api.get(f"{path}?updated_since=2020-01-01T00:00:00.5+01:00")["results"]) == 12
    assert "dmy, mdy" in api.post(path, {"rows": ROWS, "date_order": "uk"}, 422)["detail"]


@pytest.mark.parametrize("item", ["{}", "[]", "0", '"{:"'])
def test_a_flood_of_tiny_rows_is_refused_before_it_is_parsed(api, path, monkeypatch, item):
    monkeypatch.setattr(endpoint.orjson, "loads", None)
    api.post(path, f'{{"rows": [{f"{item}," * 2_300_000}{item}]}}', 413)


def test_braces_in_text_are_no_rows(api, path):
    api.post(path, {"rows": [row | {"note": '\\"{[,' * 30_000} for row in ROWS], "key": "client"}, 202)


def test_limits_hold_for_posted_rows_as_for_files(api, path, monkeypatch):
    monkeypatch.setattr("finaudit.portfolios.imports.column_matching.MAX_COLUMNS", 3)
    upsert(api, path, ROWS, key="client", period="year")
    assert "4 columns" in api.post(path, [ROWS[0] | {"a": 1.5, "b": 2.5}], 422)["detail"]
    long = ROWS[1] | dict.fromkeys("ab", "x" * 3 * 1024**2)
    assert "Row 2 holds more than the limit of 4 MB" in api.post(path, [ROWS[0], long], 422)["detail"]
    assert "cells" in api.post(path, [{f"c{n % 1000}": 1} for n in range(33_000)], 413)["detail"]


def test_a_row_cannot_pass_the_limit_a_column_at_a_time(api, path, monkeypatch):
    monkeypatch.setattr("finaudit.portfolios.data.rows.MAX_ROW_BYTES", 100)
    upsert(
        api,
        path,
        [row | {"sector": "ab"[n % 2], "region": "cd"[n % 2]} for n, row in enumerate(ROWS)],
        key="client",
    )
    upsert(api, path, [{"client": "00001", "year": 2024, "sector": "x" * 60}])
    job = api.send("post", path, [{"client": "00001", "year": 2024, "region": "y" * 60}])["Location"]
    run_imports()
    assert "more than the limit" in api.get(job.removeprefix("/api/v1/"))["error"]
    (read,) = api.all(path, key="00001")
    assert read["values"]["region"] == "d"
    correction = {"period_end": read["period_end"], "column": "region", "seen": "d", "reason": "Longer"}
    refusal = api.post(f"entities/{read['entity']}/corrections/", correction | {"value": "y" * 60}, 422)
    assert "more than the limit" in refusal["detail"]


def test_one_posted_row_keeps_little(api, path, portfolio, run_jobs):
    for key in "ABC":
        row = {"id": key, **{f"figure {n}": n + 0.5 for n in range(40)}}
        api.post(path, {"key": "id", "rows": [row]}, 202)
        run_jobs()
    upload, version = portfolio.imports.latest("pk"), portfolio.versions.get(number=3)
    assert upload.file.size < 4096
    assert len(json.dumps([upload.options, upload.figures_mapping, version.schema])) < 3000
    assert len(upload.portfolio.schema_at(3).columns) == 40


def test_a_stored_batch_says_how_it_was_read_without_a_second_copy_of_its_cells(api, path, portfolio):
    upsert(api, path, ROWS, key="client", period="year")
    mapping = api.get(f"imports/{portfolio.imports.get().pk}/")["mapping"]
    assert [column["role"] for column in mapping["columns"]] == ["key", "period", "figure", "figure"]
    assert "100.5" not in json.dumps(mapping)
