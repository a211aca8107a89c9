"""What each line of a statement stands for, where that depends on its heading or on what it adds up."""

import re

import numpy as np

from finaudit.readers.statements.lines import AddedLine, StatementLines, says_total, subject
from finaudit.readers.statements.sections import CURRENT_ASSETS, Section, find_sections
from scoring.statements.items import ITEMS, item_named

_MOVEMENTS = re.compile(
    r"(?!net).*(?:operating activities|(?:changes?|movements?) in|cash flows? statement|of cash flows)", re.I
)
_WORKING_CAPITAL = ("receivables", "inventory", "payables")
_LOANS = re.compile(
    r"(?!.*(?:lease|director|interest on)).*\b(?:loans?|borrowings?|debt|overdrafts?|mortgage)\b"
)
_EARNINGS = re.compile(
    r".*(?:retained (?:earnings|profits?)|profit (?:and|&) loss|p ?& ?l\b"
    r"|current year(?:'s)? (?:earnings|profit))"
    r"|(?:net )?(?:income|profit)(?:/? ?\(loss\))?(?: for the (?:financial )?(?:year|period))?$"
)
# Lines that together are one line item, by their section.
_FAMILIES = {
    "current_assets": (
        "cash",
        re.compile(
            r"(?!.*(?:restricted|investments|charges))(?:.*\b(?:cash|bank|checking|chequing|savings)\b)"
        ),
    ),
    "current_liabilities": ("short_term_debt", _LOANS),
    "noncurrent_liabilities": ("long_term_debt", _LOANS),
    "long_term_creditors": ("long_term_debt", _LOANS),
    "equity": ("retained_earnings", _EARNINGS),
}
_NOT_SALES = re.compile(r"\b(?:other|interest|grants?|sundry)\b", re.IGNORECASE)


def complete_labels(lines: StatementLines) -> None:
    """Join a label to the heading that begins it: "Creditors", then "Amounts falling due within one year"."""
    heading = side = ""
    for line, label in enumerate(lines.labels):
        if subject(label) and not item_named(label):
            joined = (f"{heading.rstrip(':')} {label}", f"{label} {side}")
            wanted = ("current_", "noncurrent_", "long_term_", "receivables", "capital_employed")
            lines.names[line] = next((n for n in joined if (item_named(n) or "").startswith(wanted)), label)
        if label and not lines.valued[line]:
            heading = label if lines.names[line] == label else heading
            side = next(iter(re.findall(r"^(?:assets|liabilities)", label.casefold())), side)


def name_lines(lines: StatementLines) -> list[Section]:
    """Give the lines their full names, and add the totals that are not printed, in place."""
    _name_movements(lines)
    sections = find_sections(lines)
    placed = set[int]()
    for section in sections:
        if section.item in _FAMILIES:
            _gather_family(lines, section)
        for line in section.lines:
            if lines.valued[line] and line not in placed:
                placed.add(line)
                _name_within(lines, line, section)
        _name_total(lines, section)
    _name_by_parts(lines)
    _name_sales(lines)
    _count_bank_as_current(lines)
    return sections


def _total_label(item: str) -> str:
    label = ITEMS[item].label
    return label if label.startswith("Total") else f"Total {label[0].lower()}{label[1:]}"


def _set_apart(lines: StatementLines, line: int, within: str) -> None:
    """So that the line is not taken for the line item that its label alone would be."""
    lines.names[line] = f"{lines.names[line]} (in {within.rstrip(':')})"


def _add(lines: StatementLines, item: str, parts: list[int], within: str) -> None:
    lines.added.append(AddedLine(_total_label(item), lines.total_of(parts), tuple(parts)))
    for line in range(lines.spans.get(parts[0], parts[0]), parts[-1] + 1):
        if lines.valued[line] and lines.item(line) == item:
            _set_apart(lines, line, within)


def _has(lines: StatementLines, item: str) -> bool:
    stated = any(lines.valued[line] and lines.item(line) == item for line in range(len(lines)))
    return stated or any(item_named(added.label) == item for added in lines.added)


def _name_movements(lines: StatementLines) -> None:
    """Receivables in a cash flow statement are their change."""
    movements = False
    for line, label in enumerate(lines.names):
        item = lines.item(line)
        if not lines.valued[line]:
            if label and item not in _WORKING_CAPITAL:
                movements = bool(_MOVEMENTS.match(label)) or (movements and not item)
        elif movements and item in _WORKING_CAPITAL:
            lines.names[line] = f"Change in {label.lower()}"
        else:
            movements &= item not in ("operating_cash_flow", "total_assets")


def _name_within(lines: StatementLines, line: int, section: Section) -> None:
    """Tax among the creditors is no expense, and stock in the cost of sales no balance."""
    if not (item := lines.item(line)) or section.item == "operating_cash_flow":
        return
    if section.item.startswith(("noncurrent", "long_term_creditors")) and item in _WORKING_CAPITAL:
        lines.names[line] = f"Non-current {lines.names[line].lower()}"
    elif ITEMS[item].is_flow != ITEMS[section.item].is_flow:
        _set_apart(lines, line, lines.names[section.heading])


