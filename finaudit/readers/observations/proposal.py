"""A first guess at how a table is to be read, for the user to correct."""

from dataclasses import replace

import numpy as np

from finaudit.readers.names import fold
from finaudit.readers.observations.components import find_sums
from finaudit.readers.observations.layouts import arrange, detect_layout
from finaudit.readers.observations.mapping import (
    SINGLE_ROLES,
    ColumnMapping,
    ColumnRole,
    Layout,
    MappedColumn,
)
from finaudit.readers.observations.profiles import SAMPLE_ROWS, ColumnSample, sample
from finaudit.readers.observations.roles import EMPTY, describe, identify, is_export, is_industry
from finaudit.readers.observations.signs import DOUBTFUL_LOSS, is_doubtful_loss
from finaudit.readers.statements.titles import company_in, scale_texts, unit_in, year_end_of_title
from finaudit.readers.table import Table
from finaudit.readers.values.conventions import open_questions
from finaudit.readers.values.currencies import currency_code, stated_currencies
from finaudit.readers.values.numbers import scan
from finaudit.readers.values.periods import parse_periods, usual_months
from scoring.statements.items import item_named, recognise
from scoring.statements.units import CURRENCY_COLUMN, UNIT_COLUMN, stated_unit

_EXTRA_PAY = ".*(?:bonus|overtime|commission|allowance|severance|incentive|stock options|director fees).*"


def propose(
    table: Table, remembered: ColumnMapping | None = None, *, layout: Layout | None = None
) -> ColumnMapping:
    """Propose a mapping, with its open questions. Raises `DataError` if the layout cannot be followed.

    Args:
        remembered: An earlier mapping. Columns of the same name keep their roles; what the file itself
            says of unit and currency goes first.
        layout: The user's correction of the layout.
    """
    wide, mapping = guess(table, remembered, layout)
    return replace(mapping, questions=open_questions(wide, mapping))


def review(table: Table, mapping: ColumnMapping) -> ColumnMapping:
    """The user's corrected mapping with its open questions. Raises `DataError` if its roles do not fit."""
    mapping.check()
    return replace(mapping, questions=open_questions(arrange(table, mapping), mapping))


def guess(
    table: Table, remembered: ColumnMapping | None = None, layout: Layout | None = None
) -> tuple[Table, ColumnMapping]:
    """The table with one row per observation, and a mapping without questions."""
    table.refuse_audit_file()
    old = remembered or ColumnMapping()
    if table.mapping:
        return table, _ready(table, table.mapping, old)
    shape = detect_layout(table.take(slice(0, SAMPLE_ROWS)), layout or _same_layout(table, old))
    if (
        not layout
        and shape.item_column
        and fold(shape.item_column) == fold(old.name_of(ColumnRole.KEY) or "")
    ):
        shape = ColumnMapping()  # The accounts themselves are the entities.
    wide = arrange(table, replace(shape, columns=old.columns))
    profiles = [ColumnSample(cells) for cells in sample(wide).columns]
    columns = _columns(profiles, old, table.names)
    # Answers about spelling hold for the next file from the same source, but not for another client's.
    same_source = [fold(c.name) for c in columns] == [fold(c.name) for c in old.columns]
    categories = [
        p for p, column in zip(profiles, columns, strict=True) if column.role == ColumnRole.CATEGORY
    ]
    seen = {fold(column.name) for column in old.columns if column.reason != EMPTY}
    industries = [p.name for p in categories if fold(p.name) == fold(old.industry or "")]
    industries += [p.name for p in categories if is_industry(p) and fold(p.name) not in seen]
    figures = [p for p, column in zip(profiles, columns, strict=True) if column.role == ColumnRole.FIGURE]
    mapping = replace(
        old,
        columns=tuple(columns),
        layout=shape.layout,
        item_column=shape.item_column,
        amount_column=shape.amount_column,
        sheet=table.sheet,
        entity=None if any(c.role == ColumnRole.KEY for c in columns) else _entity(wide, columns),
        decimal=old.decimal if same_source else None,
        date_order=old.date_order if same_source else None,
        unit=_unit(table, profiles, figures) or old.unit,
        currency=_currency(table, profiles, figures) or old.currency,
        industry=next(iter(industries), None),
        year_end=year_end_of_title(table) or old.year_end,
        answers=table.answers,
        questions=(),
    )
    return wide, replace(mapping, period_months=_period_months(wide, mapping))


def _ready(table: Table, mapping: ColumnMapping, old: ColumnMapping) -> ColumnMapping:
    """A format's own mapping, with samples, and with the user's outcome and left-out columns."""
    chosen = {fold(column.name): column for column in old.having(ColumnRole.LEFT_OUT, ColumnRole.OUTCOME)}
    columns = (
        replace(
            chosen.get(fold(c.name), c),
            name=c.name,
            samples=_samples(ColumnSample(table[c.name].take(slice(0, 200)))),
        )
        for c in mapping.columns
    )
    entity = None if mapping.having(ColumnRole.KEY) else mapping.entity or table.source
    return replace(
        mapping,
        columns=tuple(columns),
        sheet=table.sheet,
        entity=entity,
        excluded=old.excluded,
        answers=table.answers,
    )


def _same_layout(table: Table, old: ColumnMapping) -> Layout | None:
    """Line items are remembered, since items with unusual names are the layout most easily missed."""
    needed = {fold(name or "") for name in (old.item_column, old.amount_column)}
    return Layout.LINE_ITEMS if needed <= set(map(fold, table.names)) else None


