"""A real installation, used by a generated client and by the manual's own commands."""

import csv
import os
import re
import subprocess
import sys
from importlib import import_module

import pytest
import requests
from standardwebhooks import Webhook

from tests.support.installation import ROOT, Installation
from tests.support.servers import wait_until


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("api"))
    installation.env["FINAUDIT_WEBHOOK_ALLOW"] = "127.0.0.1"
    try:
        installation.up()
        installation.token = installation.shell(
            "from finaudit.api.tokens.services import issue_token\n"
            "print(issue_token(user=User.objects.create_user('a@example.com'), name='Test', can_write=True))"
        )
        yield installation
    finally:
        installation.stop()


def test_the_walk_in_the_manual_reaches_a_score_and_a_submitted_case(served, tmp_path):
    walk = (ROOT / "docs" / "api.md").read_text().split("## From token to score")[1].split("\n## Tokens")[0]
    _, *steps = re.findall(r"```sh\n(.*?)```", walk, re.DOTALL)  # the first sets these variables
    given = {"API": f"{served.url}/api/v1", "TOKEN": served.token, "no_proxy": "*"}
    command = ["bash", "-euo", "pipefail", "-c", "".join(steps)]
    done = subprocess.run(
        command, env=os.environ | given, cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert '"state":"ranked"' in done.stdout
    assert re.search(r'"key":"NEW",.*"band":"high",.*"reasons":\[\{"text"', done.stdout)
    assert re.search(r'"state":"in_review",.*"conclusion":"cleared"', done.stdout.splitlines()[-1])


def test_a_generated_client_goes_from_a_file_to_a_webhook(
    served, shared_data, receiver, tmp_path, monkeypatch
):
    monkeypatch.setenv("no_proxy", "*")
    (tmp_path / "schema.json").write_bytes(requests.get(f"{served.url}/api/v1/schema/").content)
    (tmp_path / "config.yml").write_text("post_hooks: []")
    options = "--path schema.json --config config.yml --meta none --output-path generated --fail-on-warning"
    subprocess.run(
        [sys.executable, "-m", "openapi_python_client", "generate", *options.split()],
        cwd=tmp_path,
        check=True,
    )
    monkeypatch.syspath_prepend(tmp_path)
    client = import_module("generated").AuthenticatedClient(served.url, served.token, timeout=120)
    models, types = import_module("generated.models"), import_module("generated.types")

    def call(name, *ids, **arguments):
        response = import_module(f"generated.api.{name}").sync_detailed(*ids, client=client, **arguments)
        assert response.status_code < 300, response.content
        return response.parsed

    portfolio = call("portfolios.create_portfolio", body=models.NewPortfolioRequest(name="Polish")).id
    address = f"http://127.0.0.1:{receiver.server_port}/"
    secret = call("webhooks.create_webhook", portfolio, body=models.NewWebhookRequest(url=address)).secret
    with (shared_data / "tasks" / "polish_bankruptcy.csv").open("rb") as file:
        draft = call(
            "imports.upload_file", portfolio, body=models.UploadRequest(types.File(file, "polish.csv"))
        )
    call(
        "imports.confirm_import", draft.id, body=models.ConfirmationRequest(key="company", outcome="bankrupt")
    )
    wait_until(lambda: call("model_runs.list_model_runs", portfolio).results, "the run", seconds=600)

    top = call("scores.list_scores", portfolio, page_size=20).results
    with (shared_data / "tasks" / "polish_bankruptcy.answers.csv").open() as file:
        failed = {key for key, outcome in csv.reader(file) if outcome == "1"}
    assert len(failed & {score.key for score in top}) >= 10
    case = call("cases.open_case", portfolio, body=models.NewCaseRequest(entity=top[0].entity))
    assert case.score == top[0].score

    def heard():
        messages = [Webhook(secret).verify(*sent) for sent in receiver.received]
        return {message["type"]: message["data"] for message in messages}

    wait_until(lambda: len(heard()) == 4, "each kind of webhook", seconds=120)
    assert heard()["case.changed"]["case"] == case.id


def test_the_interactive_docs_work_with_nothing_from_elsewhere(served, new_page):
    page = new_page(served.url)
    page.goto("/api/v1/docs/")
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".auth-container input").fill(served.token)
    page.locator(".auth-btn-wrapper .authorize").click()
    page.locator(".btn-done").click()
    page.click("[data-tag=portfolios]")
    operation = page.locator("#operations-portfolios-get_caller")
    operation.click()
    operation.get_by_role("button", name="Try it out").click()
    operation.get_by_role("button", name="Execute").click()
    assert "a@example.com" in operation.locator(".live-responses-table").inner_text()
