from itertools import combinations

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from finaudit.cases.services.opening import open_cases
from finaudit.people.models import PayAndMail
from finaudit.portfolios.services import update_portfolio
from finaudit.risk.explaining import explain
from finaudit.risk.models import Ranking, Score
from finaudit.trail.models import Event

TABS = ["risk:entity", "portfolios:entity-figures", "people:entity", "peers:entity", "cases:entity"]


def test_every_page_of_a_person_is_recorded(inquiry, viewer, auditor, manager, outsider, client_for):
    person, client = Score.objects.listed_in(inquiry).first().entity, client_for(viewer)
    open_cases(user=auditor, engagement=inquiry.engagements.get(), entities=[person])
    pages = [reverse(tab, args=[person.pk]) for tab in TABS] + [person.cases.get().get_absolute_url()]
    assert [client.get(page).status_code for page in pages] == [200] * 6
    client.get(reverse("peers:entity-summary", args=[person.pk]), headers={"HX-Request": "true"})
    client_for(outsider).get(pages[0])
    views = Event.objects.filter(action="person.viewed").order_by("number")
    assert [(event.user, event.subject_id) for event in views] == [(viewer, str(person.pk))] * 6
    assert views.last().engagement_id == inquiry.engagements.get().pk

    update_portfolio(user=manager, portfolio=inquiry, entity_kind="other")
    client.get(pages[0])
    client.get(reverse("people:network", args=[inquiry.pk]))
    assert (views.all().count(), Event.objects.filter(action="network.viewed").count()) == (7, 1)


def test_the_person_page_agrees_with_the_files(inquiry, staff, viewer, client_for):
    mail, row = staff.messages, staff.pay[staff.pay.Involved == "yes"].iloc[0]
    page = client_for(viewer).get(reverse("people:entity", args=[inquiry.entities.get(key=row.Employee).pk]))
    profile = page.context["profile"]
    salary = profile.pay[0]
    assert (salary["value"], salary["median"]) == (f"{row.Salary:,.0f}", f"{staff.pay.Salary.median():,.0f}")
    assert salary["below"] == pytest.approx((staff.pay.Salary < row.Salary).sum() / 65, abs=1e-3)
    own = mail[mail["from"] == row.Email]
    assert {m: n for m, n, _ in profile.months if n} == own.time.dt.strftime("%Y-%m").value_counts().to_dict()
    top = page.context["contacts"][0]
    assert top["sent"] == (own[["to", "cc", "bcc"]] == top["profile"].addresses[0]).any(axis=1).sum()
    assert row.Employee in page.context["graph"]["data"][-1]["text"]


def test_a_score_is_explained_and_exported_without_the_messages(inquiry, viewer, client_for):
    score = Score.objects.listed_in(inquiry).first()
    account = explain(Ranking.objects.current_of(inquiry), score)
    assert account.base + sum(step.amount for step in account.steps) == pytest.approx(score.score)
    assert account.reasons == score.reasons
    for name in ("risk:export", "peers:export"):
        export = client_for(viewer).get(reverse(name, args=[inquiry.pk]), {"format": "csv"})
        assert score.entity.key.encode() in export.getvalue()


def overlap(one, other):
    return all(
        one[start] < other[start] + other[size] and other[start] < one[start] + one[size]
        for start, size in [("x", "width"), ("y", "height")]
    )


def test_the_enron_insiders_through_the_pages(people, auditor, shared_data, page_for, settle):
    page = page_for(auditor)
    page.goto(reverse("portfolios:imports", args=[people.pk]))
    with page.expect_navigation():
        page.set_input_files("[name=file]", shared_data / "enron" / "insiders.csv")
    columns = [column["name"] for column in people.imports.get().options["columns"]]
    zero = {name: page.is_checked(f"[name=zero-{columns.index(name)}]") for name in ("bonus", "to_messages")}
    assert zero == {"bonus": True, "to_messages": False}
    page.click("details:has([name=excluded]) > summary")
    page.fill("[name=excluded]", "THE TRAVEL AGENCY IN THE PARK")
    with page.expect_navigation():
        page.click("form:has([name=excluded]) button.primary")
    settle()
    with page.expect_navigation():
        page.get_by_role("button", name="Confirm and import").first.click()
    settle()
    expect(page.get_by_role("link", name="See the ranking")).to_be_visible()
    report = page.text_content("main")
    for words in (
        '"TOTAL" is a total',
        '"BELFER ROBERT"',
        '"BHATNAGAR SANJAY"',
        '"LOCKHART EUGENE E" has no',
    ):
        assert words in report
    assert (people.entity_count, people.entities.filter(key__contains="TRAVEL").exists()) == (143, False)

    page.goto(reverse("people:messages", args=[people.pk]))
    page.click("text=Import mail")
    with page.expect_navigation():
        page.set_input_files("[name=file]", shared_data / "enron" / "messages.csv.gz")
    page.get_by_role("button", name="Confirm and import").first.click()
    expect(page.get_by_text("See the network")).to_be_visible(timeout=60_000)
    settle()
    expect(page.locator("main")).to_contain_text("108,402 new messages")
    left_out = Ranking.objects.current_of(people).run.summary["left_out"]
    assert [found["column"] for found in left_out] == [name for name in columns if "_poi" in name]
    page.click("text=See the network")
    page.wait_for_selector(".chart[data-drawn]")
    page.set_viewport_size({"width": 375, "height": 800})
    page.evaluate("Plotly.Plots.resize(document.querySelector('.chart'))")
    names = page.locator(".textpoint text:visible").evaluate_all(
        "all => all.map(name => name.getBoundingClientRect().toJSON())"
    )
    assert len(names) > 8 and not any(overlap(*pair) for pair in combinations(names, 2))
    page.click("table >> text=LAY KENNETH L")
    page.wait_for_selector(".chart[data-drawn]")
    assert page.text_content("tr:has-text('Messages sent') td") == "36"


def test_an_auditor_assigns_a_suggested_address(inquiry, auditor, client_for):
    client, url = client_for(auditor), reverse("people:addresses", args=[inquiry.pk])
    (row,) = (row for row in client.get(url).context["unmatched"] if row["likely"])
    assert "No one person" in client.post(url, {"address": row["address"], "person": "?"}, follow=True).text
    page = client.post(url, {"address": row["address"], "person": row["likely"].lower()}, follow=True)
    assert [(one.address, one.entity.key) for one in page.context["page"]] == [
        (row["address"], row["likely"])
    ]
    assert row not in page.context["unmatched"]


def test_giving_an_address_to_a_second_person_asks_first(inquiry, auditor, client_for):
    client, url = client_for(auditor), reverse("people:addresses", args=[inquiry.pk])
    holder, second, third = PayAndMail.objects.visible_to(auditor).exclude(position=None)[:3]
    for earlier, later in ((holder, second), (second, third)):  # by the table, then by an assignment
        form = {"address": holder.addresses[0].upper(), "person": later.entity.key}
        assert client.post(url, form).context["holder"] == earlier.entity
        assert not inquiry.address_assignments.filter(entity=later.entity).exists()
        client.post(url, form | {"move": ""})
        assert inquiry.address_assignments.get(removed_in=None).entity == later.entity
