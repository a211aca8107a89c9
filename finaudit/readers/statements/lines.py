"""What the lines of a statement stand for, where that depends on the heading above them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from finaudit.readers.values.currencies import stated_currencies
from finaudit.readers.values.periods import parse_period
from scoring.statements.items import item_named
from scoring.statements.units import stated_unit

_NO_COMPANY = re.compile(
    r"statement|balance sheet|profit|income|cash flow|figures|accounts|report"
    r"|audited|prepared| end(ed|ing)|\d{4}|[,\d]$|[:=]|^\W|^(?:line ?item|item|column \d+)s?$",
    re.IGNORECASE,
)
_MOVEMENTS = re.compile(
    r"(?!net).*(?:operating activities|(?:changes?|movements?) in|cash flows? statement|of cash flows)", re.I
)
_BORROWINGS = re.compile(r"(?:interest.bearing |bank )?(?:loans and borrowings|borrowings|loans|debt)", re.I)
_WORKING_CAPITAL = ("receivables", "inventory", "payables")
_item = lru_cache(maxsize=4096)(item_named)


def company_in(titles: Iterable[str]) -> str | None:
    """The first title that may be a company's name."""
    names = (
        t
        for t in titles
        if not (_NO_COMPANY.search(t) or stated_unit(t) or stated_currencies([t]) or parse_period(t))
    )
    return next((name for name in names if name and not _item(name)), None)


def full_labels(labels: Sequence[str], valued: np.ndarray, amounts: np.ndarray) -> list[str]:
    """Each label as it would have to be written without its heading.

    Args:
        valued: False for headings.
        amounts: One period's amounts, which show whether a line without a name is its section's total.
    """
    result, heading, total, movements = [], "", 0.0, False
    for label, has_amount, amount in zip(labels, valued.tolist(), amounts.tolist(), strict=True):
        section, item = _item(heading) or "", _item(label)
        closes = not label or label.casefold().startswith(("total", "subtotal"))
        if not has_amount:
            if label and (item not in _WORKING_CAPITAL):
                heading, total = label, 0.0
                movements = bool(_MOVEMENTS.match(label)) or (movements and not item)
        elif closes and not item and section and abs(amount - total) <= 0.005 * abs(total):
            label = f"Total {heading[0].lower()}{heading[1:]}"
        elif movements and item in _WORKING_CAPITAL:
            label = f"Change in {label.lower()}"
        elif section.startswith("noncurrent") and item in _WORKING_CAPITAL:
            label = f"Non-current {label.lower()}"
        elif section.endswith("current_liabilities") and _BORROWINGS.fullmatch(label):
            label = "Current borrowings" if section == "current_liabilities" else "Non-current borrowings"
        if has_amount:
            total += amount if amount == amount else 0
            movements &= item not in ("operating_cash_flow", "total_assets")
            heading = "" if closes else heading
        result.append(label)
    return result


def stacked_companies(labels: Sequence[str], valued: np.ndarray, titles: Sequence[str]) -> list[str] | None:
    """Each line's company, where statements stand one below another, each under its company's name."""
    counts = Counter(labels)
    if sum(counts[label] > 1 for label in labels) < len(labels) / 2:
        return None
    opening = labels[int(valued.argmax())]
    owners: list[str] = []
    owner, above = None, list(titles)
    for label, has_amount in zip(labels, valued.tolist(), strict=True):
        if has_amount and label == opening:
            owner = company_in(above) or owner
        if has_amount:
            above = []
        elif counts[label] == 1:
            above.append(label)
        owners.append(owner or "")
    return owners if owners[int(valued.argmax())] and len(set(owners) - {""}) > 1 else None
