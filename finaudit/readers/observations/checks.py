"""What looks wrong in the observations that were read. Nothing is corrected."""

import calendar
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from finaudit.readers.names import amount, listed, quoted
from finaudit.readers.observations.components import find_sums
from finaudit.readers.report import Check, ReadingReport, Remark, RemarkKind
from finaudit.readers.statements.titles import period_of_title
from finaudit.readers.table import Table
from finaudit.readers.values.currencies import currency_code
from finaudit.readers.values.numbers import Numbers
from finaudit.readers.values.periods import parse_period
from scoring.dataset import Dataset
from scoring.results.words import counted
from scoring.statements.catalogue import describe, label_of
from scoring.statements.checks import CHECKS, check_statements
from scoring.statements.items import item_named
from scoring.statements.units import currency_column, scale_of


def check_sums(
    dataset: Dataset,
    rows: np.ndarray,
    labels: pd.Series | None,
    report: ReadingReport,
    names: pd.Series | None = None,
) -> None:
    """Report, by entity, totals that differ from their parts and balance sheets that do not balance."""

    def finding(kind: RemarkKind, position: int, column: str, sentence: str) -> Remark:
        row, key = int(rows[position]), dataset.keys.iat[position]
        period = None if labels is None else labels.iat[position]
        name = "" if names is None else names.iat[position]
        whose = (f"{name} ({key})" if name else quoted(key)) + (f" in {period}" if period else "")
        if dataset.filed:  # Filings have no rows that a user could look up.
            return Remark(kind, f"{whose}: {sentence}", None, column, key, period)
        return Remark(kind, f"Row {row}, {whose}: {sentence}", row, column, key, period)

    figures = {name: values.to_numpy() for name, values in dataset.columns.items() if values.dtype == float}
    for found in find_sums(figures):
        positions, computed = found.misses(figures)
        sentences = (
            f"{quoted(found.total)} is {amount(figures[found.total][position])}, "
            f"but {listed(found.parts, 12)} come to {amount(parts)}."
            for position, parts in zip(positions, computed, strict=True)
        )
        findings = (
            finding(RemarkKind.TOTAL_MISMATCH, p, found.total, s)
            for p, s in zip(positions, sentences, strict=True)
        )
        report.extend(RemarkKind.TOTAL_MISMATCH, findings, len(positions))
        tried = int(np.isfinite(figures[found.total]).sum())
        report.checks.append(
            _check(f"{quoted(found.total)} is the sum of its columns", tried, len(positions))
        )

    discrepancies = check_statements(dataset)
    missed = Counter(discrepancy.check for discrepancy in discrepancies)
    report.checks += (
        _check(f"{label_of(check.total)} = {describe(check.parts)}", tried, missed[check])
        for check in CHECKS
        if check.exact and (tried := check.times_tried(dataset))
    )
    for kind in (RemarkKind.TOTAL_MISMATCH, RemarkKind.UNBALANCED):
        mine = [d for d in discrepancies if ("equity" in d.check.parts) == (kind == RemarkKind.UNBALANCED)]
        report.extend(
            kind, (finding(kind, d.row, dataset.items[d.check.total], d.message) for d in mine), len(mine)
        )


def _check(rule: str, tried: int, missed: int) -> Check:
    return Check(f"{rule}, in {tried - missed:,} of {counted(tried, 'observation')}.", holds=not missed)


def mixed_scales(scanned: dict[str, Numbers], rows: np.ndarray, keep: np.ndarray) -> Iterator[Remark]:
    """Notes on figures that are not all on one scale: percentages and currencies."""
    for name, numbers in scanned.items():
        if (
            numbers.percent is not None
            and (bare := keep & ~numbers.percent & (np.abs(numbers.values) > 1)).any()
        ):
            message = (
                f"{quoted(name)} mixes percentages with plain numbers, the first in row {rows[bare][0]}. "
                "5% was read as 0.05, and 5 as 5."
            )
            yield Remark(RemarkKind.NOTE, message, int(rows[bare][0]), name)
    currencies = {currency_code(sign) or sign for numbers in scanned.values() for sign in numbers.currencies}
    if len(currencies) > 1:
        yield Remark(
            RemarkKind.NOTE,
            f"The amounts are in several currencies ({listed(sorted(currencies))}) and were not converted.",
        )


def check_year_end(table: Table, labels: pd.Series | None, year_end: int, report: ReadingReport) -> None:
    """Note years that end in another month than the title's, such as "Year ended 31 March 2024"."""
    stated = parse_period(title := period_of_title(table))
    if labels is None or not stated or stated.months != 12 or stated.label.isdigit():
        return
    if stated.end.month != year_end and (labels == str(stated.end.year)).any():
        used, meant = calendar.month_name[year_end], calendar.month_name[stated.end.month]
        note = (
            f"The title says {quoted(title)}, but years were taken to end in {used}. "
            f"Choose {meant} as the year end to follow the title."
        )
        report.add(Remark(RemarkKind.NOTE, note))


def check_columns(dataset: Dataset, report: ReadingReport) -> None:
    """Note several units or currencies, and line items that were not written as numbers."""
    scaled = [column for item, column in dataset.items.items() if np.any(scale_of(dataset, item) != 1)]
    if scaled:
        note = f"The units of {listed(scaled)} differ from the rest. Ratios allow for that."
        report.add(Remark(RemarkKind.NOTE, note))
    for name, values in dataset.columns.select_dtypes("category").items():
        found = list(values.cat.categories)
        if name == currency_column(dataset) and len(found) > 1:
            note = (
                f"{quoted(str(name))} has several currencies ({listed(found)}). Nothing was converted, so "
                "ratios compare across entities and amounts do not. Years in two currencies are not compared."
            )
        elif item_named(str(name)) and (odd := [t for t in found if re.search(r"\d", t) and not t.isdigit()]):
            note = f"{quoted(str(name))} is no figure, since cells such as {quoted(odd[0])} are not numbers."
        else:
            continue
        report.add(Remark(RemarkKind.NOTE, note, column=str(name)))
