"""Real worker processes, killed and stopped in the middle of a job."""

import psutil
import pytest

from finaudit.jobs.isolation import FEED_JOBS, NICENESS
from tests.support.mail import write_certificate
from tests.support.servers import free_port, redis_server, wait_until

ENQUEUE = "from finaudit.jobs.services import enqueue; enqueue('gated.{}')"
OUTCOME = (
    "job = Job.objects.get(kind='gated.long');"
    "print(job.state, job.attempts, Event.objects.filter(action='gated.published').count())"
)


@pytest.fixture
def gated(installation):
    installation.env["DJANGO_SETTINGS_MODULE"] = "tests.serving.gated.settings"
    return installation


def next_worker(gated):
    """The process that next starts the long job."""
    [note] = wait_until(lambda: list(gated.folder.glob("started-by-*")), "the job to start")
    note.unlink()
    return psutil.Process(int(note.name.rpartition("-")[2]))


def finish(gated):
    (gated.folder / "gate").touch()
    wait_until((gated.folder / "long-done").exists, "the job to finish")
    return gated.shell(OUTCOME)


def test_a_job_outlives_a_stop_and_two_kills_and_finishes_once(gated):
    up = gated.up()
    gated.shell(f"{ENQUEUE.format('long')}; enqueue('gated.short')")
    next_worker(gated)
    wait_until((gated.folder / "short-done").exists, "the short job to pass the long one")

    children = up.children(recursive=True)
    up.terminate()
    assert up.wait() == 0
    assert not any(child.is_running() for child in children)

    gated.up()
    next_worker(gated).kill()  # the supervisor replaces it
    next_worker(gated)
    gated.stop()  # kill -9 of everything

    gated.up()
    assert finish(gated) == "succeeded 3 1"
    assert gated.run("verify").returncode == 0


def test_a_long_job_passes_another_portfolios_and_upkeep_gives_way(gated):
    gated.up()
    start = "from finaudit.jobs.services import enqueue; enqueue('gated.long', portfolio={}, upkeep={})"
    new = "Portfolio.objects.create(name='One')"
    gated.shell(start.format(new, True))
    upkeep = next_worker(gated)
    gated.shell(start.format(new.replace("One", "Two"), False))
    next_worker(gated)
    assert upkeep.nice() == NICENESS

    gated.shell(start.format("Portfolio.objects.get(name='One')", False))
    next_worker(gated)
    assert not upkeep.is_running()
    (gated.folder / "gate").touch()
    next_worker(gated)  # the upkeep, again


def test_a_portfolio_that_is_being_fed_leaves_a_process_ready_for_others(gated):
    (gated.folder / "gate").touch()
    up = gated.up()
    gated.shell(
        "from finaudit.jobs.services import enqueue; fed = Portfolio.objects.create(name='Fed')\n"
        f"for _ in range({FEED_JOBS}): enqueue('gated.long', portfolio=fed)"
    )

    def ready():
        return [
            one for one in up.children(recursive=True) if "--isolated --queue long" in " ".join(one.cmdline())
        ]

    wait_until(lambda: len(ready()) == 2, "a second process")


@pytest.mark.slow
def test_separate_processes_on_postgresql_survive_an_absent_redis_and_a_kill(gated, postgresql_url):
    redis_port = free_port()
    gated.env |= {"DATABASE_URL": postgresql_url, "REDIS_URL": f"redis://127.0.0.1:{redis_port}/0"}
    scheduler = gated.start("scheduler")
    worker = gated.start("worker")
    web = gated.up("web")
    gated.shell(ENQUEUE.format("long"))
    with redis_server(redis_port):
        next_worker(gated).kill()
        next_worker(gated)
        assert finish(gated) == "succeeded 2 1"
        for process in (web, worker, scheduler):
            process.terminate()
        assert [process.wait() for process in (web, worker, scheduler)] == [0, 0, 0]
    assert not (gated.home / "finaudit.sqlite3").exists()


def test_redis_over_tls_is_used_only_with_a_trusted_certificate_of_that_name(installation, tmp_path):
    write_certificate(certificate := tmp_path / "redis.pem")
    wake = (
        "from finaudit.celery import send_wake_up\n"
        "try: send_wake_up('short'); print('sent')\n"
        "except Exception as error: print(error)"
    )
    with redis_server(certificate=certificate) as url:
        installation.env["REDIS_URL"] = url
        assert "self-signed certificate" in installation.shell(wake)
        installation.env["REDIS_URL"] = f"{url}?ssl_ca_certs={certificate}"
        assert installation.shell(wake) == "sent"
        installation.env |= {
            "REDIS_URL": url.replace("127.0.0.1", "localhost"),
            "SSL_CERT_FILE": str(certificate),
        }
        assert "Hostname mismatch" in installation.shell(wake)
