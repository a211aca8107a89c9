"""Retakes the manual's pictures from a fresh demo: `.venv/bin/python -m docs.pictures`.

It needs the environment of `make test`, Chromium and pngquant.
"""

import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import Page

from finaudit.demo.companies import generate_companies
from tests.support.browser import chromium, sign_in
from tests.support.installation import Installation
from tests.support.servers import wait_until

IMAGES = Path(__file__).parent / "images"
COMPANIES, CLIENT = "Generated companies: going concern", "Generated Joinery Ltd"
LEDGERS = [COMPANIES, "Engagements", "Ledgers and samples"]
# The links that lead from Home to each picture.
ROUTES = {
    "ranking": [COMPANIES],
    "entity": [COMPANIES, "Ulstow Freight Co."],
    "peers": [COMPANIES, "Ulstow Freight Co.", "Peers"],
    "accounts": [CLIENT],
    "schedules": [CLIENT, "Lead schedules"],
    "misstatements": [CLIENT, "Misstatements"],
    "ledger": [*LEDGERS, "Generated journal 2025.csv", "Findings"],
    "sample": [*LEDGERS, "Materials bought: accuracy"],
    "network": ["Generated staff: insider inquiry", "Network"],
    "review": [COMPANIES, "In review"],
    "sealed": [COMPANIES, "Engagements", "FY2024 review"],
}


def follow(page: Page, links: list[str]) -> None:
    page.goto("/")
    for step, name in enumerate(links):
        within = page.locator("main") if step else page.get_by_role("heading")
        page.goto(within.get_by_role("link", name=name, exact=True).first.evaluate("link => link.href"))


def take(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    shrink = ["pngquant", "--nofs", "--force", "--output", IMAGES / f"{name}.png", "-"]
    subprocess.run(shrink, input=page.screenshot(animations="disabled"), check=True)


def take_all(demo: Installation, page: Page) -> None:
    sign_in(page, "manager@example.com", demo.printed(r"Manager: .* password: (\S+)"))
    wait_until(lambda: "Still to come" not in page.request.get("/").text(), "the demo", seconds=900)
    wait_until(lambda: "Running now" not in page.request.get("/").text(), "its jobs", seconds=900)
    for name, links in ROUTES.items():
        follow(page, links)
        take(page, name)

    file = demo.folder / "generated_companies.csv"
    generate_companies(companies=200).table.to_csv(file, index=False)
    page.goto("/portfolios/new/")
    page.get_by_label("Name").fill("Generated companies")
    page.get_by_role("button", name="Create the portfolio").click()
    page.set_input_files("[type=file]", file)
    page.get_by_role("button", name="Confirm and import").first.wait_for(timeout=120_000)
    take(page, "import")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        demo = Installation(Path(folder))
        try:
            demo.up("demo")
            take_all(demo, browser.new_page(base_url=demo.url, viewport={"width": 1360, "height": 900}))
        finally:
            demo.stop()
