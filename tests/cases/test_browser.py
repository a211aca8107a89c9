"""Two people take a case from the flag to the seal, in Chromium."""

from django.urls import reverse
from playwright.sync_api import expect

from finaudit.cases.models import Case
from finaudit.trail.verification import faults
from tests.cases import steps


def press(page, name):
    """Click a button or link that loads another page."""
    with page.expect_response(lambda response: response.request.is_navigation_request() and response.ok):
        page.get_by_role("button", name=name, exact=True).or_(
            page.get_by_role("link", name=name, exact=True)
        ).last.click()
    page.wait_for_load_state("networkidle")


def test_from_flag_through_return_and_approval_to_seal(
    page_for, rank, portfolio, engagement, auditor, manager
):
    rank()
    preparer, reviewer = page_for(auditor), page_for(manager)
    state = preparer.locator("#state")

    preparer.goto(reverse("risk:ranking", args=[portfolio.pk]))
    preparer.locator("tbody .pick input").first.check()
    preparer.get_by_role("button", name="Open case").click()
    press(preparer, "Open a case")
    expect(state).to_have_text("Open")
    expect(preparer.locator("#basis")).to_contain_text("Nothing has changed")

    case = Case.objects.get()
    for done in range(1, case.procedures.count() + 1):
        preparer.get_by_text("Record the result").first.click()
        preparer.get_by_label("Result", exact=True).fill("No exception.")
        press(preparer, "Save")
        expect(preparer.get_by_text("✓ Done")).to_have_count(done)
    preparer.get_by_text("Attach a file").click()
    preparer.get_by_label("File").set_input_files(
        {"name": "reply.txt", "mimeType": "text/plain", "buffer": b"abc"}
    )
    press(preparer, "Attach")
    preparer.get_by_label("Note", exact=True).press_sequentially("@ma")
    preparer.get_by_role("button", name="@Manager").click()
    press(preparer, "Add the note")
    press(preparer, "Write the conclusion")
    preparer.get_by_label("Confirmed.").check()
    preparer.get_by_label("Rationale").fill("Sales were invoiced early.")
    preparer.get_by_label("Misstatement").fill("12,500")
    press(preparer, "Save")
    press(preparer, "Submit for review")
    expect(state).to_have_text("In review")

    reviewer.goto(reverse("cases:notifications"))
    expect(reviewer.get_by_text("Auditor mentioned you in a note")).to_be_visible()
    reviewer.goto(reverse("cases:review-queue"))
    with reviewer.expect_navigation():
        reviewer.keyboard.press("n")
    reviewer.keyboard.press("r")
    reviewer.get_by_role("textbox", name="Review notes").fill("Say which invoices.")
    press(reviewer, "Return the case")

    preparer.reload()
    expect(preparer.get_by_role("button", name="Submit for review")).to_be_disabled()
    preparer.get_by_text("Answer and clear").click()
    preparer.get_by_label("What was done about it").fill("The last three.")
    press(preparer, "Clear")
    press(preparer, "Submit for review")

    reviewer.reload()
    reviewer.keyboard.press("a")
    press(reviewer, "Sign and approve")
    expect(reviewer.locator("#state")).to_have_text("Closed")
    press(reviewer, engagement.name)
    press(reviewer, "Seal")
    reviewer.get_by_label("I understand").check()
    press(reviewer, "Seal")
    expect(reviewer.get_by_text("The engagement is sealed.")).to_be_visible()

    preparer.reload()
    expect(preparer.get_by_text("only an addendum can be added")).to_be_visible()
    with preparer.expect_download() as download:
        preparer.get_by_role("link", name="Working paper").click()
    paper = steps.text_of(download.value.path().read_bytes())
    for words in ("Closed and sealed", "12,500.00", "The last three.", "reply.txt", "How the score adds up"):
        assert words in paper
    assert list(faults()) == []


def test_typed_text_is_not_lost_without_a_question_and_a_double_click_saves_once(page_for, case, auditor):
    page, asked = page_for(auditor), []
    page.on("dialog", lambda question: (asked.append(question.type), question.dismiss()))
    page.goto(case.get_absolute_url())
    page.locator("#procedures header a").click()
    text = page.locator("dialog[open] [name=text]")
    text.fill("Count the stock")
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    expect(text).to_have_value("Count the stock")
    text.fill("")
    page.keyboard.press("Escape")
    expect(page.locator("dialog[open]")).to_have_count(0)

    page.get_by_label("Note", exact=True).fill("Called them.")
    page.get_by_role("button", name="Start work").click(no_wait_after=True)
    expect(page.get_by_label("Note", exact=True)).to_have_value("Called them.")
    page.get_by_role("button", name="Add the note").dblclick()
    expect(page.get_by_text("wrote a note")).to_have_count(1)
    assert asked == ["confirm", "confirm", "beforeunload"]
    assert case.activities.filter(kind="noted").count() == 1
