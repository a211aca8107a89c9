import threading

import pytest

from finaudit.serving import supervisor
from tests.support.servers import wait_until


@pytest.mark.parametrize(
    ("program", "ending"), [("false", "ended with code 1"), ("/no/such", "could not start")]
)
def test_a_worker_that_always_dies_is_restarted_ever_more_slowly(
    monkeypatch, caplog, settings, program, ending
):
    settings.REDIS_URL = "redis://127.0.0.1/0"  # so that no broker's file is prepared
    monkeypatch.setattr(supervisor, "worker_command", lambda *_: [program])
    monkeypatch.setattr(supervisor, "SHORTEST_PAUSE", 0.01)

    def said():
        return [line for line in caplog.messages if line.startswith(f"The long worker {ending}")]

    with supervisor.workers(threading.Event()):
        wait_until(lambda: len(said()) >= 4, "four restarts")
    assert [line.split()[-2] for line in said()[:4]] == ["0.01", "0.02", "0.04", "0.08"]
