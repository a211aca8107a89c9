from django.urls import reverse
from playwright.sync_api import expect

OFF_THE_SCREEN = """() => [...document.querySelectorAll("tbody :is(th, td)")]
    .filter((cell) => cell.getBoundingClientRect().right > innerWidth).length"""


def test_on_a_phone_no_column_of_a_list_is_off_the_screen(page_for, portfolio, manager, case):
    page = page_for(manager, width=390)
    page.goto(reverse("cases:list", args=[portfolio.pk]))
    expect(page.locator('td[data-label="State"]')).to_have_text("Open")
    assert page.evaluate(OFF_THE_SCREEN) == 0
