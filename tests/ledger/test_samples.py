import io
from decimal import Decimal

import pytest
from django.urls import reverse
from pypdf import PdfReader

from finaudit.books.sampling.plans import Plan, SamplingMethod
from finaudit.errors import Conflict, NotPermitted, UserError
from finaudit.ledger.lines.answers import Found
from finaudit.ledger.models import Sample
from finaudit.ledger.paper import working_paper
from finaudit.ledger.services.results import Showed, record_items
from finaudit.ledger.services.samples import draw_again, sample_entities, sample_lines


@pytest.fixture
def draw(auditor, run_jobs):
    def draw(service, method, **options):
        job = service(
            user=auditor, name="#Occurrence *", plan=Plan(method, 7, tolerable=0.1, top=5), **options
        )
        run_jobs()
        job.refresh_from_db()
        assert job.error == ""
        return Sample.objects.get(pk=job.result["sample"])

    return draw


def keys(sample):
    return list(sample.items.values_list("key", flat=True))


def paper_text(sample):
    return " ".join(
        " ".join(page.extract_text() for page in PdfReader(io.BytesIO(working_paper(sample))).pages).split()
    )


@pytest.mark.parametrize(
    "method", [method for method in SamplingMethod if method is not SamplingMethod.BY_PEER_GROUP]
)
def test_a_sample_of_lines_can_be_drawn_again(ledger, auditor, draw, run_jobs, method):
    first, second = (draw(sample_lines, method, ledger=ledger) for _ in range(2))
    assert (keys(first), first.population_sha256) == (keys(second), second.population_sha256)
    amounts = {line.row: line.amount for line in Found(ledger.run)}
    assert all(amounts[int(item.key)] == item.book for item in first.items.all())
    draw_again(user=auditor, sample=first)
    first.items.filter(number=1).update(key="0")
    draw_again(user=auditor, sample=second)
    assert ["other items" in job.error for job in run_jobs()] == [True, False]


def test_an_account_that_the_ledger_lacks_is_refused_at_once(ledger, draw):
    with pytest.raises(UserError, match="Write the account in full"):
        draw(sample_lines, SamplingMethod.RANDOM, ledger=ledger, account="1000")


def test_an_outsider_cannot_have_a_sample_drawn_again(ledger, outsider, draw):
    sample = draw(sample_lines, SamplingMethod.MONETARY_UNIT, ledger=ledger)
    with pytest.raises(NotPermitted):
        draw_again(user=outsider, sample=sample)


def test_the_projection_waits_for_every_item_and_reaches_the_paper(entity, no_training, auditor, draw):
    sample = draw(
        sample_entities,
        SamplingMethod.MONETARY_UNIT,
        engagement=entity.portfolio.engagements.get(),
        figure="loans",
    )
    items = list(sample.items.all())
    record_items(user=auditor, sample=sample, showed={1: Showed(True, 0, items[0].book_value / 2, "Half")})
    assert "The projection follows" in paper_text(sample)
    record_items(user=auditor, sample=sample, showed={item.number: Showed(False, 0) for item in items[1:]})
    # 8,200 in 30 draws is an interval of 273.33: half is projected, and the limit is 2.996 + 1.748 / 2.
    text = paper_text(sample)
    assert "Projected misstatement 136.67" in text
    assert "at most 1,057.75. That is above the tolerable 820.00" in text
    assert "#Occurrence *" in text


def test_the_tolerable_error_may_be_an_amount(ledger, auditor, client_for, run_jobs):
    book_value = sum(max(line.amount, 0) for line in Found(ledger.run)) / 100
    client, url = client_for(auditor), reverse("ledger:sample-lines", args=[ledger.pk])
    form = {"name": "A", "method": "monetary_unit", "side": "debits", "confidence": 95, "top": 1}
    form |= {"tolerable": 5, "expected": 0, "tolerable_amount": f"{book_value / 20:,.2f}"}
    assert client.post(url, form | {"tolerable": 50, "size": ""}).context["size"] == 60  # 2.996 / 5%
    assert "Only a monetary-unit sample" in client.post(url, form | {"method": "random"}).text
    assert client.post(url, form | {"tolerable": 50}).status_code == 302
    assert [job.error for job in run_jobs()] == [""]
    assert Sample.objects.get().design.size == 60
    assert f"{form['tolerable_amount']}, or 5% of the book value" in paper_text(Sample.objects.get())


def test_entities_are_sampled_by_band_by_peer_group_and_from_the_top(entity, draw, run_jobs):
    run_jobs()
    engagement = entity.portfolio.engagements.get()
    methods = (SamplingMethod.BY_BAND, SamplingMethod.BY_PEER_GROUP, SamplingMethod.TOP)
    by_band, by_group, top = (draw(sample_entities, method, engagement=engagement) for method in methods)
    assert {item.stratum for item in by_band.items.all()} == {"high", "medium", "low"}
    assert sum(item.weight for item in by_group.items.all()) == pytest.approx(40)
    assert {item.key for item in by_band.items.filter(stratum="high")} <= set(keys(top))
    assert "never projected" in paper_text(top)


@pytest.mark.parametrize(
    ("showed", "error"),
    [
        (Showed(True, 0), UserError),
        (Showed(False, 0, Decimal("0.01")), UserError),
        (Showed(True, 0, Decimal("1.005")), UserError),
        (Showed(False, 1), Conflict),
    ],
)
def test_a_refused_item_saves_none(ledger, auditor, draw, showed, error):
    sample = draw(sample_lines, SamplingMethod.TOP, ledger=ledger)
    with pytest.raises(error, match=r"(?i)item 2"):
        record_items(user=auditor, sample=sample, showed={1: Showed(False, 0), 2: showed})
    assert not sample.items.exclude(audited=None).exists()
