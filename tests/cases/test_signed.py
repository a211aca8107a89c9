"""What was signed stays as signed."""

import io
import zipfile

import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from finaudit.accounts.services import rename
from finaudit.cases import fingerprints
from finaudit.cases.archive import write_archive
from finaudit.cases.exports.papers import engagement_report, working_paper
from finaudit.cases.models import Activity, Addendum, Case, Dismissal, Engagement, Seal, Tag
from finaudit.cases.services import engagements, evidence, review, work
from finaudit.cases.services.dismissals import dismiss_entities
from finaudit.cases.services.opening import open_case
from finaudit.cases.services.signing import extend_fingerprints
from finaudit.demo.companies import generate_companies
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.portfolios.services import update_portfolio
from finaudit.risk.models import Score
from finaudit.trail.models import Event
from finaudit.trail.verification import faults
from tests.cases import steps
from tests.portfolios.loading import load_frame


def archived(engagement):
    target = io.BytesIO()
    write_archive(Engagement.objects.get(pk=engagement.pk), target, lambda *_: None)
    with zipfile.ZipFile(target) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_no_renaming_changes_sealed_work(
    sealed, closed, portfolio, auditor, manager, viewer, client_for, settings
):
    engagements.add_addendum(user=auditor, engagement=sealed, case=closed, reason="Late", text="A letter")
    before = steps.papers_of(sealed)
    for user in (auditor, manager):
        rename(user=user, name="Impostor")
    update_portfolio(user=manager, portfolio=portfolio, name="Renamed")

    client = client_for(viewer)
    for url in (
        closed.get_absolute_url(),
        sealed.get_absolute_url(),
        reverse("cases:list", args=[portfolio.pk]) + "?state=closed",
        reverse("cases:entity", args=[closed.entity_id]),
    ):
        assert "Impostor" not in client.get(url).text.split("</form>", 2)[-1].replace(">Impostor</option", "")
    settings.TIME_ZONE = "Pacific/Kiritimati"
    assert steps.papers_of(sealed) == before
    for name, content in archived(sealed).items():
        text = steps.text_of(content) if name.endswith(".pdf") else content.decode()
        assert "Impostor" not in text and "Renamed" not in text, name
    assert list(faults()) == []


def test_a_submitter_keeps_the_name_that_they_submitted_under(submitted, auditor, manager):
    rename(user=auditor, name="Manager")
    paper = steps.text_of(working_paper(steps.approve(submitted, manager)))
    assert "Auditor auditor@example.com" in paper