def _samples(column: ColumnSample) -> tuple[str, ...]:
    return tuple(text[:60] for text in column.cells.take(slice(0, 200)).spellings()[0] if text)[:4]


def _columns(profiles: list[ColumnSample], old: ColumnMapping, in_file: list[str]) -> list[MappedColumn]:
    earlier = {fold(column.name): column for column in old.columns if column.reason != EMPTY}
    known = {p.name: earlier[fold(p.name)] for p in profiles if fold(p.name) in earlier}
    taken = {
        known[p.name].role: p for p in profiles if p.name in known and known[p.name].role in SINGLE_ROLES
    }
    new = [p for p in profiles if p.name not in known]
    # Columns that were made of line items are figures, whatever they are called.
    guesses = identify([p for p in new if p.name in in_file or p.phrase in ("entity", "period")], taken)
    exported, companies = is_export(profiles), len(recognise(p.name for p in profiles)) > 2
    for p in new:
        if p.name not in guesses:
            guesses[p.name] = describe(p, exported=exported, companies=companies)

    figures = {
        p.name: p
        for p in profiles
        if (known[p.name].role if p.name in known else guesses[p.name][0]) == ColumnRole.FIGURE
    }
    used = {column.item for column in known.values() if column.role == ColumnRole.FIGURE}
    doubtful = {name for name, p in figures.items() if item_named(name) and is_doubtful_loss(name, p.values)}
    guesses |= dict.fromkeys(doubtful, (ColumnRole.FIGURE, f"It {DOUBTFUL_LOSS}"))
    items = {name: item for item, name in recognise(figures.keys() - doubtful).items() if item not in used}
    nil = _blank_is_zero(figures) if figures.keys() - known.keys() else set()
    columns = []
    for p in profiles:
        if p.name in known:
            reason = known[p.name].reason or "As it was last imported."
            columns.append(replace(known[p.name], name=p.name, reason=reason, samples=_samples(p)))
        else:
            columns.append(
                MappedColumn(p.name, *guesses[p.name], _samples(p), items.get(p.name), p.name in nil)
            )
    return columns


def _blank_is_zero(figures: dict[str, ColumnSample]) -> set[str]:
    """The parts of a total that adds up with blanks as nil, and extras that stand beside a salary."""
    nil = set()
    if any(p.called("(?:.* )?(?:salary|wages?|base pay)") for p in figures.values()):
        nil = {name for name, p in figures.items() if p.called(_EXTRA_PAY)}
    if any(p.called(".*(?:total|sum|gesamt).*") for p in figures.values()) and any(
        len(p.known) < len(p.cells) for p in figures.values()
    ):
        values = {name: scan(p.cells).values for name, p in figures.items()}
        for found in find_sums(values):
            blank = np.isnan([values[name] for name in found.parts]).any(axis=0) & np.isfinite(
                values[found.total]
            )
            if blank.sum() > 2 * blank[found.misses(values)[0]].sum():
                nil |= {found.total, *found.parts}
    return nil


def _entity(table: Table, columns: list[MappedColumn]) -> str | None:
    """The key for a file about one entity: a title that is no statement's name, or else the file's name."""
    parts = [
        table[c.name].text().to_pylist()
        for c in columns
        if c.role in (ColumnRole.PERIOD, ColumnRole.PERIOD_PART)
    ]
    periods = [period for period in zip(*parts, strict=True) if period[0]]
    if len(table) > 1 and not 0 < len(periods) < 1.5 * len(set(periods)):
        return None
    return (company_in(table.titles, table.sheet or "") or table.source or "Entity")[:200]


def _constant(profiles: list[ColumnSample], name: str) -> list[str]:
    return [p.distinct[0] for p in profiles if p.called(name) and len(p.distinct) == 1]


def _unit(table: Table, profiles: list[ColumnSample], figures: list[ColumnSample]) -> float | None:
    general = [*scale_texts(table), *_constant(profiles, UNIT_COLUMN)]
    if any(map(stated_unit, general)):
        return unit_in(general)
    return unit_in([p.name for p in figures]) or unit_in(general)


def _currency(table: Table, profiles: list[ColumnSample], figures: list[ColumnSample]) -> str | None:
    signs = {sign for p in figures for sign in scan(p.cells.take(slice(0, 20))).currencies}
    stated = [
        *scale_texts(table),
        *_constant(profiles, CURRENCY_COLUMN),
        *(p.name for p in figures),
    ]
    codes = stated_currencies(stated) or {code for sign in signs if (code := currency_code(sign))}
    if len(codes) > 1 and any("$" in text for text in stated):  # "$ (CAD)" is one currency.
        codes.discard("USD")
    return codes.pop() if len(codes) == 1 else None


def _period_months(table: Table, mapping: ColumnMapping) -> int | None:
    """The remembered length, unless this file's dates are closer together than it allows."""
    key, period = mapping.name_of(ColumnRole.KEY), mapping.name_of(ColumnRole.PERIOD)
    if not mapping.period_months or not period:
        return mapping.period_months
    periods, codes = parse_periods(table[period], mapping.date_order or "dmy", mapping.year_end)
    ends = np.array([p and p.end for p in periods], "datetime64[D]")[codes]
    keys = table[key].spellings()[1] if key else np.zeros(len(table), int)
    usual = usual_months(keys[~np.isnat(ends)], ends[~np.isnat(ends)])
    return min(usual or mapping.period_months, mapping.period_months)
