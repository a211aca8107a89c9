"""How one observation's ratios and published scores were reached, or why they are blank."""

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scoring.dataset import Dataset
from scoring.statements.catalogue import DEFINITIONS, MEASURES, describe, in_sentence, label_of
from scoring.statements.figures import Figures, operation_of, stated_item
from scoring.statements.formula import function_of, names_in, parse
from scoring.statements.items import DERIVATIONS, ITEMS
from scoring.statements.measure import Measure
from scoring.statements.units import common_unit, currency_column

_WHEN = ("", " last year", " two years ago")


@dataclass(frozen=True)
class WorkingInput:
    """One figure that went in. `note` says whether it was derived, summed or annualised."""

    item: str
    label: str
    value: float | None
    note: str = ""


@dataclass(frozen=True)
class Working:
    """One measure for one observation.

    Attributes:
        shown: The value rounded for reading, or "".
        inputs: The line items that it read, this year's and earlier ones.
        terms: For a published score, the working of each of its terms.
        reading: The published reading ("Grey zone"), and `warns` if that reading flags.
        blank_reason: A sentence, where the value is blank.
        notes: Sentences, such as where Beneish's neutral index was used.
        remark: For an interim filing, such as "as of 31 Dec 2024" or "from 3 months, annualised".
    """

    measure: Measure
    value: float | None
    shown: str
    formula: str
    inputs: tuple[WorkingInput, ...]
    terms: tuple["Working", ...]
    reading: str
    warns: bool
    blank_reason: str
    notes: tuple[str, ...]
    remark: str


def workings(dataset: Dataset, row: int) -> list[Working]:
    """Every ratio and published score of the row at that position. Pass the rows of one entity."""
    figures = Figures(dataset)
    return [working_of(figures, name, row) for name in MEASURES]


def working_of(figures: Figures, name: str, row: int) -> Working:
    measure = DEFINITIONS[name]
    tree = parse(measure.expression)
    remark, (figures, row) = figures.remark(name, row), figures.source(name, row)
    value = float(figures.evaluate(parse(name))[row])
    blank = math.isnan(value)
    terms = tuple(
        working_of(figures, term, row)
        for term in names_in(measure.expression)
        if measure.zones and term in DEFINITIONS
    )
    notes = [] if blank else [note for term in terms for note in term.notes]
    if (
        isinstance(tree, ast.Call)
        and measure.expression.startswith(("neutral", "index_or_one"))
        and not blank
    ):
        reason = why_blank(figures, tree.args[0], row)
        notes += [f"{measure.label} is set to the neutral 1. {reason}"] if reason else []
    if name == "rsst_accruals" and math.isnan(figures["preferred_stock"][row]):
        notes.append("No preferred stock is stated, so it is taken as nil.")
    zone = measure.zone(value)
    reading = zone.reading if zone else ""
    if name == "ohlson_o" and not blank:
        reading = f"Probability {figures.compute('logistic(ohlson_o)')[row]:.1%} by Ohlson's model"
    return Working(
        measure=measure,
        value=None if blank else value,
        shown=measure.show(value),
        formula=describe(measure.expression),
        inputs=tuple(dict.fromkeys(_inputs(figures, tree, row, 0))),
        terms=terms,
        reading=reading,
        warns=bool(zone and zone.warns),
        blank_reason=why_blank(figures, tree, row),
        notes=tuple(notes),
        remark="" if blank else remark,
    )


def _parts(figures: Figures, node: ast.expr, row: int, back: int) -> list[tuple[ast.expr, int, int]]:
    """What a node is computed from: each part, its row, and how many years back that is."""
    match node:
        case ast.Name(id=name) if name in DEFINITIONS:
            return [(parse(DEFINITIONS[name].expression), row, back)]
        case ast.Name() | ast.Constant() | ast.UnaryOp():
            return []
        case ast.Call(args=[argument]) if function_of(node) == "prior":
            return [(argument, int(figures.prior[row]), back + 1)] if figures.prior[row] >= 0 else []
        case ast.Call(args=[wanted, fallback]) if function_of(node) == "first":
            if not _is_blank(figures, wanted, row):
                return [(wanted, row, back)]
            # With neither at hand, ask for the more usual: the plain item.
            plain = isinstance(fallback, ast.Name) or not _is_blank(figures, fallback, row)
            return [(fallback if plain else wanted, row, back)]
    return [(operand, row, back) for operand in operation_of(node)[1]]


def _is_blank(figures: Figures, node: ast.expr, row: int) -> bool:
    return not math.isfinite(figures.evaluate(node)[row])


def _inputs(figures: Figures, node: ast.expr, row: int, back: int) -> Iterator[WorkingInput]:
    if isinstance(node, ast.Name) and node.id not in DEFINITIONS:
        name, value = node.id, float(figures[node.id][row])
        notes = [
            f"derived: {describe(how)}" for item, how, rows in figures.derived if item == name and rows[row]
        ]
        if name in ITEMS and ITEMS[name].is_flow and (months := figures.timeline.months[row]) != 12:
            notes.append(
                f"annualised from {months} months" if figures.annualised[row] else "trailing twelve months"
            )
        yield WorkingInput(
            name, label_of(name) + _WHEN[back], None if math.isnan(value) else value, "; ".join(notes)
        )
    for part in _parts(figures, node, row, back):
        yield from _inputs(figures, *part)


def why_blank(figures: Figures, node: ast.expr, row: int) -> str:
    """Sentences on what keeps a formula from having a value in a row; empty where it has one."""
    causes = list(dict.fromkeys(_causes(figures, node, row, 0)))
    missing = [cause for cause in causes if cause in ITEMS]
    sentences = [f"Missing: {', '.join(map(in_sentence, missing))}."] if missing else []
    return " ".join(sentences + [cause for cause in causes if cause not in ITEMS])


def _causes(figures: Figures, node: ast.expr, row: int, back: int) -> Iterator[str]:
    """Why a node is blank: names of missing items, and sentences."""
    if not _is_blank(figures, node, row):
        return
    parts = _parts(figures, node, row, back)
    if any(_is_blank(figures, part, at) for part, at, _ in parts):
        for part in parts:
            yield from _causes(figures, *part)
    elif isinstance(node, ast.Name) and not parts:
        yield _why_missing(figures, node.id, row, back)
    elif not parts:
        same = " in the same currency" if currency_column(figures.dataset) else ""
        yield f"There is no period {('one year', 'two years')[back]} earlier{same}."
    else:
        last = parts[-1][0]
        value = figures.evaluate(last)[row]
        state = "zero" if value == 0 else "negative" if value < 0 else "out of range"
        yield f"The denominator is {state}{_WHEN[back]}: {describe(ast.unparse(last))}."


def _why_missing(figures: Figures, name: str, row: int, back: int) -> str:
    if name == "dollars":
        if common_unit(figures.dataset) is None:
            return "The unit of the amounts (ones, thousands or millions) is not known."
        currency = figures.dataset.currency or "another currency"
        return f"The size term needs US dollars, and the amounts are in {currency}."
    months = figures.timeline.months
    if ITEMS[name].is_flow and months[row] != 12:
        # A flow that the table never holds is missing, however many months there are.
        sources = [name, *(n for item, how in DERIVATIONS if item == name for n in names_in(how))]
        if any(not math.isnan(stated_item(figures.dataset, source)[row]) for source in sources):
            return f"Twelve consecutive months of figures are not available{_WHEN[back]}."
    if back and not np.isnan(figures[name]).all():
        return f"Missing{_WHEN[back]}: {in_sentence(name)}."
    return name
