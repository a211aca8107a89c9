"""Making a misstatement of a marked entry or of a sample, and finding those that nobody has dealt with."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.urls import reverse

from finaudit.accounts.models import User
from finaudit.books.sampling.plans import SamplingMethod
from finaudit.cases.guard import lock_engagement
from finaudit.cases.misstatements import LooseEnd, recorded_sources
from finaudit.cases.models import Case, Engagement, Misstatement, State
from finaudit.cases.services.misstatements import Line, record_finding
from finaudit.errors import UserError
from finaudit.ledger.lines.answers import Found, lines_at
from finaudit.ledger.lines.query import Query
from finaudit.ledger.listing import tested
from finaudit.ledger.models import Attachment, Ledger, Mark, Sample, SampleItem, Verdict
from finaudit.ledger.services.recording import lock_ledger
from finaudit.ledger.services.results import papers_in_cases
from scoring.results.words import counted


def source_of_entry(ledger_id: int, entry_row: int) -> str:
    return f"entry:{ledger_id}:{entry_row}"


def source_of_sample(sample: Sample) -> str:
    return f"sample:{sample.pk}"


@transaction.atomic
def misstate_entry(*, user: User, ledger: Ledger, entry_row: int, case: Case | None = None) -> Misstatement:
    """The correction reverses the entry, which must be marked as an exception."""
    ledger = lock_ledger(user, ledger)
    if not (mark := ledger.marks.filter(entry_row=entry_row, verdict=Verdict.EXCEPTION).first()):
        raise UserError("Mark the entry as an exception first, and say what is wrong with it.")
    posted = _entry(ledger, entry_row)
    lines = [Line(line.account_title, -line.value) for line in posted]
    if sum(line.amount for line in lines) and all(line.other_side for line in posted):
        lines += [Line(line.other_side, line.value) for line in posted]
    return record_finding(
        user=user,
        engagement=ledger.engagement,
        entity=ledger.entity,
        case=case,
        source=source_of_entry(ledger.pk, entry_row),
        description=f"{posted[0]}: {mark.note}",
        lines=lines,
    )


@transaction.atomic
def misstate_sample(*, user: User, sample: Sample, case: Case | None = None) -> Misstatement:
    """The projection, spread over the accounts of the misstated items. Targeted: what it found."""
    engagement = lock_engagement(user=user, engagement_id=sample.engagement_id)
    sample = engagement.samples.get(pk=sample.pk)
    items = list(sample.items.all())
    projection, targeted = sample.projection(items), sample.plan.method is SamplingMethod.TOP
    wrong = [item for item in items if item.misstated]
    if sample.withdrawn_at or not (sample.has_amounts and wrong):
        raise UserError("Only a standing sample with a misstated amount can give a misstatement.")
    if not (projection or targeted):
        raise UserError("Examine every item first. Until then the sample has no projection.")
    if not (entity := sample.drawn_from.entity if sample.drawn_from else case and case.entity):
        raise UserError("Choose the case that should hold the misstatement.")
    shares = [round((1 if targeted else item.weight) * (item.book - (item.audited or 0))) for item in wrong]
    shares[0] += projection.projected - sum(shares) if projection else 0
    return record_finding(
        user=user,
        engagement=engagement,
        entity=entity,
        case=case,
        source=source_of_sample(sample),
        description=f"{'Found in' if targeted else 'Projected from'} the sample {sample}, in which "
        f"{len(wrong):,} of {len(items):,} items were misstated.",
        kind=Misstatement.Kind.FACTUAL if targeted else Misstatement.Kind.PROJECTED,
        lines=[line for pair in zip(wrong, shares, strict=True) for line in _correction(sample, *pair)],
        amount=sample.exact(sum(shares)),
    )


def _correction(sample: Sample, item: SampleItem, overstated: int) -> list[Line]:
    """Against the largest line on the other side of the item's entry."""
    if not sample.ledger:
        return sample.drawn_from.correction(sample.exact(overstated)) if sample.drawn_from else []
    [line] = lines_at(tested(sample.ledger), [int(item.key)])
    opposite = [each for each in _entry(sample.ledger, line.entry_row) if each.amount * line.amount < 0]
    other = max(opposite, key=lambda each: abs(each.amount)).account_title if opposite else line.other_side
    amount = sample.exact(overstated if line.amount > 0 else -overstated)
    return [Line(line.account_title, -amount), Line(other, amount)]


def _entry(ledger: Ledger, entry_row: int) -> list[Any]:
    return list(Found(tested(ledger), Query(entry_row=str(entry_row))))


def loose_ends(engagement: Engagement) -> Iterator[LooseEnd]:
    """A finding is dealt with once it is a misstatement, or evidence in an approved case."""
    made = recorded_sources(engagement)
    wrong = SampleItem.objects.exclude(audited=None).exclude(audited=F("book"))
    for sample in engagement.samples.all():
        url, count = sample.get_absolute_url(), wrong.filter(sample=sample).count()
        if misstatement := made.get(source_of_sample(sample)):
            if sample.withdrawn_at or sample.items.filter(examined_at__gt=misstatement.recorded_at).exists():
                yield LooseEnd(f"The sample {sample} has changed since its misstatement was recorded.", url)
        elif count and not sample.withdrawn_at:
            papers = papers_in_cases(sample)
            if not any(each.evidence.case.state == State.CLOSED and not each.outdated for each in papers):
                projection = sample.projection(list(sample.items.all())) if sample.has_amounts else None
                projects = f", and projects {sample.exact(projection.projected):,}" if projection else ""
                yield LooseEnd(f"The sample {sample} has {counted(count, 'misstated item')}{projects}.", url)
    concluded = Attachment.objects.standing().filter(
        ledger=OuterRef("ledger"), entry_row=OuterRef("entry_row"), evidence__case__state=State.CLOSED
    )
    marks = Mark.objects.filter(
        ~Exists(concluded), ledger__engagement=engagement, ledger__discarded=False, verdict=Verdict.EXCEPTION
    )
    for ledger, name, row, note in marks.order_by("pk").values_list(
        "ledger", "ledger__name", "entry_row", "note"
    ):
        if source_of_entry(ledger, row) not in made:
            yield LooseEnd(f"Row {row} of {name}: {note[:200]}", reverse("ledger:entry", args=[ledger, row]))