EDITS = {
    "an approver's name": lambda: Case.objects.update(names={}),
    "a name in the timeline": lambda: Activity.objects.update(user_name="Other"),
    "the sealer's name": lambda: Seal.objects.update(names={}),
    "the portfolio's name": lambda: Seal.objects.update(portfolio_name="Other"),
    "an addendum's author": lambda: Addendum.objects.update(author_name="Other"),
    "the seal's removal": lambda: Seal.objects.all().delete(),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_verify_notices_a_change_of(sealed, auditor, edit):
    engagements.add_addendum(user=auditor, engagement=sealed, reason="Late", text="A letter")
    edit()
    assert any("altered" in fault for fault in faults())


def test_a_later_release_can_cover_more_and_cannot_excuse_an_earlier_edit(sealed, monkeypatch):
    monkeypatch.setitem(
        fingerprints.OF_A_CASE, "fingerprint_of_more", [fingerprints.SignedRows(Case, "pk", "submission")]
    )
    extend_fingerprints()
    extend_fingerprints()
    assert (list(faults()), Event.objects.filter(action=fingerprints.EXTENDED).count()) == ([], 1)

    Case.objects.update(submission=7)
    monkeypatch.setitem(
        fingerprints.OF_A_CASE, "fingerprint_of_yet_more", [fingerprints.SignedRows(Tag, "case", "name")]
    )
    extend_fingerprints()
    assert ["The case was altered" in fault for fault in faults()] == [True]


@pytest.mark.parametrize("deed", ["attaches", "withdraws", "clears"])
def test_who_touches_evidence_or_answers_a_review_note_cannot_approve(case, auditor, manager, partner, deed):
    file = evidence.attach_evidence(user=auditor, case=case, name="a.txt", content=b"a")
    review.return_case(user=manager, case=steps.submit(case, auditor), submission=1, notes=["Why?"])
    clearer = manager if deed == "clears" else auditor
    review.clear_review_note(user=clearer, note=case.review_notes.get(), response="Because.")
    if deed == "attaches":
        evidence.attach_evidence(user=manager, case=case, name="b.txt", content=b"b")
    if deed == "withdraws":
        evidence.withdraw_evidence(user=manager, evidence=file, reason="Wrong year")
    review.submit_case(user=auditor, case=case)
    with pytest.raises(NotPermitted):
        steps.approve(case, manager)
    assert not steps.approve(case, partner).self_review


def test_a_procedure_is_not_done_without_a_result(case, auditor, manager, engagement):
    with pytest.raises(UserError, match="Say in the result"):
        work.add_procedure(user=auditor, case=case, text="Count", status="done", result=" ")
    steps.submit(case, auditor)
    case.procedures.update(result="")  # as an earlier release could store it
    with pytest.raises(Conflict, match="record the result"):
        steps.approve(case, manager)
    case.procedures.update(result="Agreed.")
    steps.approve(case, manager)
    case.procedures.update(result="")
    with pytest.raises(Conflict, match="have no result"):
        engagements.seal_engagement(user=manager, engagement=engagement)


def test_a_case_lifts_a_dismissal_and_new_figures_in_the_high_band_do_too(
    rank, run_jobs, portfolio, engagement, auditor, manager
):
    rank()
    first, second, third = (score.entity for score in Score.objects.listed_in(portfolio)[:3])
    dismiss_entities(user=auditor, portfolio=portfolio, entities=[first, second, third], reason="Known")
    steps.approve(
        steps.submit(open_case(user=auditor, engagement=engagement, entity=third), auditor), manager
    )
    with pytest.raises(Conflict, match="Nothing was dismissed"):
        dismiss_entities(user=auditor, portfolio=portfolio, entities=[third], reason="Again")
    report = steps.text_of(engagement_report(engagement))
    assert (report.count("Known"), report.count(third.name)) == (2, 1)
    before = steps.papers_of(engagements.seal_engagement(user=manager, engagement=engagement))

    table = generate_companies(companies=60, years=2, seed=0).table.drop(columns="Failed")
    later = table[table["Company"] == first.key].sort_values("Year").tail(1)
    later = later.assign(Year=later["Year"] + 1)
    load_frame(portfolio, auditor, pd.concat([table, later]), key="Company", period="Year", name="Name")
    run_jobs()
    assert Score.objects.latest_of(portfolio).get(entity=first).band == "high"
    assert [each.entity for each in Dismissal.objects.standing()] == [second]
    assert (steps.papers_of(engagement), list(faults())) == (before, [])


def test_list_and_page_name_one_reviewer_and_show_their_whole_comment(
    new_case, portfolio, auditor, manager, partner, client_for
):
    case, comment = new_case(reviewer=manager), "Agreed. " * 50 + "Except the last invoice."
    steps.approve(steps.submit(case, auditor), partner, comment=comment)
    client = client_for(auditor)
    page = client.get(case.get_absolute_url()).text
    assert "<dt>Reviewer</dt><dd>Partner</dd>" in page and comment in page
    export = client.get(reverse("cases:export", args=[portfolio.pk]), {"format": "csv", "state": "closed"})
    assert list(pd.read_csv(io.BytesIO(export.getvalue()))["Reviewer"]) == ["Partner"]


def test_the_archives_index_lists_addenda_with_their_files(sealed, closed, auditor):
    file = ContentFile(b"x", "letter.txt")
    engagements.add_addendum(
        user=auditor, engagement=sealed, case=closed, reason="Late", text="Bank wrote", file=file
    )
    files = archived(sealed)
    assert files["cases/0001 Acme Ltd/E1 letter.txt"] == b"x"
    assert all(part in files["index.html"] for part in (b"Bank wrote", b"0001%20Acme%20Ltd/E1%20letter.txt"))


def test_a_long_timeline_is_paged(case, auditor, client_for):
    notes = (Activity(case=case, kind="noted", user=auditor, text=f"Note {n}.") for n in range(2000))
    Activity.objects.bulk_create(notes)
    client = client_for(auditor)
    first = client.get(case.get_absolute_url())
    assert "Note 1999." in first.text and first.text.count("wrote a note") <= 100
    assert "Note 0." in client.get(case.get_absolute_url(), {"page": 40}).text
