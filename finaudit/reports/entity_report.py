"""What an entity's Report tab shows of one report."""

import math
from dataclasses import dataclass
from datetime import date

from finaudit.portfolios.models import AnnualReport, Entity
from finaudit.portfolios.reports.stored import corpus_of
from finaudit.reports.models import Standing
from scoring.text.change import passages
from scoring.text.disclosures import DISCLOSURES
from scoring.text.features import MEASURED
from scoring.text.measures import TEXT_MEASURES
from scoring.text.profile import TextMeasures, prose_of

SHOWN_PASSAGES = 15


@dataclass(frozen=True)
class TextChange:
    """`sides` are a heading, a count and the longest passages, for what was added and what was dropped."""

    since: date | None
    rewritten: float
    sides: list[tuple[str, int, list[str]]]


@dataclass(frozen=True)
class Shown:
    """
    Attributes:
        periods: The id and period of each of the entity's reports, the latest first.
        disclosures: Each label with its sentence, or "".
        measures: Each label with its value, last year's and the portfolio's median, as text.
        peers: Each entity with its industry and likeness.
    """

    report: AnnualReport
    profile: TextMeasures
    periods: list[tuple[int, date | None]]
    disclosures: list[tuple[str, str]]
    measures: list[tuple[str, ...]]
    change: TextChange | None
    standing: Standing | None
    peers: list[tuple[Entity, str, float]]


def shown_report(entity: Entity, wanted: str) -> Shown | None:
    """The report with the `wanted` id, or else the latest."""
    portfolio = entity.portfolio
    corpus, ids = corpus_of(portfolio, portfolio.schema, {entity.key})
    if not ids:
        return None
    order = (-corpus.days).argsort().tolist()
    at = next((at for at in order if str(ids[at]) == wanted), order[0])
    reports = portfolio.reports.defer("profile", "packed_text").in_bulk(ids)
    report, profile, before = reports[ids[at]], corpus.profiles[at], corpus.last_year.item(at)
    standing = report.standings.filter(comparison__is_current=True).select_related("comparison").first()

    medians = standing.comparison.medians if standing and standing.comparison.report_count > len(ids) else {}
    now, earlier = corpus.measures.reindex([at, before]).to_dict("records")
    measures = [
        (
            feature.label,
            *(
                "" if math.isnan(v := each.get(name, math.nan)) else feature.show(v)
                for each in (now, earlier, medians)
            ),
        )
        for name, feature in zip(TEXT_MEASURES, MEASURED, strict=False)
        if not math.isnan(now[name])
    ]
    change = None
    if not math.isnan(now["rewritten"]):
        found = passages(prose_of(report.text), prose_of(reports[ids[before]].text))
        sides = [_side("Added", found.added), _side("Dropped", found.dropped)]
        change = TextChange(reports[ids[before]].period_end, now["rewritten"], sides)
    near = standing.peers if standing else []
    others = portfolio.entities.published(portfolio.version).in_bulk([pk for pk, _, _ in near])
    return Shown(
        report,
        profile,
        [(ids[each], reports[ids[each]].period_end) for each in order],
        [(each.label, profile.disclosures.get(name, "")) for name, each in DISCLOSURES.items()],
        measures,
        change,
        standing,
        [(others[pk], industry, alike) for pk, industry, alike in near if pk in others],
    )


def _side(heading: str, found: list[str]) -> tuple[str, int, list[str]]:
    longest = set(sorted(found, key=len)[-SHOWN_PASSAGES:])
    return heading, len(found), [passage for passage in dict.fromkeys(found) if passage in longest]
