"""Which rows are observations, and why each of the others is not."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from finaudit.readers.cells import Cells, matches
from finaudit.readers.formats.header_row import FOOTER_LABEL, any_filled
from finaudit.readers.names import amount, fold, quoted
from finaudit.readers.observations.identity import Periods
from finaudit.readers.observations.mapping import ColumnMapping, ColumnRole, Layout
from finaudit.readers.observations.outcomes import says_no
from finaudit.readers.observations.unlabelled_totals import unlabelled_totals
from finaudit.readers.report import MAX_LISTED, ReadingReport, Remark, RemarkKind
from finaudit.readers.table import Table
from finaudit.readers.totals import TotalRows, find_total_rows


def among(keys: Cells, wanted: tuple[str, ...]) -> np.ndarray:
    """Where the key is one of `wanted`. Letter case counts only for a key that is there exactly."""
    if not wanted:
        return np.zeros(len(keys), bool)
    texts, codes = keys.spellings()
    exact = set(wanted) & set(texts)
    loose = {fold(key) for key in wanted if key not in exact}
    return np.array([text in exact or fold(text) in loose for text in texts], bool)[codes]


def rows_to_keep(
    table: Table,
    mapping: ColumnMapping,
    keys: Cells,
    periods: Periods | None,
    figures: dict[str, np.ndarray],
    report: ReadingReport,
) -> np.ndarray:
    """True for the rows to keep. The others go into the report."""

    def columns(*roles: ColumnRole) -> list[Cells]:
        return [table[column.name] for column in mapping.having(*roles)]

    def filled(*roles: ColumnRole) -> np.ndarray:
        return any_filled(found) if (found := columns(*roles)) else np.zeros(len(table), bool)

    def set_aside(rows: np.ndarray, kind: RemarkKind, why: str) -> None:
        report.extend(kind, _findings(table, keys, rows & keep, kind, why), int((rows & keep).sum()))
        keep[rows] = False

    keep = np.ones(len(table), bool)
    count = np.zeros(len(table), np.int16)
    for values in figures.values():
        count += np.isfinite(values)
    codes = periods.codes if periods else np.zeros(len(table), int)
    text = keys.text()
    described, judged = filled(ColumnRole.CATEGORY, ColumnRole.DATE), filled(ColumnRole.OUTCOME)
    if told := columns(ColumnRole.TEXT):
        described |= told[0].filled()
    content = (count > 0) | judged | (described & (not figures))
    if not content.any():  # A list of entities, with nothing else to say of them.
        content = keys.filled() & (codes >= 0)
    placed = keys.filled() & (codes >= 0)
    remark = ~content & ~placed
    # A footer may hold a number, such as a count of the rows.
    signed = (count <= 1) & ~judged & (~placed | (len(figures) > 1))
    signed[signed] = matches(text.filter(signed), FOOTER_LABEL)
    last = np.flatnonzero(content & ~signed).max(initial=0)
    below = np.arange(len(table)) > last
    set_aside(
        below & (remark | signed | (~content & ~described & (periods is None and bool(figures)))),
        RemarkKind.FOOTER,
        "is below the table",
    )
    set_aside(remark, RemarkKind.TITLE, "is a heading or a note")

    labels = [cells.text() for cells in columns(ColumnRole.NAME, ColumnRole.PERIOD)]
    if not placed.all():
        labels += [cells.text() for cells in columns(ColumnRole.CATEGORY, ColumnRole.LEFT_OUT)[:5]]
    entities = among(keys, mapping.included) | ~keep | (table.mapping is not None)
    totals = find_total_rows(text, labels, codes, list(figures.values()), entities)
    if mapping.layout == Layout.OBSERVATIONS:
        others, answers = placed & ~entities & ~totals.rows, {**table.answers, **mapping.answers}
        totals.rows[unlabelled_totals(keys, codes, list(figures.values()), others, answers)] = True
    report.extend(RemarkKind.TOTAL_ROW, _total_findings(table, keys, figures, totals), int(totals.rows.sum()))
    keep &= ~totals.rows

    empty = (count == 0) & ~described & keys.filled() & keep & bool(figures)
    if periods:  # A key with its period is plainly an observation, and a correction may mean to blank it.
        kept = _findings(table, keys, empty, RemarkKind.NOTE, "has no figures")
        report.extend(RemarkKind.NOTE, kept, int(empty.sum()))
    elif count.any():  # A known case is worth keeping too; another file may bring its figures.
        silent = says_no(outcomes[0]) if (outcomes := columns(ColumnRole.OUTCOME)) else ~judged
        set_aside(empty & silent, RemarkKind.NO_FIGURES, "has no figures")
    return keep


def exclude(keys: Cells, mapping: ColumnMapping, report: ReadingReport) -> np.ndarray:
    """True for the rows of entities that the user has not excluded."""
    rows = among(keys, mapping.excluded)
    report.extend(
        RemarkKind.EXCLUDED,
        _findings(Table((keys,)), keys, rows, RemarkKind.EXCLUDED, "is excluded"),
        int(rows.sum()),
    )
    return ~rows


def _findings(table: Table, keys: Cells, rows: np.ndarray, kind: RemarkKind, why: str) -> Iterator[Remark]:
    positions = np.flatnonzero(rows)[:MAX_LISTED]
    named = keys.take(positions)
    for row, key, (_, cells) in zip(
        named.rows.tolist(), named.text().to_pylist(), table.take(positions).lines(), strict=True
    ):
        label = key or next(filter(None, cells), "")
        yield Remark(kind, f"Row {row}: {quoted(label)} {why}.", row, key=key or None)


def _total_findings(
    table: Table, keys: Cells, figures: dict[str, np.ndarray], totals: TotalRows
) -> Iterator[Remark]:
    names, wrong = list(figures), defaultdict(list)
    for position, index, computed in totals.mismatches:
        stated = amount(figures[names[index]][position])
        wrong[position].append(f"{quoted(names[index])} is {stated}, but its rows come to {amount(computed)}")
    found = _findings(table, keys, totals.rows, RemarkKind.TOTAL_ROW, "is a total of other rows")
    for position, finding in zip(np.flatnonzero(totals.rows).tolist(), found, strict=False):
        if misses := wrong[position]:
            more = f"; {len(misses) - 2} more columns differ" if len(misses) > 2 else ""
            finding = replace(
                finding, message=f"{finding.message} It does not add up: {'; '.join(misses[:2])}{more}."
            )
        yield finding
