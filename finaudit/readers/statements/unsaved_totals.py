"""Totals that a program saved as 0, or not at all, while their lines hold amounts."""

import numpy as np

from finaudit.readers.statements.lines import StatementLines, says_total, subject
from finaudit.readers.statements.sections import heading_item
from scoring.statements.items import ITEMS, ItemKind

_PROFITS = ("gross_profit", "ebit", "pretax_income", "net_income")
_SIDES = {
    **dict.fromkeys(("other income", "other operating income", "interest receivable", "interest income"), 1),
    **dict.fromkeys(("other expense", "other expenses", "other costs", "expenditure", "purchases"), -1),
}


def restore_totals(lines: StatementLines, uncalculated: np.ndarray) -> np.ndarray:
    """Add such totals up from their lines, or else blank them, in place. Returns the cells that changed."""
    values, totals = lines.values, np.array(lines.labelled) & np.array(lines.counted)
    named = totals & np.array([bool(label) for label in lines.labels])
    nil = (values == 0) & totals[:, None]
    if not (nil | uncalculated).any():
        return nil
    # Where every total of a period is nil and its lines are not, none was calculated.
    amounts = np.nan_to_num(values) != 0
    lost = ~amounts[named].any(axis=0) & amounts.any(axis=0) & (nil[named].sum(axis=0) > 1)
    changed = (nil & lost) | (uncalculated & totals[:, None])
    values[changed] = np.nan
    headings: dict[str, int] = {}
    closed: dict[int, int] = {}
    for line, label in enumerate(lines.labels):
        if not lines.valued[line]:
            headings[subject(label)] = line
        elif label and says_total(label) and (heading := headings.get(subject(label))) is not None:
            closed[heading] = line
            parts = [part for part in range(heading, line) if lines.counted[part] and not totals[part]]
            whole = lines.total_of(parts) if parts else values[line]
            whole[uncalculated[parts].any(axis=0)] = np.nan
            changed[line] |= nil[line] & (np.nan_to_num(whole) != 0)
            # "Less: depreciation" may be printed without its sign.
            sure = not any(lines.labels[part].casefold().startswith("less") for part in parts)
            values[line, changed[line]] = whole[changed[line]] if sure else np.nan
    if changed.any():
        _restore_profits(lines, closed, changed, nil)
    return changed


def _restore_profits(
    lines: StatementLines, closed: dict[int, int], changed: np.ndarray, nil: np.ndarray
) -> None:
    """A profit is the income above it less the costs, as long as each line is known to be one of the two."""
    running, line = np.zeros(lines.values.shape[1]), 0
    suspect = changed.any(axis=0)
    while line < len(lines):
        label, item = lines.labels[line], lines.item(line)
        if line in closed:
            item, line = heading_item(label), closed[line]
        if lines.counted[line] and item in _PROFITS:
            changed[line] |= nil[line] & suspect
            lines.values[line, changed[line]] = running[changed[line]].round(6)
            running = lines.values[line].copy()
        elif item == "revenue" and lines.counted[line] and not np.nan_to_num(running).any():
            running = lines.values[line].copy()
        elif lines.counted[line]:
            cost = item == "income_tax" or (
                item is not None and item in ITEMS and ITEMS[item].kind is ItemKind.COST
            )
            side = -1 if cost else 1 if item == "revenue" else _SIDES.get(subject(label), np.nan)
            amounts = lines.values[line]
            # Costs of both signs leave open which is the credit.
            running = running + side * (np.abs(amounts) if lines.direction(line) else amounts * np.nan)
        line += 1
