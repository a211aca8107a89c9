"""A user who works through the pages, and remembers each write that FinAudit acknowledged."""

import io
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from html.parser import HTMLParser
from typing import Any

import pandas as pd
import requests

from finaudit.demo.companies import generate_companies
from tests.support import PASSWORD

PORTFOLIO, CASE = "/portfolios/1", "/cases/1"


class _Fields(HTMLParser):
    """What a browser would post if the user changed nothing."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.values: dict[str, str] = {}
        self._select = ""
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, Any]]) -> None:
        given = dict(attrs)
        unticked = given.get("type") in ("checkbox", "radio") and "checked" not in given
        if tag == "select":
            self._select = given["name"]
        elif tag == "option" and ("selected" in given or self._select not in self.values):
            self.values[self._select] = given.get("value", "")
        elif tag == "input" and "name" in given and not unticked:
            self.values[given["name"]] = given.get("value", "on" if "checked" in given else "")


class Auditor:
    def __init__(self, url: str, link: str, companies: int, seed: int) -> None:
        self.url, self._random = url, random.Random(seed)
        self._table = generate_companies(companies, 4, seed).table
        self.rows = len(self._table)
        self.cash: dict[int, float] = {}  # the total in each import's file
        self.accepted: set[int] = set()
        self.notes: list[str] = []
        self.procedures: list[str] = []
        self.evidence: list[str] = []
        self.writing = threading.Event()  # set while a write to the case awaits its answer
        self.write_seconds = 0.03  # the quickest so far
        self._cookies: dict[str, str] = {}
        self._files = 0
        account = {"name": "Drill auditor", "email": "drill@example.com"}
        assert self.submit(link.removeprefix(url), password=PASSWORD, password_again=PASSWORD, **account)
        assert self.submit("/portfolios/new/", name="Generated companies")

    @property
    def acknowledged(self) -> int:
        return sum(map(len, (self.accepted, self.notes, self.procedures, self.evidence)))

    def request(self, method: str, path: str, **options: Any) -> requests.Response | None:
        with requests.Session() as session:
            session.trust_env = False
            try:
                response = session.request(
                    method,
                    self.url + path,
                    cookies=dict(self._cookies),
                    headers={"X-CSRFToken": self._cookies.get("csrftoken", "")},
                    allow_redirects=False,
                    timeout=120,
                    **options,
                )
            except requests.RequestException:
                return None
        self._cookies |= response.cookies.get_dict()
        return response

    def post(self, path: str, files: Any = None, **data: Any) -> str | None:
        """Return where FinAudit leads if it acknowledges the write."""
        response = self.request("POST", path, data=data, files=files)
        target = response.headers.get("Location", "") if response else ""
        return target if target and "/login/" not in target else None

    def submit(self, page: str, action: str = "", **changes: str) -> str | None:
        response = self.request("GET", page)
        if not response or response.status_code != 200:
            return None
        return self.post(page + action, **_Fields(response.text).values | changes)

    def start_import(self) -> int | None:
        """Upload a file that changes every row. Return the import's number."""
        self._files += 1
        table = self._table.assign(Cash=self._table["Cash"] + self._files)
        page = self.post(f"{PORTFOLIO}/imports/", {"file": ("figures.csv", table.to_csv(index=False))})
        if not page:
            return None
        number = int(page.split("/")[-2])
        self.cash[number] = table["Cash"].sum()
        return number

    def accept_import(self, number: int) -> None:
        if self.submit(f"{PORTFOLIO}/imports/{number}/", "confirm/"):
            self.accepted.add(number)

    def open_case(self) -> None:
        assert self.submit(f"{PORTFOLIO}/cases/open/?entity=1")

    def exported_figures(self) -> pd.DataFrame:
        response = self.request("GET", f"{PORTFOLIO}/figures/export/?format=csv")
        assert response, "The figures cannot be exported."
        return pd.read_csv(io.BytesIO(response.content))

    @contextmanager
    def working_on_the_case(self) -> Iterator[None]:
        done = threading.Event()

        def work() -> None:
            while not done.wait(0.4):
                self._write()

        thread = threading.Thread(target=work)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def _write(self) -> None:
        text, kind = self._random.randbytes(12).hex(), self._random.randrange(3)
        content = self._random.randbytes(self._random.randint(1, 200_000))
        path, files, remembered, key = [
            ("notes", None, self.notes, text),
            ("procedures", None, self.procedures, text),
            ("evidence", {"file": (f"{text}.bin", content)}, self.evidence, sha256(content).hexdigest()),
        ][kind]
        began = time.monotonic()
        self.writing.set()
        acknowledged = self.post(f"{CASE}/{path}/", files, text=text)
        self.writing.clear()
        if acknowledged:
            remembered.append(key)
            self.write_seconds = min(self.write_seconds, time.monotonic() - began)
