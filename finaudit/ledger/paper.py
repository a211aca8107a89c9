"""A sample in words, the same on its page and in its working paper."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from finaudit.books.sampling.plans import SamplingMethod
from finaudit.cases.exports.papers import render_paper
from finaudit.cases.names import names_in, portfolio_name
from finaudit.ledger.models import Sample, SampleItem
from finaudit.web.formats import day, number, percent

TEMPLATE = Path(__file__).with_name("papers") / "sample.typ"
_STRINGER = (
    "The limit is the Stringer bound with Poisson factors. Items as large as the interval were all "
    "examined. Understatements lower the projection, but never the limit."
)
_BINOMIAL = "The upper error rate is the exact binomial limit."
_IN_MONEY = (
    " Project by ratio if errors grow with an item's amount, and by average if not. The first upper limit "
    "applies the upper error rate to the book value, and holds only if large items are misstated no more "
    "often than small ones. The second puts the errors in the largest items not examined, which this sample "
    "cannot rule out. For a conclusion in money, draw a monetary-unit sample."
)


@dataclass(frozen=True)
class Narrative:
    """`design` and `results` are labelled values. `tone` is the kind of notice for the conclusion."""

    design: list[tuple[str, str]]
    results: list[tuple[str, str]]
    conclusion: str
    tone: str
    basis: str


def narrate(sample: Sample, items: list[SampleItem]) -> Narrative:
    plan, design = sample.plan, sample.design

    def money(minor: float) -> str:
        return number(sample.exact(round(minor)), sample.decimals)

    targeted, by_value = plan.method is SamplingMethod.TOP, plan.method is SamplingMethod.MONETARY_UNIT
    facts = [("Method", plan.method.label), ("Items in the population", f"{design.count:,}")]
    facts += [("Book value", money(design.book_value))] if sample.has_amounts else []
    if not targeted:

        def error(rate: float) -> str:
            share = f"{100 * rate:.4g}% of the {'book value' if by_value else 'items'}"
            return f"{money(rate * design.book_value)}, or {share}" if by_value else share

        facts += [
            ("Confidence", f"{100 * plan.confidence:g}%"),
            ("Tolerable error", error(plan.tolerable)),
            ("Expected error", error(plan.expected)),
            ("Planned size", f"{design.size:,}"),
            *([("Interval", money(design.interval))] if by_value else []),
            ("Seed", str(plan.seed)),
        ]
    fewer = by_value and len(items) < design.size
    why = " (an item larger than the interval can be hit more than once)" * fewer
    facts.append(("Items selected", f"{len(items):,}{why}"))

    seen = [item for item in items if item.audited is not None]
    results = [
        ("Examined", f"{len(seen):,} of {len(items):,}"),
        ("Misstated", f"{sum(i.misstated for i in seen):,}"),
    ]
    if sample.has_amounts:
        results.append(("Misstatement found", money(sum(item.book - (item.audited or 0) for item in seen))))
    if sample.withdrawn_at:
        who = names_in(sample.engagement).by(sample.withdrawn_by, sample.withdrawn_at, " on ")
        conclusion = f"Withdrawn by {who}: {sample.withdrawn_because}"
        return Narrative(facts, results, conclusion, "warning", "A withdrawn sample supports no conclusion.")
    if targeted:
        conclusion = "This is a targeted selection, not a sample. It says nothing about the other items."
        return Narrative(facts, results, conclusion, "info", "It is never projected (ISA 530).")
    if not (projection := sample.projection(items)):
        conclusion = f"The projection follows once every item is recorded; {len(items) - len(seen):,} to go."
        return Narrative(
            facts, results, conclusion, "info", "Record an item that cannot be examined as misstated."
        )
    if not by_value:
        results += [
            ("Error rate", percent(projection.rate)),
            ("Upper error rate", percent(projection.upper_rate, 2)),
        ]
    if projection.by_ratio is not None and projection.upper_if_even is not None and sample.has_amounts:
        results += [
            ("Projected misstatement, by ratio", money(projection.by_ratio)),
            ("Projected misstatement, by average", money(projection.projected)),
            ("Upper limit, errors spread evenly", money(projection.upper_if_even)),
            ("Upper limit, worst case", money(projection.upper)),
        ]
    elif sample.has_amounts:
        results += [
            ("Projected misstatement", money(projection.projected)),
            ("Upper limit", money(projection.upper)),
        ]
    if projection.upper_understatement:
        results.append(("Upper limit of understatement", money(projection.upper_understatement)))
    limit, tolerable = percent(projection.upper_rate, 2) + " of the items", f"{100 * plan.tolerable:.4g}%"
    if by_value:
        limit = money(max(projection.upper, projection.upper_understatement or 0))
        tolerable = money(plan.tolerable * design.book_value)
    conclusion = f"With {100 * plan.confidence:g}% confidence, the error is at most {limit}. " + (
        f"That is within the tolerable {tolerable}."
        if projection.within_tolerable
        else f"That is above the tolerable {tolerable}, so the sample does not support the population."
    )
    return Narrative(
        facts,
        results,
        conclusion,
        "good" if projection.within_tolerable else "danger",
        _STRINGER if by_value else _BINOMIAL + _IN_MONEY * sample.has_amounts,
    )


def working_paper(sample: Sample) -> bytes:
    return render_paper(TEMPLATE, sample.engagement, lambda: _content(sample))


def _content(sample: Sample) -> dict[str, Any]:
    items, names = list(sample.items.select_related("examiner")), names_in(sample.engagement)
    narrative = narrate(sample, items)
    amounts = sample.has_amounts

    def row(item: SampleItem) -> list[str]:
        values = [
            number(v, sample.decimals) for v in (item.book_value, item.audited_value, item.misstatement)
        ]
        showed = "" if item.audited is None else "Misstated" if item.misstated else "Correct"
        signed = names.by(item.examiner, item.examined_at)
        about = " · ".join(filter(None, (item.label, item.stratum)))
        return [
            str(item.number),
            about,
            *(values if amounts else []),
            ". ".join(filter(None, (showed, item.note))),
            signed,
        ]

    portfolio = portfolio_name(sample.engagement)
    subject = names.of(sample.drawn_from.entity) if sample.drawn_from else portfolio
    unfinished = "Incomplete" if any(item.audited is None for item in items) else ""
    return vars(narrative) | {
        "title": sample.name,
        "subtitle": f"{subject} · {sample.engagement}",
        "reference": f"{portfolio} · {sample.engagement} · Sample {sample.pk}",
        "stamp": "Withdrawn" if sample.withdrawn_at else unfinished,
        "population": sample.population,
        "sha256": sample.population_sha256,
        "drawn": f"Drawn by {names.of(sample.author)} on {day(sample.created_at)}.",
        "amounts": amounts,
        "items": list(map(row, items)),
    }
