"""The lines of a table's statements under their full names, and what their totals prove."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from finaudit.readers.cells import Cells, matches
from finaudit.readers.formats.formulas import UNCALCULATED
from finaudit.readers.names import amount, quoted
from finaudit.readers.report import Remark, RemarkKind
from finaudit.readers.statements.lines import AddedLine, StatementLines, says_total
from finaudit.readers.statements.naming import complete_labels, name_lines
from finaudit.readers.statements.sections import Section
from finaudit.readers.statements.sums import allowance, last_digit, mark_that_adds_up
from finaudit.readers.statements.unsaved_totals import restore_totals
from finaudit.readers.values.numbers import scan

# Past this many lines, a statement with the labels of an earlier one is read as that one was.
_MOST_PROVED = 3000


@dataclass
class Proved:
    """`columns` hold what the arithmetic settled, and `added` the totals that the file does not print."""

    names: list[str]
    columns: list[Cells]
    totals: np.ndarray
    added: list[AddedLine] = field(default_factory=list)
    findings: list[Remark] = field(default_factory=list)
    sound_totals: int = 0


def prove(
    items: Cells, columns: list[Cells], valued: np.ndarray, owners: np.ndarray, decimal: str | None
) -> Proved:
    """`owners` are codes for the company of each line."""
    labels = items.text().to_pylist()
    order = np.argsort(owners, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)

    def lines_of(group: np.ndarray, values: np.ndarray) -> StatementLines:
        return StatementLines(
            [labels[at] for at in group], values[group], valued[group].tolist(), items.rows[group]
        )

    values, settled = _amounts(columns, decimal, valued, np.concatenate(groups[:10])[:500])
    uncalculated = np.column_stack([matches(cells.trimmed(), UNCALCULATED) for cells in columns])
    proved = Proved(list(labels), columns, np.zeros(len(labels), bool))
    seen: dict[tuple[str, ...], StatementLines] = {}
    done = 0
    for group in groups:
        lines = lines_of(group, values)
        if (changed := restore_totals(lines, uncalculated[group])).any():
            values[group], settled[group] = lines.values, settled[group] | changed
            proved.findings += _restored(lines, changed)
            lines = lines_of(group, values)
        if done > _MOST_PROVED and (model := seen.get(tuple(lines.labels))):
            lines.names = model.names
            lines.added = [replace(added, values=lines.total_of(list(added.parts))) for added in model.added]
            proved.totals[group[list(model.sums)]] = True
        elif done <= _MOST_PROVED or not all(lines.valued) or not all(lines.labels):
            complete_labels(lines)
            _compare(lines, name_lines(lines), [cells.name for cells in columns], proved)
            proved.findings += [_added(added, lines) for added in lines.added]
            proved.totals[group[list(lines.sums)]] = True
            seen[tuple(lines.labels)] = lines
        done += len(group)
        for at, name in zip(group.tolist(), lines.names, strict=True):
            proved.names[at] = name
        proved.added += [replace(added, parts=tuple(group[list(added.parts)])) for added in lines.added]
    proved.columns = [cells.holding(values[:, at], settled[:, at]) for at, cells in enumerate(columns)]
    return proved


def _amounts(
    columns: list[Cells], decimal: str | None, valued: np.ndarray, tried: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The amounts by line and period, and those whose decimal mark the totals have settled."""
    cells = Cells.join(columns)
    numbers = scan(cells, decimal)
    values = numbers.values.reshape(len(columns), -1).T.copy()
    if not decimal and numbers.doubt is not None:
        readings = {".": values, ",": scan(cells, ",").values.reshape(len(columns), -1).T}
        if mark := mark_that_adds_up({mark: read[tried[valued[tried]]] for mark, read in readings.items()}):
            return readings[mark], np.nan_to_num(readings["."]) != np.nan_to_num(readings[","])
    return values, np.zeros(values.shape, bool)


def _restored(lines: StatementLines, changed: np.ndarray) -> Iterator[Remark]:
    for line in np.flatnonzero(changed.any(axis=1)).tolist():
        known = np.isfinite(lines.values[line, changed[line]]).all()
        how = "was worked out from its lines" if known else "is left blank"
        row = int(lines.rows[line])
        yield Remark(
            RemarkKind.NOTE, f"Row {row}: {quoted(lines.labels[line])} was not calculated, and {how}.", row
        )


def _added(added: AddedLine, lines: StatementLines) -> Remark:
    rows = [str(lines.rows[part]) for part in added.parts]
    source = f"row {rows[0]}" if len(rows) == 1 else f"rows {', '.join(rows[:-1][:12])} and {rows[-1]}"
    return Remark(
        RemarkKind.NOTE,
        f"{quoted(added.label)} is not printed, and was added up from {source}.",
        column=added.label,
    )


def _compare(lines: StatementLines, sections: list[Section], periods: list[str], proved: Proved) -> None:
    """Count the totals that are the sum of their lines, and report those that are not."""
    digit = last_digit(lines.values)
    sums = {line: (found.of(lines.values), len(found.parts)) for line, found in lines.sums.items()}
    for total, heading in ((s.total, s.heading) for s in sections if s.total is not None):
        parts = lines.outermost(heading + 1, total)
        if total not in sums and says_total(lines.labels[total]) and len(parts) > 1:
            sums[total] = np.nan_to_num(lines.total_of(parts)), len(parts)
    for line, (computed, terms) in sums.items():
        stated, row = lines.values[line], int(lines.rows[line])
        wrong = np.flatnonzero(np.abs(stated - computed) > allowance(stated, digit, terms))
        proved.sound_totals += not len(wrong) and terms > 1
        for at in wrong[:3].tolist():
            message = (
                f"Row {row}: {quoted(lines.names[line] or 'Total')} is {amount(stated[at])} under "
                f"{quoted(periods[at])}, but its lines come to {amount(computed[at])}."
            )
            proved.findings.append(Remark(RemarkKind.TOTAL_MISMATCH, message, row))