def _name_total(lines: StatementLines, section: Section) -> None:
    heading, item = lines.names[section.heading], section.item
    own = [line for line in section.lines if lines.valued[line] and lines.item(line) == item]
    if own and item in ("receivables", "payables"):  # Trade debtors say more than all debtors.
        return
    if section.total is not None:
        if lines.item(section.total) != item:
            named = f"Total {heading.lower().rstrip(':')}"
            lines.names[section.total] = named if item_named(named) == item else _total_label(item)
        for line in own:
            if not says_total(lines.names[line]) or line not in lines.sums:
                _set_apart(lines, line, heading)
    elif section.parts and list(section.parts) != own:
        stated = (line for line in range(len(lines)) if lines.valued[line] and line not in section.lines)
        if all(lines.item(line) != item for line in stated):
            _add(lines, item, list(section.parts), heading)


def _gather_family(lines: StatementLines, section: Section) -> None:
    item, pattern = _FAMILIES[section.item]
    heading = lines.names[section.heading]
    if any(item_named(added.label) == item and added.parts[0] in section.lines for added in lines.added):
        return
    members, line = list[int](), section.end - 1
    while line > section.heading:
        fits = lines.counted[line] and (lines.item(line) == item or pattern.match(subject(lines.names[line])))
        if fits and lines.item(line) != section.item:
            members.insert(0, line)
            line = lines.spans.get(line, line)
        line -= 1
    if any(lines.item(line) == "accumulated_deficit" for line in section.lines):
        return  # Its sign is not that of the other lines.
    if members[1:] or (members and lines.item(members[0]) != item and item == "retained_earnings"):
        _add(lines, item, members, heading)
    elif members and lines.item(members[0]) != item:
        alone = {"short_term_debt": "Current borrowings", "long_term_debt": "Non-current borrowings"}
        lines.names[members[0]] = alone.get(item, ITEMS[item].label)


def _name_by_parts(lines: StatementLines) -> None:
    """A total with no heading and no known label, whose parts say what it is."""
    for total, found in lines.sums.items():
        parts = {lines.item(part) for part in found.parts} - {None}
        if lines.item(total) or len(parts) < 2 or -1 in found.signs:
            continue
        following = next(
            (lines.item(line) for line in range(total + 1, len(lines)) if lines.counted[line]), None
        )
        plain = all(lines.direction(part) >= 0 for part in found.parts)
        if parts <= CURRENT_ASSETS and plain and following not in CURRENT_ASSETS:
            item = "current_assets"
        elif {"issued_capital", "retained_earnings"} == parts:
            item = "equity"
        else:
            continue
        if not _has(lines, item):
            lines.names[total] = _total_label(item)


def _name_sales(lines: StatementLines) -> None:
    """Revenue is what the gross profit adds before it deducts, under whatever labels."""
    for total, found in lines.sums.items():
        if lines.item(total) not in ("gross_profit", "gross_loss") or len(found.parts) < 2:
            continue
        signed = list(zip(found.parts, found.signs, strict=True))
        costs = [part for part, _ in signed if lines.item(part) == "cost_of_sales"]
        costs += [added.parts[0] for added in lines.added if item_named(added.label) == "cost_of_sales"]
        costs += [part for part, sign in signed if sign * lines.direction(part) < 0]
        sales = [(part, sign) for part, sign in signed if costs and part < costs[0]]
        parts = [part for part, _ in sales]
        gathered = any(item_named(added.label) == "revenue" for added in lines.added)
        if not sales or gathered or any(sign < 0 for _, sign in sales):
            continue
        stated = [part for part in parts if lines.item(part) == "revenue"]
        if stated and (parts == stated or stated[0] in lines.spans):
            continue
        if len(parts) == 1 and parts[0] in lines.sums and says_total(lines.names[parts[0]]):
            inner = lines.sums[parts[0]].parts
            if any(_NOT_SALES.search(lines.names[part]) for part in inner) and _has(lines, "revenue"):
                continue
        elif any(_NOT_SALES.search(lines.names[part]) for part in parts) and _has(lines, "revenue"):
            continue
        _add(lines, "revenue", parts, "revenue")


def _count_bank_as_current(lines: StatementLines) -> None:
    """Xero prints the bank accounts beside the current assets, and leaves them out of that total."""
    for total, found in lines.sums.items():
        items = {lines.item(part): part for part in found.parts}
        if lines.item(total) == "total_assets" and {"cash", "current_assets"} <= items.keys():
            parts = sorted((items["cash"], items["current_assets"]))
            lines.added.append(AddedLine(_total_label("current_assets"), lines.total_of(parts), tuple(parts)))
            lines.names[items["current_assets"]] += " (without bank)"
    lines.added[:] = [added for added in lines.added if not np.isnan(added.values).all()]
