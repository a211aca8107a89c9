"""A table and its mapping to observations."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.cells import Cells
from finaudit.readers.filings.history import History
from finaudit.readers.names import fold, listed, quoted
from finaudit.readers.observations.checks import check_columns, check_sums, check_year_end, mixed_scales
from finaudit.readers.observations.facts import facts_of
from finaudit.readers.observations.identity import Periods, check_unique, complete_keys
from finaudit.readers.observations.layouts import arrange
from finaudit.readers.observations.mapping import INPUT_ROLES, ColumnMapping, ColumnRole, MappedColumn
from finaudit.readers.observations.outcomes import parse_outcomes
from finaudit.readers.observations.row_selection import exclude, rows_to_keep
from finaudit.readers.observations.signs import to_own_sides, to_usual_signs
from finaudit.readers.observations.unsaved_columns import blank_unsaved_totals
from finaudit.readers.parties.fields import lists_parties
from finaudit.readers.report import Check, Fact, ReadingReport, Remark, RemarkKind, RowErrors
from finaudit.readers.table import Table
from finaudit.readers.values.conventions import file_order, scan_figures
from finaudit.readers.values.dates import parse_dates
from finaudit.readers.values.magnitudes import to_common_scale
from finaudit.readers.values.numbers import NOT_A_NUMBER, Numbers, settle
from scoring.dataset import Dataset
from scoring.errors import DataError
from scoring.people.names import contact_counts
from scoring.results.words import counted
from scoring.running.progress import Progress, unheard

_PARTIES = Fact(
    "Another kind of file?",
    "This looks like a list of vendors or customers. To have it tested for shared bank accounts, duplicates "
    "and old balances, import it under Vendors or customers, or give it to “finaudit parties”.",
)


@dataclass(frozen=True, eq=False)
class Observations:
    """What a file holds. Every series shares the index of `dataset`.

    Attributes:
        mapping: The mapping as it was applied, which is the one to remember.
        rows: The source row of each observation.
        names: Each entity's name, where a column has that role; blank is "".
        emails: Each entity's addresses in lower case, joined by ";"; blank is "".
        period_labels: Each period in one spelling: `2024`, `2024 Q1`, `2024-03`, `2024-03-31`.
        identity: The key and period columns under their own names and in the file's spelling.
        history: The filings that the observations were taken from.
    """

    dataset: Dataset
    mapping: ColumnMapping
    report: ReadingReport
    rows: np.ndarray
    identity: pd.DataFrame
    names: pd.Series | None = None
    emails: pd.Series | None = None
    period_labels: pd.Series | None = None
    history: History | None = None


def read(
    table: Table,
    mapping: ColumnMapping,
    *,
    strict: bool = False,
    checks: bool = True,
    progress: Progress = unheard,
) -> Observations:
    """Raises `DataError`: `Unsettled` for an open question, `RowErrors` for rows that stop the file.

    With `strict`, for rows that a program sent, no row is taken for a total or a footer, and a cell that
    cannot be read refuses the table. Without `checks`, the report leaves out doubts about sums and columns.
    """
    mapping.check()
    table = arrange(table, mapping)
    mapping = _fitted(mapping, table)
    report = ReadingReport.starting_with(table.findings)
    report.facts, report.checks = list(table.facts), list(table.checks)
    for column in mapping.having(ColumnRole.LEFT_OUT):
        report.add(
            Remark(
                RemarkKind.LEFT_OUT,
                f"{quoted(column.name)}: {column.reason or 'As chosen.'}",
                column=column.name,
            )
        )

    numeric = [table[column.name] for column in mapping.having(ColumnRole.FIGURE, ColumnRole.LOSS)]
    scanned = scan_figures(
        numeric,
        mapping.decimal,
        report,
        lambda done: progress(0.7 * done, "Reading the figures"),
        table.titles,
    )
    progress(0.7, "Checking the rows")
    order = file_order(table, mapping)
    periods = Periods.read(table, mapping, order)
    key_name = mapping.name_of(ColumnRole.KEY)
    keys = table[key_name] if key_name else Cells.repeating("entity", mapping.entity or "", table.rows)
    keep = np.ones(len(table), bool)
    if not strict and table.history is None:
        keep = rows_to_keep(
            table, mapping, keys, periods, {name: n.values for name, n in scanned.items()}, report
        )
    keys = complete_keys(keys.take(keep), periods is not None, report)
    wanted = exclude(keys, mapping, report)
    keys, keep[keep.copy()] = keys.take(wanted), wanted
    if not keep.any():
        raise DataError("No row of the file holds an observation.")

    def kept(role: ColumnRole) -> Cells | None:
        return table[name].take(keep) if (name := mapping.name_of(role)) else None

    key_text = keys.text()
    key_codes = key_text.dictionary_encode().indices.to_numpy()
    timing = None
    if periods:
        timing, length = periods.take(keep).resolve(
            keys, key_codes, kept(ColumnRole.PERIOD_MONTHS), mapping, report
        )
        mapping = replace(mapping, period_months=length)
    check_unique(keys, key_codes, timing)
    outcomes = kept(ColumnRole.OUTCOME)
    outcome = None if outcomes is None else parse_outcomes(outcomes, mapping)

    for finding in mixed_scales(scanned, table.rows, keep):
        report.add(finding)
    to_common_scale(table, scanned, mapping, report)
    to_own_sides(scanned, mapping, report)
    if not strict and table.mapping is None:
        blank_unsaved_totals(scanned, mapping, report)
    loss_name = mapping.name_of(ColumnRole.LOSS)
    loss = pd.Series(_figure(table, mapping.column(loss_name), scanned, keep, report)) if loss_name else None
    to_usual_signs(scanned, mapping, report)
    percentages = tuple(
        name for name, numbers in scanned.items() if numbers.percent is not None or table[name].is_percentage
    )
    columns = _inputs(table, mapping, scanned, keep, order, report)
    if strict and report.counts[RemarkKind.STRAY]:
        raise RowErrors(
            sorted(report.of(RemarkKind.STRAY), key=lambda f: f.row or 0), report.counts[RemarkKind.STRAY]
        )

    progress(0.9, "Checking the totals")
    dataset = Dataset(
        keys=key_text.to_pandas(),
        columns=columns,
        period_end=None if timing is None else timing["end"],
        period_months=None if timing is None else timing["months"],
        outcome=outcome,
        loss=loss,
        items={column.item: column.name for column in mapping.having(ColumnRole.FIGURE) if column.item},
        unit=mapping.unit,
        currency=mapping.currency,
        percentages=percentages,
        industry=next(
            (c.name for c in mapping.having(ColumnRole.CATEGORY) if c.name == mapping.industry), None
        ),
        filed=table.history is not None,
    )
    labels = None if timing is None else timing["label"]
    if contacts := contact_counts(columns, mapping.name_of(ColumnRole.OUTCOME) or ""):
        note = (
            f"Counts of contact with persons of interest, as {listed(contacts)} may be, are made with "
            "everyone's outcome and flatter a model. Leave them out, or add the messages, which replace them."
        )
        report.add(Remark(RemarkKind.NOTE, note))
    names = None if (named := kept(ColumnRole.NAME)) is None else named.text().to_pandas()
    if checks:
        report.facts = report.facts or list(facts_of(dataset))
        if outcomes is None and lists_parties(table.take(slice(0))):
            report.facts.append(_PARTIES)
        if table.sound_totals:
            report.checks.append(
                Check(f"{counted(table.sound_totals, 'total')} agreed with the lines above.", True)
            )
        if missed := report.counts[RemarkKind.TOTAL_MISMATCH]:
            report.checks.append(Check(f"{counted(missed, 'total')} differed from the lines above.", False))
        check_sums(dataset, keys.rows, labels, report, names)
        check_columns(dataset, report)
        check_year_end(table, labels, mapping.year_end, report)
    spelt = [
        keys,
        *(cells for role in (ColumnRole.PERIOD, ColumnRole.PERIOD_PART) if (cells := kept(role)) is not None),
    ]
    identity = pd.DataFrame({cells.name: cells.text().to_pandas() for cells in spelt})
    emails = _emails([table[column.name].take(keep) for column in mapping.having(ColumnRole.EMAIL)])
    return Observations(
        dataset,
        mapping,
        report,
        keys.rows,
        identity,
        names,
        emails,
        labels,
        table.history,
    )


def _fitted(mapping: ColumnMapping, table: Table) -> ColumnMapping:
    """The mapping under the table's own spelling of the names, with a role for each of its columns."""
    columns = {(name := table[column.name].name): replace(column, name=name) for column in mapping.columns}
    # A preview of line items may not have reached them all.
    role = ColumnRole.FIGURE if mapping.item_column else ColumnRole.LEFT_OUT
    unseen = [
        MappedColumn(name, role, "The mapping gives it no role.")
        for name in table.names
        if name not in columns
    ]
    return replace(mapping, columns=(*columns.values(), *unseen), questions=())


