"""Every name that a formula may use."""

import ast
from collections.abc import Mapping
from functools import lru_cache

from scoring.statements.formula import function_of, in_words, names_in, parse
from scoring.statements.items import DERIVATIONS, ITEMS
from scoring.statements.measure import Measure
from scoring.statements.published import PUBLISHED, TERMS
from scoring.statements.ratios import RATIOS

#: What is stored and exported: the ratios, then the published scores.
MEASURES: Mapping[str, Measure] = {**RATIOS, **PUBLISHED}
#: Those, and the terms of the published scores.
DEFINITIONS: Mapping[str, Measure] = {**MEASURES, **TERMS}
#: Facts about the table that Ohlson's size term needs.
SETTINGS: Mapping[str, str] = {"dollars": "US dollars per unit", "price_index": "Price index"}


def label_of(name: str) -> str:
    return SETTINGS.get(name) or (ITEMS.get(name) or DEFINITIONS[name]).label


def in_sentence(name: str) -> str:
    """The label as it stands in mid-sentence: "total assets", but "EBIT"."""
    label = label_of(name)
    return label if label[1].isupper() or name in PUBLISHED else label[0].lower() + label[1:]


def describe(formula: str) -> str:
    """A formula as users read it."""
    return in_words(formula, in_sentence)


def items_in(formula: str) -> tuple[str, ...]:
    """The line items that a formula reads, also through other measures."""
    found: list[str] = []
    for name in names_in(formula):
        found += items_in(DEFINITIONS[name].expression) if name in DEFINITIONS else [name]
    return tuple(name for name in dict.fromkeys(found) if name in ITEMS)


@lru_cache(maxsize=64)
def derivable(items: frozenset[str]) -> frozenset[str]:
    """These line items and those that follow from them."""
    for name, formula in DERIVATIONS:
        if _needs_only(parse(formula), items):
            items |= {name}
    return items


def can_compute(formula: str, items: frozenset[str]) -> bool:
    """Whether a table with these line items can have a value for the formula."""
    return _needs_only(parse(formula), derivable(items))


def lacking_for(formula: str, items: frozenset[str]) -> tuple[str, ...]:
    """The line items that keep such a table from having a value, without those that it can do without.

    >>> lacking_for("(cash - or_nil(preferred_stock)) / total_assets", frozenset({"cash"}))
    ('total_assets',)
    """

    def lacking(node: ast.AST) -> list[str]:
        if _needs_only(node, derivable(items)):
            return []
        if isinstance(node, ast.Name):
            return lacking(parse(DEFINITIONS[node.id].expression)) if node.id in DEFINITIONS else [node.id]
        parts = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
        return [name for part in parts for name in lacking(part)]

    return tuple(dict.fromkeys(lacking(parse(formula))))


def _needs_only(node: ast.AST, items: frozenset[str]) -> bool:
    if isinstance(node, ast.Name):
        defined = DEFINITIONS.get(node.id)
        return _needs_only(parse(defined.expression), items) if defined else node.id in {*items, *SETTINGS}
    if isinstance(node, ast.Call):
        found = [_needs_only(argument, items) for argument in node.args]
        return function_of(node) in ("neutral", "or_nil") or any(found)
    return all(_needs_only(child, items) for child in ast.iter_child_nodes(node))


@lru_cache(maxsize=512)
def sources_of(formula: str, items: frozenset[str]) -> tuple[str, ...]:
    """Those of a table's line items that a formula rests on, directly or through a derivation."""
    origins: dict[str, tuple[str, ...]] = {item: (item,) for item in items}
    for name, how in DERIVATIONS:
        if name not in origins and _needs_only(parse(how), frozenset(origins)):
            origins[name] = tuple(source for part in names_in(how) for source in origins.get(part, ()))
    return tuple(dict.fromkeys(source for item in items_in(formula) for source in origins.get(item, ())))
