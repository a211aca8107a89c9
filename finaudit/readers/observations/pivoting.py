"""Rows of line items and amounts, turned into one column per line item."""

from dataclasses import replace

import numpy as np
import pandas as pd

from finaudit.readers import limits
from finaudit.readers.cells import Cells
from finaudit.readers.names import distinct, fold, listed, quoted
from finaudit.readers.report import MAX_LISTED, Remark, RemarkKind, RowErrors
from finaudit.readers.table import Table
from scoring.errors import DataError


def without(table: Table, rows: np.ndarray, why: str, kind: RemarkKind = RemarkKind.TITLE) -> Table:
    findings = [
        Remark(kind, f"Row {row}: {quoted(' '.join(cells))} {why}.", row)
        for row, cells in table.take(np.flatnonzero(rows)[:MAX_LISTED]).lines()
    ]
    if rows.all():
        raise DataError("The file has no amounts.")
    return replace(table.take(~rows), findings=(*table.findings, *findings))


def pivot(table: Table, identity: list[Cells], others: list[Cells], items: Cells, amounts: Cells) -> Table:
    groups = np.zeros(len(items), np.int64)
    for cells in identity:
        texts, codes = cells.spellings()
        groups = pd.factorize(groups * len(texts) + codes)[0]
    first = np.unique(groups, return_index=True)[1]
    texts, codes = items.spellings()
    merged, _ = pd.factorize(np.array([fold(text) for text in texts], object))
    labels, codes = [texts[i] for i in np.unique(merged, return_index=True)[1]], merged[codes]
    limits.check_shape(len(first), len(labels))

    absent = len(items)
    positions = np.full((len(labels), len(first)), absent)
    np.minimum.at(positions, (codes, groups), np.arange(len(items)))
    if len(again := np.flatnonzero(positions[codes, groups] != np.arange(len(items)))):
        errors = []
        for position in again[:MAX_LISTED]:
            row, earlier = int(items.rows[position]), items.rows[positions[codes[position], groups[position]]]
            whose = f" for {listed([cells.at(position) for cells in identity])}" if identity else ""
            message = f"Row {row} repeats the line item {quoted(items.at(position))}{whose} of row {earlier}."
            errors.append(Remark(RemarkKind.STRAY, message, row, items.name))
        raise RowErrors(errors, len(again))

    columns, findings = [], list(table.findings)
    for cells in others:
        spelt, filled = cells.spellings()[1], cells.filled()
        source = first.copy()
        source[groups[filled]] = np.flatnonzero(filled)
        if cells in identity or ((spelt == spelt[source][groups])[filled].all() and filled.mean() > 0.5):
            columns.append(replace(cells.take(source), rows=cells.rows[first]))
        else:
            message = f"{quoted(cells.name)} describes the line items, not the observations."
            findings.append(Remark(RemarkKind.LEFT_OUT, message, column=cells.name))
    blank = Cells.join([amounts, Cells.repeating("", "", np.zeros(1, int))])
    for label, at in zip(labels, positions, strict=True):
        cells = blank.take(at)
        columns.append(replace(cells, name=label, rows=np.where(at == absent, items.rows[first], cells.rows)))
    named = (
        replace(c, name=name) for c, name in zip(columns, distinct(c.name for c in columns), strict=True)
    )
    return replace(table, columns=tuple(named), header=(), findings=tuple(findings))
