"""Hosts that share nothing but PostgreSQL, Redis, an S3 bucket and their settings."""

import json

import psycopg
import pytest

from tests.operations.test_restoring import KEPT, START, succeeds
from tests.support.servers import s3_server, wait_until

UPLOAD = """
from django.core.files.base import ContentFile
from finaudit.demo.companies import generate_companies
from finaudit.portfolios.services import create_portfolio
from finaudit.portfolios.imports.uploads import confirm_import, upload_file

user, _ = User.objects.get_or_create(email="ann@example.com")
for seed in {seeds}:
    portfolio = create_portfolio(user=user, name=f"Generated {{seed}}")
    file = ContentFile(generate_companies(60, 4, seed).table.to_csv(index=False).encode(), "companies.csv")
    confirm_import(user=user, upload=upload_file(user=user, portfolio=portfolio, file=file))
"""
READ = """
from django.test import Client
from finaudit.risk.stored_runs import load_model

client = Client(headers={"host": "localhost"})
client.force_login(User.objects.get())
pages = [client.get(p.entities.first().get_absolute_url()).status_code for p in Portfolio.objects.all()]
print(set(pages), all(map(load_model, ModelRun.objects.all())))
"""
ANALYSES = {"risk.train", "peers.segment"}


@pytest.fixture
def shared(postgresql_url, redis_url):
    with s3_server() as bucket:
        yield bucket | {
            "DATABASE_URL": postgresql_url,
            "REDIS_URL": redis_url,
            "FINAUDIT_SECRET_KEY": "k1" * 32,
        }


def kinds_run_by(host):
    lines = [json.loads(line) for line in host.output.splitlines() if line.startswith("{")]
    return {line["kind"] for line in lines if line.get("state") == "succeeded"}


@pytest.mark.slow
def test_trainings_and_segmentations_spread_over_two_workers(new_installation, shared, tmp_path):
    web, *workers = (new_installation(name, **shared) for name in ("web", "one", "two"))
    web.start("scheduler")
    with psycopg.connect(shared["DATABASE_URL"], autocommit=True) as database:

        def states():
            # Confirming a file at once cancels its preview.
            jobs = database.execute("SELECT state FROM jobs_job WHERE kind <> 'portfolios.preview'")
            return {state for (state,) in jobs}

        def start(host):
            process = host.start("worker")
            wait_until(lambda: "Ctrl-C" in host.output, "the worker", seconds=300)
            return process

        def analyse(*seeds):
            web.shell(UPLOAD.format(seeds=seeds))
            wait_until(lambda: not states() & {"queued", "running"}, "the jobs", seconds=600)
            assert states() == {"succeeded"}

        # Which of two workers takes a job is chance, so each also has a turn alone.
        first = start(workers[0])
        analyse(0)
        start(workers[1])
        analyse(1, 2)
        first.terminate()
        assert first.wait() == 0
        analyse(3)
    assert [kinds_run_by(host) & ANALYSES for host in workers] == [ANALYSES, ANALYSES]
    assert web.shell(READ) == "{200} True"
    stored = {path.name for host in (web, *workers) for path in host.home.rglob("*")}
    assert {name for name in stored if not name.startswith("trail-head-")} == set()

    succeeds(web, "backup", tmp_path / "backup.zip")
    elsewhere = new_installation("elsewhere", **shared | {"DATABASE_URL": "", "S3_PREFIX": "restored"})
    succeeds(elsewhere, "restore", tmp_path / "backup.zip")
    assert elsewhere.shell(READ) == "{200} True"


def test_a_host_without_the_key_or_the_files_does_not_start(new_installation, postgresql_url):
    first, second = (new_installation(name, DATABASE_URL=postgresql_url) for name in ("first", "second"))
    first.shell(START)
    refusal = second.run("worker").stderr
    assert ("another secret key" in refusal, f"secret_key back in {second.home}" in refusal) == (True, True)
    second.env["FINAUDIT_SECRET_KEY"] = (first.home / "secret_key").read_text()
    assert "files are not in" in second.run("worker").stderr
    assert "files are not in" in second.run("backup", "incomplete.zip").stderr

    second.env["FINAUDIT_ADOPT"] = "1"
    second.shell(START)
    assert "files are not in" in first.run("worker").stderr


def test_a_worker_that_shares_no_broker_still_finds_its_jobs(new_installation, postgresql_url):
    shared = {"DATABASE_URL": postgresql_url, "FINAUDIT_SECRET_KEY": "k" * 50}
    web, worker = (new_installation(name, **shared) for name in ("web", "worker"))
    web.up("web")
    assert f"its database at DATABASE_URL and its files in {web.home / 'files'}" in web.output
    worker.home.mkdir()
    (worker.home / "files").symlink_to(web.home / "files")
    worker.start("worker", "--queue", "short")
    with psycopg.connect(postgresql_url, autocommit=True) as database:

        def ended():
            return database.execute("SELECT count(*) FROM jobs_job WHERE state = 'succeeded'").fetchone()[0]

        enqueue = "from finaudit.jobs.scheduler import enqueue_periodic; enqueue_periodic()"
        web.shell(enqueue)
        wait_until(ended, "a job that the worker may have found as it started")
        wait_until(
            lambda: not database.execute("SELECT 1 FROM jobs_job WHERE finished_at IS NULL").fetchone(),
            "the other jobs",
        )
        database.execute("DELETE FROM jobs_job")
        web.shell(enqueue)
        wait_until(ended, "a job of which no wake-up told it")


def test_a_database_user_without_rights_is_told_so(installation, postgresql_url):
    name = postgresql_url.rpartition("/")[2]
    with psycopg.connect(postgresql_url, autocommit=True) as database:
        database.execute(f"CREATE ROLE {name} LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        installation.env["DATABASE_URL"] = postgresql_url.replace("postgres@", f"{name}@")
        refusals = [installation.run("worker"), installation.run("restore", KEPT)]
        database.execute("CREATE TABLE django_migrations (id int, app text, name text, applied timestamptz)")
        refusals.append(installation.run("verify"))
    assert [(done.returncode, "must own the database" in done.stderr) for done in refusals] == [(2, True)] * 3
