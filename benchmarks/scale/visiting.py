"""Ask for each address as a signed-in manager, and for the last page of each list."""

import html
import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.test import Client

from benchmarks.scale.addresses import Address, addresses
from benchmarks.scale.building import team
from benchmarks.scale.metering import Reading, apart, metered, run_jobs
from benchmarks.scale.writes import LASTING
from finaudit.api.tokens.services import issue_token
from finaudit.serving.warming import warm

REPEATS = 4
DESCRIBED_ON_DEMAND = ["risk:data"]
_LAST_PAGE = re.compile(r'href="(\?[^"]*(?:before=|page=\d+))"[^>]*>\s*Last')


def visit_all(pattern: str, slow: bool) -> list[Reading]:
    """Pages share a process, as in a server. Each export has its own, which shows whether it streams."""
    chosen = [address for address in addresses() if re.search(pattern, address.name)]
    exports = [address for address in chosen if re.search(r"export|format=|\.csv|/file/", address.url)]
    pages = [address for address in chosen if address not in exports]
    readings = []
    for address in pages:
        if address.name in DESCRIBED_ON_DEMAND:
            apart(_pages, [address])
            readings += run_jobs(f"opening {address.name}")
    readings += [*apart(_pages, pages), *run_jobs("opening the pages")]
    for address in exports:
        if slow or "xlsx" not in address.name:
            readings += _with_job(apart(_export, address))
    for name in LASTING if slow else ():
        for address in (address for address in chosen if address.name == name):
            apart(_change, address)
            readings += run_jobs(name)
    return readings


def _with_job(readings: list[Reading]) -> list[Reading]:
    """A long workbook is made by a job, and a short one by the request."""
    jobs = run_jobs("an export")
    return [
        replace(job, kind="export", name=readings[0].name) for job in jobs if job.seconds
    ] or readings + jobs


def _client() -> Client:
    manager = team().manager
    bearer = {"Authorization": f"Bearer {issue_token(user=manager, name='Benchmark', can_write=True)}"}
    client = Client(SERVER_NAME="localhost", raise_request_exception=False, headers=bearer)
    client.force_login(manager)
    return client


def _pages(pages: list[Address]) -> list[Reading]:
    warm()
    client = _client()
    return [reading for address in pages for reading in _page(client, address)]


def _page(client: Client, address: Address, deeper: bool = True) -> Iterator[Reading]:
    if not address.url:
        yield Reading("missed", f"{address.name} (no such row)")
        return
    first, response = _timed(client, "page", address)
    if first.kind == "page":
        again = [_timed(client, "page", address)[0] for _ in range(REPEATS)]
        queries = min(reading.queries for reading in again)  # Now and then a request renews the session.
        yield replace(min(again, key=lambda reading: reading.seconds), queries=queries)
        is_html = response.get("Content-Type", "").startswith("text/html")
        if deeper and is_html and (last := _LAST_PAGE.search(response.text)):
            url = address.url.partition("?")[0] + html.unescape(last[1])
            yield from _page(client, Address(f"{address.name}, last page", url), deeper=False)
    elif response.status_code != 405:
        yield first


def _export(address: Address) -> list[Reading]:
    reading, response = _timed(_client(), "export", address)
    return [reading] if response.status_code != 405 else []


def _change(address: Address) -> None:
    assert _send(_client(), address).status_code < 400


def _timed(client: Client, kind: str, address: Address) -> tuple[Reading, Any]:
    """A change is rolled back, so that it can be repeated."""
    with metered(kind, address.name) as reading, _undone() if address.method != "GET" else nullcontext():
        start = time.perf_counter()
        response = _send(client, address)
        for _ in response.streaming_content if response.streaming else ():
            reading.first_byte = reading.first_byte or time.perf_counter() - start
    if response.status_code >= 400:
        reading = Reading("missed", f"{address.name} ({response.status_code})")
    return reading, response


def _send(client: Client, address: Address) -> Any:
    body = json.dumps(address.body, default=str) if address.body else ""
    return client.generic(address.method, address.url, body, "application/json")


@contextmanager
def _undone() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
