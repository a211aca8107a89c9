"""The small language in which ratios, derivations and checks are declared.

A formula is arithmetic and comparisons on line items and other measures, with these functions:

    prior(x)     x one year earlier
    change(x)    x - prior(x)
    average(x)   (x + prior(x)) / 2
    index(x)     x / prior(x)
    index_or_one(x)  index(x), or 1 where x is known for both years and was not above zero
    first(x, y)  x, or y where x is blank
    either(x, y) 1 if one of two comparisons is, even where the other is blank
    neutral(x)   x, or 1 where x is blank
    or_nil(x)    x, or 0 where x is blank
    abs(x), ln(x), logistic(x)

A quotient is blank unless its denominator is above zero. A comparison is 1 or 0. The one text
gives the value, the formula that users read, and the reason for a blank, so they cannot disagree.
"""

import ast
import re
from collections.abc import Callable
from functools import cache

_SHORTHAND = {
    "change": "({0}) - prior({0})",
    "average": "(({0}) + prior({0})) / 2",
    "index": "({0}) / prior({0})",
    "index_or_one": "first(({0}) / prior({0}), (prior({0}) <= 0) + 0 * ({0}))",
}
_WORDS = {
    "prior": "last year's {}",
    "change": "change in {}",
    "average": "average {}",
    "index": "this year over last year of {}",
    "index_or_one": "this year over last year of {}",
    "first": "[{}, or else {}]",
    "either": "{} or {}",
    "neutral": "{}",
    "or_nil": "{}",
}


def function_of(node: ast.expr) -> str | None:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None


class _Expand(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        shorthand = _SHORTHAND.get(function_of(node) or "")
        return parse(shorthand.format(ast.unparse(node.args[0]))) if shorthand else node


@cache
def parse(formula: str) -> ast.expr:
    """The formula's tree, with `change`, `average` and `index` written out."""
    return _Expand().visit(ast.parse(formula, mode="eval")).body


def names_in(formula: str) -> tuple[str, ...]:
    """The items and measures that a formula names, in order."""
    return tuple(dict.fromkeys(re.findall(r"\b[a-z][a-z_]*\b(?!\()", formula)))


def in_words(formula: str, label: Callable[[str], str]) -> str:
    """The formula as users read it."""

    def say(node: ast.expr) -> str:
        if isinstance(node, ast.Name):
            return label(node.id)
        assert isinstance(node, ast.Call)
        function = function_of(node) or ""
        parts = [in_words(ast.unparse(argument), label) for argument in node.args]
        if function not in _WORDS:
            return f"{function}({parts[0]})"
        if function != "neutral":
            parts = [
                f"({part})" if isinstance(argument, ast.BinOp | ast.Compare) else part
                for part, argument in zip(parts, node.args, strict=True)
            ]
        return _WORDS[function].format(*parts)

    class Words(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name | ast.Call) -> ast.Name:
            return ast.Name(say(node))

        visit_Call = visit_Name

    text = ast.unparse(Words().visit(ast.parse(formula, mode="eval")))
    text = text.replace(" * ", " × ").replace(" <= ", " ≤ ")
    return re.sub(r"(?<![A-Za-z])-", "−", text)
