"""How many of a concern's signs each row shows, whether that is enough for a score, and what it lacks."""

from typing import TYPE_CHECKING

import numpy as np

from scoring.concerns.peers import grouped
from scoring.concerns.readings import Readings
from scoring.concerns.signs import PRESSURE, TRACES, Concern, Financial, Shape, Sign
from scoring.ranker import Coverage
from scoring.results.report import SignUse
from scoring.results.words import in_a_row
from scoring.statements.catalogue import in_sentence, items_in, lacking_for
from scoring.statements.figures import stated_item
from scoring.statements.formula import parse
from scoring.statements.items import ITEMS
from scoring.statements.working import why_blank

if TYPE_CHECKING:
    from scoring.concerns.directed import SignRanker

# The line items that would do most for each part. Distress has no parts.
_NEEDS = {
    "": ("total_assets", "total_liabilities", "net_income", "current_assets", "current_liabilities"),
    PRESSURE: ("total_assets", "total_liabilities", "net_income", "revenue"),
    TRACES: ("total_assets", "net_income", "revenue", "operating_cash_flow", "receivables"),
}
_LAST_YEAR = "last year's figures"


def coverage_of(ranker: "SignRanker", readings: Readings, values: np.ndarray) -> Coverage:
    signs, known = ranker.signs, ~np.isnan(values)
    applies = np.array([sign.financial is not Financial.NOTHING for sign in (*signs, *ranker.absent)])
    of_reports = all(sign.only_warns for sign in signs)  # With nothing else, a clean one is assessed too.
    telling = known & [[of_reports or not sign.only_warns] for sign in signs]
    groups = np.sum([telling[own].any(axis=0) for own in grouped([sign.group for sign in signs])], axis=0)
    short = {"": groups < ranker.fewest_groups}
    if ranker.fewest_groups and any(
        "total_assets" in items_in(sign.measure.expression) for sign in signs if sign.has_limits
    ):
        short[""] |= np.isnan(readings.figures["total_assets"])  # Results without a balance sheet say little.
    for part, own in ranker.parts.items():
        needed = applies[[place for place in own if not signs[place].only_warns]].any()
        short[part] = ~telling[own].any(axis=0) & (needed | ~readings.financial)
    assessed = ~np.any(list(short.values()), axis=0)
    assessed |= (values[[sign.suffices and sign.shape is Shape.FLAG for sign in signs]] > 0).any(axis=0)

    def lacks(rows: np.ndarray) -> list[str]:
        if of_reports:
            return ["Lacks an annual report"] * len(rows)
        if ranker.concern is Concern.OWN:
            return _sentences({s.measure.label: ~own[rows] for s, own in zip(signs, known, strict=True)})
        wanted = {part: short[part][rows] for part in ranker.parts}
        first = next(iter(wanted), "")
        wanted[first] = short[""][rows] | wanted.get(first, False)
        return _sentences(_missing(readings, rows, wanted))

    possible = np.where(readings.financial, applies.sum(), len(applies))
    return Coverage(known.sum(axis=0), possible, assessed, lacks)


def _missing(readings: Readings, rows: np.ndarray, wanted: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each thing that the `wanted` parts need, with the rows that lack it."""
    figures, missing = readings.figures, {}
    if TRACES in wanted:
        missing[_LAST_YEAR] = wanted[TRACES] & np.isnan(readings.compute("prior(revenue)")[rows])
    for part, short in wanted.items():
        for item in _NEEDS[part]:
            blank = short & np.isnan(figures[item][rows])
            if item.startswith("current_"):  # A bank's balance sheet has no such totals.
                blank &= ~readings.financial[rows]
            # A quarter's flow is stated, but signs read twelve months of it.
            partial = ITEMS[item].is_flow & ~np.isnan(stated_item(readings.dataset, item)[rows])
            for name, lacking in ((in_sentence(item), ~partial), ("a full year's results", partial)):
                missing[name] = missing.get(name, False) | blank & lacking
    return missing


def _sentences(missing: dict[str, np.ndarray]) -> list[str]:
    patterns, places = np.unique(np.array(list(missing.values())).T, axis=0, return_inverse=True)
    lists = [in_a_row([name for name, lacks in zip(missing, own, strict=True) if lacks]) for own in patterns]
    sentences = [f"Lacks {words or 'assets and revenue above nil'}" for words in lists]
    return [sentences[place] for place in places.ravel().tolist()]


def uses_of(ranker: "SignRanker", readings: Readings) -> tuple[SignUse, ...]:
    """The ranker's signs with the number of rows that show each, and then its absent ones."""
    items, values = frozenset(readings.dataset.items), readings.values(ranker.signs)
    shown, raised = (~np.isnan(values)).sum(axis=1).tolist(), (values > 0).sum(axis=1).tolist()

    def use(sign: Sign, rows: int = 0, flagged: int = 0) -> SignUse:
        needed = lacking_for(sign.measure.expression, items) if sign.has_limits else ()
        wanted = [in_sentence(item) for item in needed]
        lacks = "" if rows else in_a_row(wanted) or _why_blank_throughout(sign, readings)
        count = flagged if rows and sign.shape is Shape.FLAG else None
        return SignUse(ranker.concern, sign.part, sign.label, sign.weight, rows, count, lacks)

    return (*map(use, ranker.signs, shown, raised), *map(use, ranker.absent))


def _why_blank_throughout(sign: Sign, readings: Readings) -> str:
    if not sign.has_limits:
        return "values"
    if sign.financial is Financial.NOTHING and readings.financial.all():
        return "meaning for banks and insurers"
    read = items_in(sign.measure.expression)
    blank = [in_sentence(item) for item in read if np.isnan(readings.figures[item]).all()]
    if sign.measure.name == "ohlson_o" and np.isnan(readings.figures["dollars"]).all():
        blank.append("amounts in US dollars of a known unit")
    return in_a_row(blank) or "earlier years' figures"


def signs_of(ranker: "SignRanker", readings: Readings, row: int) -> dict[str, str]:
    """The label of each sign that applies to the row, and if it could not be computed a sentence on why."""
    signs = [*ranker.signs, *ranker.absent]
    signs = [sign for sign in signs if not (sign.financial is Financial.NOTHING and readings.financial[row])]

    def cause(sign: Sign) -> str:
        worked = sign.has_limits and why_blank(readings.figures, parse(sign.measure.expression), row)
        seasonal = sign.whole_years and not np.isnan(readings.compute(sign.measure.expression)[row])
        return (
            "It needs full years, and the figures are of part of one."
            if seasonal
            else worked or "It is blank."
        )

    blank = np.isnan(readings.values(signs)[:, row])
    return {sign.label: cause(sign) if lacks else "" for sign, lacks in zip(signs, blank, strict=True)}
