"""Ask for each address as a signed-in manager, and for the last page of each list."""

import html
import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from typing import Any

from django.db import transaction
from django.test import Client

from benchmarks.scale.addresses import Address, addresses
from benchmarks.scale.building import team
from benchmarks.scale.metering import Reading, apart, metered, run_jobs
from benchmarks.scale.writes import LASTING, LASTING_LONG
from finaudit.api.tokens.services import issue_token
from finaudit.serving.warming import warm

REPEATS, REPEATED_SECONDS = 4, 4
_EXPORT = re.compile(r"export|format=|\.csv|/file/|xlsx|audits:workbook")
_LAST_PAGE = re.compile(r'href="(\?[^"]*(?:before=|page=\d+))"[^>]*>\s*Last')


@cache
def pages(pattern: str) -> dict[str, Address]:
    """They share a process, as in a server."""
    warm()
    return {address.name: address for address in _matching(pattern) if not _is_export(address)}


def time_exports(pattern: str, slow: bool) -> Iterator[Reading]:
    """Each has a process of its own, whose memory shows whether it streams."""
    for address in filter(_is_export, _matching(pattern)):
        if slow or "xlsx" not in address.name:
            yield from _with_job(apart(_export, address))


def time_changes(pattern: str, slow: bool) -> Iterator[Reading]:
    """The jobs that follow from changes which are not rolled back."""
    found = {address.name: address for address in _matching(pattern)}
    for name in filter(found.__contains__, LASTING + LASTING_LONG * slow):
        apart(_change, found[name])
        yield from run_jobs(name)


def _matching(pattern: str) -> list[Address]:
    return [address for address in addresses() if re.search(pattern, address.name)]


def _is_export(address: Address) -> bool:
    return bool(_EXPORT.search(address.name + address.url))


def _with_job(readings: list[Reading]) -> list[Reading]:
    """A long workbook is made by a job, and a short one by the request."""
    jobs = run_jobs("an export")
    return [
        replace(job, kind="export", name=readings[0].name) for job in jobs if job.seconds
    ] or readings + jobs


@cache
def _client() -> Client:
    manager = team().manager
    bearer = {"Authorization": f"Bearer {issue_token(user=manager, name='Benchmark', can_write=True)}"}
    client = Client(SERVER_NAME="localhost", raise_request_exception=False, headers=bearer)
    client.force_login(manager)
    return client


def time_page(address: Address, deeper: bool = True) -> Iterator[Reading]:
    if not address.url:
        yield Reading("missed", f"{address.name} (no such row)")
        return
    first, response = _timed("page", address)
    if first.kind == "page":
        repeats = min(REPEATS, int(REPEATED_SECONDS / first.seconds))
        again = [_timed("page", address)[0] for _ in range(repeats)] or [first]
        queries = min(reading.queries for reading in again)  # Now and then a request renews the session.
        yield replace(min(again, key=lambda reading: reading.seconds), queries=queries)
        is_html = response.get("Content-Type", "").startswith("text/html")
        if deeper and is_html and (last := _LAST_PAGE.search(response.text)):
            url = address.url.partition("?")[0] + html.unescape(last[1])
            yield from time_page(Address(f"{address.name}, last page", url), deeper=False)
    elif response.status_code != 405:
        yield first


def _export(address: Address) -> list[Reading]:
    reading, response = _timed("export", address)
    # The first may have had to fetch the rows from disk.
    if "xlsx" not in address.name and reading.seconds < REPEATED_SECONDS:
        reading = min(reading, _timed("export", address)[0], key=lambda each: each.seconds)
    return [reading] if response.status_code != 405 else []


def _change(address: Address) -> None:
    assert _send(_client(), address).status_code < 400


def _timed(kind: str, address: Address) -> tuple[Reading, Any]:
    """A change is rolled back, so that it can be repeated."""
    client = _client()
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
