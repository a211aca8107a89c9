"""What a sample is drawn from: a ledger's lines, or a portfolio's entities."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from finaudit.books.sampling.plans import SamplingMethod
from finaudit.books.sampling.selection import Population
from finaudit.errors import UserError
from finaudit.ledger.lines.answers import Found, lines_at
from finaudit.ledger.lines.files import asking
from finaudit.ledger.lines.line import Line
from finaudit.ledger.lines.query import Query, Side
from finaudit.ledger.listing import tested
from finaudit.ledger.models import Ledger
from finaudit.peers.models import Segmentation
from finaudit.portfolios.data.schema import UNITS
from finaudit.portfolios.data.snapshots import load_snapshot, take_snapshot
from finaudit.portfolios.models import Entity, Portfolio
from finaudit.risk.models import Score
from finaudit.web.formats import day
from scoring.results.bands import Band

_HIGH, _MEDIUM = 0.05, 0.15
# The other methods' populations hold no ranks, so their hashes outlive a new ranking.
_BY_RISK = (SamplingMethod.BY_BAND, SamplingMethod.TOP)


@dataclass(frozen=True, eq=False)
class PopulationSource:
    """`describe` gives the fields of a `SampleItem` that name each of the selected positions."""

    population: Population
    words: str
    decimals: int | None
    describe: Callable[[np.ndarray], list[dict[str, Any]]]


def ledger_lines(ledger: Ledger, method: SamplingMethod, query: Query) -> PopulationSource:
    """Lines in the file's order, at their amounts without sign. Their band is that of their entry's rank."""
    run = tested(ledger)
    where, values = Found(run, query).where()
    sql = f"SELECT row, amount, coalesce(rank, 0) AS rank FROM {{lines}} WHERE {where}"
    with asking(run, sql, values) as answer:
        lines = pd.DataFrame(answer.fetchnumpy(), dtype="int64")
    rank = lines["rank"].to_numpy() * (method in _BY_RISK)
    share = np.where(rank > 0, rank - 1, np.inf) / run.summary.totals.entries
    bands = np.select(
        [share < _HIGH, share < _HIGH + _MEDIUM], [Band.HIGH.value, Band.MEDIUM.value], Band.LOW.value
    )

    def describe(at: np.ndarray) -> list[dict[str, Any]]:
        found = lines_at(run, lines["row"].iloc[at].tolist())
        return [{"entry_row": line.entry_row, "label": _label(line)} for line in found]

    kind = {Side.DEBITS: "Debit or positive", Side.CREDITS: "Credit or negative"}.get(
        Side(query.side), "All non-zero"
    )
    narrowed = replace(query, side="").words
    words = f"{kind} lines of {ledger}" + (f": {narrowed}." if narrowed else ".")
    population = Population(
        lines["row"].astype("str"),
        lines["amount"].abs().to_numpy(),
        np.where(method in _BY_RISK, bands, ""),
        rank,
    )
    return PopulationSource(population, words, run.decimals, describe)


def _label(line: Line) -> str:
    return " · ".join(
        filter(None, [f"Row {line.row}", day(line.date), line.account, line.party, line.reference])
    )


def portfolio_entities(portfolio: Portfolio, method: SamplingMethod, figure: str) -> PopulationSource:
    """Entities that are not excluded, in the order of their keys, each at its latest observation."""
    if not portfolio.entity_count:
        raise UserError("The portfolio has no entities yet. Import some first.")
    frozen = load_snapshot(take_snapshot(portfolio))
    value = frozen.dataset.columns[figure].abs() * 100 if figure else 1
    table = pd.DataFrame({"id": frozen.entity_ids, "key": frozen.dataset.keys, "value": value})
    table = table.drop_duplicates("id", keep="last").sort_values("key", ignore_index=True)
    words = f"The entities of {portfolio}, as of version {portfolio.version} of its data"
    if figure:
        unit = f", in {UNITS[portfolio.unit]}" if portfolio.unit in UNITS and portfolio.unit != 1 else ""
        words += f", at their latest {figure}{unit}"
        if blank := table["value"].isna().sum():
            words += f". {blank:,} without that figure are left out"
        table = table.dropna().reset_index(drop=True)
        if table["value"].sum() >= 2**62:
            raise UserError(f"The values of {figure} are too large to be book values.")
    strata, ranks = _strata(portfolio, method)
    population = Population(
        table["key"],
        table["value"].round().to_numpy("int64"),
        np.array([strata.get(pk, "none" if strata else "") for pk in table["id"].tolist()], object),
        table["id"].map(ranks).fillna(0).to_numpy("int64"),
    )

    def describe(at: np.ndarray) -> list[dict[str, Any]]:
        ids = table["id"].iloc[at].tolist()
        entities = Entity.objects.in_bulk(ids)
        return [{"entity_id": pk, "label": str(entities[pk])} for pk in ids]

    return PopulationSource(population, words + ".", 2 if figure else None, describe)


def _strata(portfolio: Portfolio, method: SamplingMethod) -> tuple[dict[int, str], dict[int, int]]:
    """Each entity's stratum and rank, as far as the method needs them."""
    if method is SamplingMethod.BY_PEER_GROUP:
        if not (segmentation := Segmentation.objects.active_in(portfolio)):
            raise UserError("The portfolio has no peer groups yet.")
        names = segmentation.group_names()
        members = segmentation.placements.filter(latest=True).values_list("entity_id", "number")
        return {entity: f"{number}: {names[number]}" for entity, number in members}, {}
    if method not in _BY_RISK:
        return {}, {}
    bands = dict(Score.objects.latest_of(portfolio).values_list("entity_id", "band"))
    if not bands:
        raise UserError("The portfolio has no ranking yet.")
    listed = Score.objects.listed_in(portfolio).assessed().values_list("entity_id", flat=True)
    return bands, {entity: rank for rank, entity in enumerate(listed, 1)}
