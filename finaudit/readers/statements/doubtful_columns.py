"""Columns of amounts that could change a statement's figures: a period twice, or a header that is none."""

import re
from dataclasses import replace

import numpy as np

from finaudit.readers.headings import phrase
from finaudit.readers.names import quoted
from finaudit.readers.observations.profiles import ColumnSample
from finaudit.readers.observations.roles import names_entities
from finaudit.readers.questions import Answers, ask
from finaudit.readers.report import Remark, RemarkKind
from finaudit.readers.statements.columns import NOTES, PLANNED, ColumnHead
from finaudit.readers.statements.titles import YEAR
from finaudit.readers.table import Table
from finaudit.readers.values.numbers import scan
from finaudit.readers.values.periods import parse_period

_BESIDE = re.compile(
    rf"\b(?:{NOTES}|{PLANNED}|growth|total|ytd|to date|ttm|ltm|average"
    r"|code|account|no|number|line|id|order)\b|\d{4} ?[bfep]$"
)
_LEAVE = "leave"


def settle_columns(
    table: Table, across: dict[str, ColumnHead], answers: Answers
) -> tuple[Table, dict[str, ColumnHead]]:
    """One column for each period. Raises `Unsettled` where the file leaves open which."""
    meanings: dict[object, list[str]] = {}
    for name, head in across.items():
        meanings.setdefault((head.subject, parse_period(head.period) or head.period), []).append(name)
    kept = {}
    for names in meanings.values():
        chosen, period = names[0], across[names[0]].period
        if len({tuple(table[name].text().to_pylist()) for name in names}) > 1:
            label = parsed.label if (parsed := parse_period(period)) else period
            text = f"The period {quoted(label)} heads more than one column. Which holds its figures?"
            choices = {name: _shown(table, name) for name in names}
            chosen = ask(answers, f"column for {across[chosen].subject} {label}", text, choices)
        kept[chosen] = across[chosen]
    dropped = [name for name in across if name not in kept]
    if not any(head.subject for head in kept.values()) and all(head.period for head in kept.values()):
        for name in _like_periods(table, list(kept), dropped):
            kept, replaced = _placed(table, name, kept, answers)
            dropped += replaced
    unused = (
        Remark(RemarkKind.UNUSED, f"The column {quoted(n)} gives a period again.", column=n) for n in dropped
    )
    places = [at for at, name in enumerate(table.names) if name not in dropped]
    return replace(
        table,
        columns=tuple(table.columns[at] for at in places),
        header=tuple(table.header[at] for at in places if table.header),
        findings=(*table.findings, *unused),
    ), kept


def _shown(table: Table, name: str) -> str:
    return f"{name}, which begins with {next(filter(None, table[name].text().to_pylist()), 'nothing')}"


def _like_periods(table: Table, periods: list[str], dropped: list[str]) -> list[str]:
    """The other columns whose amounts follow a period's line by line, and are no sum of the periods."""
    top = table.take(slice(0, 300))
    others = [
        cells
        for cells in top.columns
        if cells.name not in (*periods, *dropped)
        and not (_BESIDE.search(phrase(cells.name)) or "%" in cells.name or names_entities(cells.name))
        and ColumnSample(cells).numeric
    ]
    if not others:
        return []
    known = np.array([scan(top[name]).values for name in periods])
    found = []
    for cells in others:
        values = scan(cells).values
        with np.errstate(divide="ignore", invalid="ignore"):
            near = (np.abs(np.log(np.abs(values / known))) < np.log(3)).sum(axis=1).max()
        amounts, given = np.nan_to_num(known), np.isfinite(values)
        derived = [amounts.sum(axis=0), amounts.mean(axis=0), *amounts, *np.diff(amounts, axis=0)]
        explained = any(np.allclose(np.abs(values[given]), np.abs(d[given]), atol=1) for d in derived)
        if near >= max(2, 0.6 * np.isfinite(known).sum(axis=1).max()) and not explained:
            found.append(cells.name)
    return found


def _placed(
    table: Table, name: str, across: dict[str, ColumnHead], answers: Answers
) -> tuple[dict[str, ColumnHead], list[str]]:
    """The periods once the user has said what this column is, and the column that it replaces."""
    periods = {head.period: column for column, head in across.items()}
    choices = {_LEAVE: "Leave it out"}
    for step in (1, -1):
        for period in periods:
            other = re.sub(YEAR, lambda year: str(int(year[0]) + step), period)  # noqa: B023
            if other not in periods:
                choices[other] = f"It is {other}"
    choices |= {period: f"It replaces {period}" for period in periods}
    text = f"The column {quoted(name)} holds amounts like those of the periods, but names none. What is it?"
    chosen = ask(answers, f"column {name}", text, choices)
    if chosen == _LEAVE:
        return across, []
    kept = {column: head for column, head in across.items() if head.period != chosen}
    return {**kept, name: ColumnHead(chosen)}, [periods[chosen]] if chosen in periods else []
