"""Why a ratio is blank, for every row at once and in words that fit into a reason."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from scoring.features.feature import with_verb
from scoring.statements.catalogue import DEFINITIONS, describe
from scoring.statements.figures import Figures, operation_of
from scoring.statements.formula import function_of, parse


class BlankCause(NamedTuple):
    """It holds in the rows where the values of `formula` pass the `test`."""

    words: str
    formula: str
    test: Callable[[np.ndarray], np.ndarray]


def _negative(values: np.ndarray) -> np.ndarray:
    return values < 0


def _zero(values: np.ndarray) -> np.ndarray:
    return values == 0


@cache
def causes_of(formula: str) -> tuple[BlankCause, ...]:
    """All that could leave a formula blank. One that holds makes it blank, and is named before later ones."""
    return tuple(dict.fromkeys(_causes(parse(formula))))


def _causes(node: ast.expr) -> Iterator[BlankCause]:
    function = function_of(node)
    if isinstance(node, ast.Name) and node.id in DEFINITIONS:
        yield from causes_of(DEFINITIONS[node.id].expression)
    elif isinstance(node, ast.Name):
        yield BlankCause(f"{with_verb(describe(node.id))} blank", node.id, np.isnan)
    elif function == "prior":
        yield BlankCause("earlier figures are missing", ast.unparse(node), np.isnan)
    elif isinstance(node, ast.BinOp | ast.Compare) or function == "abs":
        operation, operands = operation_of(node)
        for operand in operands:
            yield from _causes(operand)
        if operation is ast.Div and not isinstance(operands[1], ast.Constant):
            below = ast.unparse(operands[1])
            for word, test in (("negative", _negative), ("zero", _zero)):
                yield BlankCause(f"{with_verb(describe(below))} {word}", below, test)


def find_causes(figures: Figures, formulas: Sequence[str], blank: np.ndarray) -> np.ndarray:
    """Rows by formulas, where `blank`: the place in `causes_of` of the first that holds, or else -1."""
    holds = cache(lambda cause: cause.test(figures.evaluate(parse(cause.formula))))
    found = np.full(blank.shape, -1, np.int8)
    for column in np.flatnonzero(blank.any(axis=0)).tolist():
        rows = np.flatnonzero(blank[:, column])
        for place, cause in enumerate(causes_of(formulas[column])):
            explained = holds(cause)[rows]
            found[rows[explained], column], rows = place, rows[~explained]
            if not len(rows):
                break
    return found
