import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from playwright.sync_api import expect

from finaudit.errors import Conflict
from finaudit.jobs.models import Job
from finaudit.peers import services
from finaudit.peers.models import Segmentation
from finaudit.readers.observations.mapping import OutcomeKind
from finaudit.trail.models import Event
from tests.api.calling import Caller
from tests.portfolios.loading import load_frame

PAGES = ["overview", "misfits", "industries", "moved", "method"]


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_an_empty_portfolio_says_what_to_do(portfolio, viewer, client_for):
    for page in PAGES:
        assert (
            "No peer groups yet" in client_for(viewer).get(reverse(f"peers:{page}", args=[portfolio.pk])).text
        )


@pytest.mark.parametrize(
    ("figure", "outcome", "kind", "summary"),
    [
        (["car", "home", "boat"] * 10, ["late", "paid", "lost"] * 10, OutcomeKind.CLASSES, "10 late"),
        (np.r_[np.arange(29.0), 1e6], [2.5, 7.5] * 15, OutcomeKind.NUMBER, "Mean "),
    ],
)
def test_any_table_gets_every_page(portfolio, auditor, client_for, run_jobs, figure, outcome, kind, summary):
    table = pd.DataFrame({"loan": [f"L{n}" for n in range(30)], "figure": figure, "result": outcome})
    load_frame(portfolio, auditor, table, key="loan", period=None, outcome="result", outcome_kind=kind)
    portfolio.refresh_from_db()
    services.request_segmentation(user=auditor, portfolio=portfolio, method="dbscan")
    run_jobs()
    client, last = client_for(auditor), portfolio.entities.get(key="L29")
    urls = [reverse(f"peers:{page}", args=[portfolio.pk]) + "?colour=outcome" for page in PAGES]
    urls += [group.get_absolute_url() for group in portfolio.peer_groups.all()]
    urls += [reverse(f"peers:{page}", args=[last.pk]) for page in ("entity", "entity-summary")]
    pages = [client.get(url) for url in urls]
    assert {page.status_code for page in pages} == {200}
    assert pages[0].context["segmentation"].method == "dbscan"
    assert summary in pages[0].text


def test_pages_make_no_more_queries_for_a_larger_portfolio(load, companies, viewer, client_for):
    client = client_for(viewer)

    def queries(segmentation):
        urls = [reverse(f"peers:{page}", args=[segmentation.portfolio_id]) for page in ("overview", "method")]
        urls.append(segmentation.profiles.first().group.get_absolute_url())
        urls.append(reverse("peers:entity", args=[segmentation.members().first().entity_id]))
        with CaptureQueriesContext(connection) as captured:
            assert [client.get(url).status_code for url in urls] == [200] * 4
        return len(captured)

    assert queries(load(companies.head(120))) >= queries(load(companies))


def test_the_page_and_the_api_name_the_same_misfit(load, companies, viewer, client_for):
    odd = companies.Company.iloc[-1]
    companies.loc[companies.Company == odd, "Receivables"] *= 300
    companies.loc[companies.Company == odd, "Inventory"] *= 300
    segmentation, api = load(companies), Caller(viewer)
    page = client_for(viewer).get(reverse("peers:misfits", args=[segmentation.portfolio_id]))
    keys = {member["row"]: member["key"] for member in api.all(f"segmentations/{segmentation.pk}/members/")}
    found = [
        keys[each["row"]] for each in api.get(f"segmentations/{segmentation.pk}/")["findings"]["misfits"]
    ]
    assert found == [misfit.entity.key for misfit in page.context["rows"]]
    assert odd in found


def test_settings_that_cannot_work_keep_the_form(segmentation, auditor, client_for, run_jobs):
    url, client = reverse("peers:method", args=[segmentation.portfolio_id]), client_for(auditor)
    chosen = {"method": "hierarchical", "projection": "tsne", "columns": ["current_ratio", "Revenue"]}
    assert "5,000 groups cannot be formed" in client.post(url, chosen | {"k": 5000}).text
    client.post(url, chosen | {"k": 3})
    run_jobs()
    assert Segmentation.objects.active_in(segmentation.portfolio).k == 3
    assert "Dendrogram" in client.get(url).text


def test_exports_hold_each_member_once_and_are_recorded(
    segmentation, auditor, client_for, run_jobs, monkeypatch
):
    profile = segmentation.profiles.first()
    services.edit_group(user=auditor, group=profile.group, name="=1+1", notes="", revision=0)
    url = reverse("peers:group-export", args=[segmentation.portfolio_id, profile.group_id])
    rows = rows_of(client_for(auditor).get(url).getvalue())
    assert len({row["Key"] for row in rows}) == len(rows) == profile.size
    assert {row["Peer group"] for row in rows} == {"'=1+1"}

    monkeypatch.setattr("finaudit.jobs.exporting.DIRECT_XLSX_CELLS", 10)
    client_for(auditor).get(reverse("peers:export", args=[segmentation.portfolio_id]), {"format": "xlsx"})
    run_jobs()
    with Job.objects.get(kind="peers.export").result_file.open() as file:
        assert openpyxl.load_workbook(file).active.max_row == 1 + 90
    assert Event.objects.filter(action="peers.exported").count() == 2


def test_an_export_that_outlasts_its_segmentation_breaks_off(segmentation, auditor, client_for, run_jobs):
    download = client_for(auditor).get(reverse("peers:export", args=[segmentation.portfolio_id]))
    for k in (2, 3):
        services.request_segmentation(user=auditor, portfolio=segmentation.portfolio, k=k)
        run_jobs()
    with pytest.raises(Conflict, match="formed again"):
        download.getvalue()


def test_a_lasso_selects_entities_and_a_click_opens_one(page_for, segmentation, auditor):
    group = segmentation.profiles.first().group
    services.edit_group(user=auditor, group=group, name="<b>Ours</b>", notes="", revision=0)
    page = page_for(auditor)

    def open_map():
        page.goto(segmentation.get_absolute_url())
        page.locator("#peer-map[data-drawn]").scroll_into_view_if_needed()

    def lasso_left_half():
        area = page.locator("#peer-map .nsewdrag").bounding_box()
        for across, down in [(0.002, 0.002), (0.5, 0.002), (0.5, 0.998), (0.002, 0.998)]:
            page.mouse.move(area["x"] + across * area["width"], area["y"] + down * area["height"], steps=2)
            if across == down:
                page.mouse.down()
        page.mouse.up()
        middle = sum(page.evaluate("document.getElementById('peer-map').layout.xaxis.range")) / 2
        return {each.entity.key for each in segmentation.members().filter(x__lt=middle)}

    open_map()
    expect(page.locator(".legendtext").first).to_have_text("<b>Ours</b>")
    inside = lasso_left_half()
    assert 0 < len(inside) < 90
    expect(page.locator("[data-lassoed]")).to_have_text(f"{len(inside)} selected")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export to CSV").click()
    assert {row["Key"] for row in rows_of(download.value.path().read_bytes())} == inside
    page.get_by_role("button", name="Open cases").click()
    expect(page.get_by_role("heading", name=f"Open {len(inside)} cases")).to_be_visible()

    open_map()
    rightmost = segmentation.members().order_by("x").last()
    boxes = page.locator("#peer-map .point").evaluate_all(
        "all => all.map(p => p.getBoundingClientRect().toJSON())"
    )
    box = max(boxes, key=lambda box: box["x"] + box["width"] / 2)
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".hovertext")).to_contain_text(rightmost.entity.name)
    page.mouse.down()
    page.mouse.up()
    page.wait_for_url(f"**{rightmost.entity.get_absolute_url()}")