def _inputs(
    table: Table,
    mapping: ColumnMapping,
    scanned: dict[str, Numbers],
    keep: np.ndarray,
    order: str | None,
    report: ReadingReport,
) -> pd.DataFrame:
    figures = mapping.having(ColumnRole.FIGURE)
    # One block, filled while the scanned columns are let go, so the figures are never held twice.
    block = np.empty((len(figures), keep.sum()))
    for values, column in zip(block, figures, strict=True):
        values[:] = _figure(table, column, scanned, keep, report)
    frame = pd.DataFrame(
        block.T, columns=pd.Index([column.name for column in figures], dtype=str), copy=False
    )
    others = {}
    for column in mapping.having(ColumnRole.DATE, ColumnRole.CATEGORY):
        cells = table[column.name].take(keep)
        others[column.name] = (
            parse_dates(cells, order, report) if column.role == ColumnRole.DATE else _category(cells)
        )
    if not others:
        return frame
    return pd.concat([frame, pd.DataFrame(others)], axis=1)[[c.name for c in mapping.having(*INPUT_ROLES)]]


def _figure(
    table: Table, column: MappedColumn, scanned: dict[str, Numbers], keep: np.ndarray, report: ReadingReport
) -> np.ndarray:
    cells, numbers = table[column.name], scanned.pop(column.name)
    values, stray = numbers.values[keep], numbers.stray & keep
    if stray.any():
        settle(cells, numbers, ".")
        if stray.sum() > max(1, np.isfinite(values).sum()):
            hint = "The column holds more words than numbers: make it a category, or leave it out."
            raise RowErrors(list(cells.findings(stray, NOT_A_NUMBER)), int(stray.sum()), hint)
        cells.reject(stray, NOT_A_NUMBER, report)
    for problem, withheld in numbers.withheld.items():
        few = (withheld & keep).sum() <= max(1, np.isfinite(values).sum())
        cells.reject(withheld & keep, problem, report if few else None)
        stray |= withheld
    if column.blank_is_zero:
        values[np.isnan(values) & ~stray[keep]] = 0
    return values


def _category(cells: Cells) -> pd.Categorical:
    """Spellings that differ only in letter case or spaces become the commonest of them."""
    texts, codes = cells.spellings()
    usual: dict[str, str] = {}
    for code in np.argsort(-np.bincount(codes), kind="stable"):
        usual.setdefault(fold(texts[code]), texts[code])
    categories = pd.Index(sorted(filter(None, usual.values())), dtype=str)
    return pd.Categorical.from_codes(
        categories.get_indexer([usual[fold(text)] for text in texts])[codes], categories
    )


def _emails(columns: list[Cells]) -> pd.Series | None:
    if not columns:
        return None
    joined = pc.utf8_lower(pc.binary_join_element_wise(*(cells.text() for cells in columns), pa.scalar(" ")))
    return joined.to_pandas().str.findall(r"[^\s<>,;:\"()@]+@[^\s<>,;:\"()@]+").str.join(";").astype(str)
