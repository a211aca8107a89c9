"""A sample after its draw, and ledger work that a case relies on."""

import pytest
from django.urls import reverse

from finaudit.accounts.services import rename
from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.cases.services.engagements import seal_engagement
from finaudit.cases.services.evidence import withdraw_evidence
from finaudit.cases.services.opening import open_case
from finaudit.errors import Conflict
from finaudit.ledger.models import Sample
from finaudit.ledger.paper import working_paper
from finaudit.ledger.sample_forms import SampleForm
from finaudit.ledger.services.entries import attach_entries
from finaudit.ledger.services.results import Showed, attach_sample, record_items, withdraw_sample
from finaudit.ledger.services.samples import sample_lines
from finaudit.trail.verification import faults
from tests.cases.steps import text_of
from tests.support.forms import form_in


@pytest.fixture
def sample(ledger, auditor, run_jobs):
    sample_lines(
        user=auditor, ledger=ledger, name="Sales", plan=Plan(SamplingMethod.RANDOM, 1, tolerable=0.4)
    )
    run_jobs()
    return Sample.objects.get()


@pytest.fixture
def case(ledger, auditor):
    return open_case(user=auditor, engagement=ledger.engagement, entity=ledger.entity)


def examined(sample):
    return {item.number: item.misstated for item in sample.items.exclude(audited=None)}


def test_only_picked_items_get_a_result_and_it_can_be_taken_back(sample, auditor, manager, client_for):
    client, url = client_for(auditor), sample.get_absolute_url()

    def save(typed):
        return client.post(url, form_in(client.get(url), "1-note") | typed, follow=True).text

    save({"1-result": "correct", "2-result": "misstated", "2-audited": "0", "rest": ""})
    assert examined(sample) == {1: False, 2: True}
    assert "Saved 1 item" in save({"2-result": ""})
    assert examined(sample) == {1: False}
    assert "Nothing was changed" in save({})

    seal_engagement(user=manager, engagement=sample.engagement)
    rename(user=auditor, name="Impostor")
    assert "Impostor" not in text_of(working_paper(Sample.objects.get()))
    assert list(faults()) == []
    sample.items.filter(number=1).update(examiner=manager)
    assert any("altered after its seal" in fault for fault in faults())


def test_after_a_clash_the_other_result_shows_and_saving_again_works(sample, auditor, manager, client_for):
    client, url = client_for(auditor), sample.get_absolute_url()
    typed = form_in(client.get(url), "1-note") | {"1-result": "misstated", "1-audited": "0", "1-note": "Mine"}
    theirs = {1: Showed(False, 0, note="Theirs"), 2: Showed(False, 0)}
    record_items(user=manager, sample=sample, showed=theirs)

    refused = client.post(url, typed)
    assert "Manager saved item 1 meanwhile" in refused.text and "Theirs" in refused.text
    assert client.post(url, form_in(refused, "1-note")).status_code == 302
    assert (examined(sample), sample.items.get(number=1).note) == ({1: True, 2: False}, "Mine")


def test_attaching_saves_what_was_typed_first(sample, case, auditor, client_for):
    client, url = client_for(auditor), sample.get_absolute_url()
    client.post(
        url, form_in(client.get(url), "1-note") | {"1-result": "correct", "1-note": "Vouched", "attach": ""}
    )
    with case.evidence.get().file.open() as paper:
        assert "Vouched" in text_of(paper.read())
    assert "results were saved since" not in client.get(url).text
    record_items(user=auditor, sample=sample, showed={2: Showed(False, 0)})
    assert "results were saved since" in client.get(url).text


def test_a_withdrawn_sample_stays_on_record_and_supports_nothing(sample, case, auditor, client_for):
    paper = attach_sample(user=auditor, sample=sample, case=case)
    with pytest.raises(Conflict, match="Withdraw that evidence first"):
        withdraw_sample(user=auditor, sample=sample, reason="Wrong side")
    withdraw_evidence(user=auditor, evidence=paper, reason="Wrong side")
    url = reverse("ledger:sample-withdraw", args=[sample.pk])
    assert "Withdrawn by Auditor" in client_for(auditor).post(url, {"reason": "Wrong side"}, follow=True).text

    assert "supports no conclusion" in text_of(working_paper(Sample.objects.get()))
    assert not Sample.objects.unfinished().exists() and not sample.ledger.has_work
    with pytest.raises(Conflict, match="was withdrawn"):
        record_items(user=auditor, sample=sample, showed={1: Showed(False, 0)})


def test_an_entry_says_when_its_evidence_is_withdrawn_and_attaching_keeps_its_note(
    ledger, case, auditor, client_for
):
    client, url = client_for(auditor), reverse("ledger:entry", args=[ledger.pk, 2])
    file = attach_entries(user=auditor, ledger=ledger, entry_rows=[2], case=case)
    withdraw_evidence(user=auditor, evidence=file, reason="Wrong entry")
    page = client.get(url)
    assert "Withdrawn from" in page.text and "Attached to" not in page.text
    page = client.post(
        url, form_in(page, "note") | {"note": "Half a thought", "action": "attach"}, follow=True
    )
    assert "Attached to" in page.text and form_in(page, "note")["note"] == "Half a thought"


def test_amounts_replace_the_percentages(portfolio, ledger, auditor):
    given = {
        "name": "Sales",
        "method": SamplingMethod.MONETARY_UNIT.value,
        "side": "debits",
        "confidence": "95",
    }
    assert list(SampleForm(auditor, portfolio, ledger, given).errors) == ["tolerable"]
    form = SampleForm(auditor, portfolio, ledger, given | {"tolerable_amount": "5000"})
    assert form.is_valid() and form.plan().tolerable_amount == 5000
