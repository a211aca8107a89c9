"""Every page of the access table passes axe-core and fits a phone, with all that it opens or fetches."""

import html
import mimetypes
import re
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.conf import settings
from django.contrib.staticfiles import finders
from django.urls import reverse

from tests.access.table import ADMINISTRATOR, PUBLIC
from tests.access.visits import API, ROWS, client, send
from tests.support.browser import chromium

pytestmark = pytest.mark.django_db

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 800}
IS_COMPLETE = """() => !document.querySelector(".htmx-request") && [...document.querySelectorAll(".chart")]
    .every((chart) => !chart.checkVisibility() || "drawn" in chart.dataset)"""
SERIOUS_VIOLATIONS = """async (part) => (
    await axe.run(part ?? document, {resultTypes: ["violations"], preload: false})
).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 160)}`)"""
# The first of each kind of fold and menu, since a table may have one in every row.
UNFOLD = """() => {
    const kind = (each) => each.closest("td, li") ? each.className : each;
    const folds = [...document.querySelectorAll("details")].reverse();
    for (const each of new Map(folds.map((each) => [kind(each), each])).values()) each.open = true;
}"""
# Plotly follows a new width only after a delay.
OVERFLOW = """async (part) => {
    await Promise.all([...document.querySelectorAll(".chart[data-drawn]")]
        .filter((chart) => chart.checkVisibility()).map((chart) => Plotly.Plots.resize(chart)));
    const box = document.querySelector(part ?? "html");
    return box.scrollWidth - box.clientWidth;
}"""


def whole_pages(world):
    """Each page as the user who sees most of it. The world is uncommitted, so no server could show it."""
    for row in ROWS:
        if row.get is not None and not row.name.startswith(API):
            user = {PUBLIC: None, ADMINISTRATOR: world.administrator}.get(row.get, world.manager)
            _, body = send(world, row, "get", user)
            if body.lstrip().lower().startswith(b"<!doctype html"):
                yield row.name, body


def fragments(world, pages):
    """By address, what the pages fetch once they have loaded, or on a click."""
    client.force_login(world.manager)
    for url in {url for body in pages for url in re.findall(r'hx-get="([^"]+)"', body.decode())}:
        response = client.get(html.unescape(url), headers={"HX-Request": "true"})
        # A finished job's progress would have the page load again.
        if "HX-Refresh" not in response and "HX-Redirect" not in response:
            yield urlsplit(url).path, response.content


@contextmanager
def window(bodies):
    """A page with axe-core that is served the static files and, by path, the `bodies`."""

    def serve(route):
        url = urlsplit(route.request.url)
        if url.path.startswith(settings.STATIC_URL):
            file = finders.find(url.path.removeprefix(settings.STATIC_URL))
            route.fulfill(path=file, content_type=mimetypes.guess_type(file)[0])
        elif url.path in bodies:
            route.fulfill(body=bodies[url.path], content_type="text/html; charset=utf-8")
        else:
            route.fulfill(status=204)

    with chromium() as browser:
        page = browser.new_page(viewport=DESK)
        page.route("**", serve)
        page.add_init_script(AXE_SCRIPT)
        yield page


def faults_of(page, part=None):
    page.wait_for_function(IS_COMPLETE)
    yield from page.evaluate(SERIOUS_VIOLATIONS, part)
    page.set_viewport_size(PHONE)
    if overflow := page.evaluate(OVERFLOW, part):
        yield f"{overflow} px too wide for a phone"
    page.set_viewport_size(DESK)


def faults_of_dialogs(page, seen):
    """Those that the page holds or its links fetch, unless they differ from one `seen` only by an id."""
    for each in page.locator("dialog, a[hx-get]").element_handles():
        kind = re.sub(r"\d+", "", each.evaluate("each => each.getAttribute('hx-get') ?? each.id"))
        if kind not in seen:
            seen.add(kind)
            each.evaluate("each => each.showModal ? each.showModal() : each.click()")
            dialog = page.wait_for_selector("dialog[open]")
            yield from faults_of(page, "dialog[open]")
            dialog.evaluate("dialog => dialog.close()")


@pytest.mark.slow
def test_every_page_passes_axe_and_fits_a_phone(world):
    pages, faults, seen = dict(whole_pages(world)), [], set()
    assert {"home", "account_login", "accounts:users", "risk:ranking", "cases:list"} <= pages.keys()
    fetched = dict(fragments(world, pages.values()))
    assert any(b"<dialog" in body for body in fetched.values())
    with window({f"/{name}": body for name, body in pages.items()} | fetched) as page:
        for name in pages:
            page.goto(f"http://localhost/{name}")
            page.evaluate(UNFOLD)
            faults += [f"{name}: {fault}" for fault in faults_of(page)]
            faults += [f"{name}, in a dialog: {fault}" for fault in faults_of_dialogs(page, seen)]
    assert not faults, "\n".join(faults)


def test_the_api_reference_passes_axe_with_an_operation_and_its_dialog_open(world):
    paths = [reverse("api:docs"), reverse("api:schema")]
    with window({path: client.get(path).content for path in paths}) as page:
        page.goto(f"http://localhost{paths[0]}")
        for control in ("[data-tag=portfolios]", ".opblock-post .opblock-summary-control", ".try-out__btn"):
            page.locator(control).first.click()
        page.wait_for_selector("textarea")
        assert list(faults_of(page)) == []
        page.click(".btn.authorize")
        assert list(faults_of(page, ".modal-ux")) == []
