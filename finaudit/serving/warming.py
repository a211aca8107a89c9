"""Load the numerical libraries once the server is answering, so that no page has to wait for them."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

DELAY_SECONDS = 2
MODULES = (
    "finaudit.portfolios.data.tables",
    "finaudit.risk.stored_runs",
    "scoring.outcomes.training",
    "finaudit.peers.comparison",
)


def warm() -> None:
    for name in MODULES:
        import_module(name)
    gc.collect()
    gc.freeze()  # or each full collection would hold up every request while it walks the libraries' objects


@contextmanager
def warming() -> Iterator[None]:
    timer = threading.Timer(DELAY_SECONDS, warm)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
