"""Whose accounts each sheet holds. A name that heads two sets of accounts is the firm's, not a client's."""

import re
from collections import defaultdict
from math import isclose

from finaudit.readers.headings import phrase
from finaudit.readers.sheets.accounts import Accounts
from finaudit.readers.statements.titles import YEAR, has_legal_form, is_adviser, name_in, names_in

_FEWEST_FIGURES = 4


def companies_of(sheets: list[Accounts]) -> list[str]:
    """The company of each, in the workbook's order; "" where nothing names it."""
    tabs, titles = {}, {}
    headed = defaultdict(list)
    for one in sheets:
        years = re.findall(YEAR, " ".join(one.periods))
        corner = one.sheet.head.header[:1] if has_legal_form("".join(one.sheet.head.header[:1])) else ()
        tabs[one] = name_in(re.sub(r" \(\d\)$", "", one.sheet.name), years)
        titles[one] = names_in([*one.sheet.head.titles, *corner], one.sheet.name, years)
        for name in titles[one] or [""]:
            headed[phrase(name)].append(one)

    def differ(one: Accounts, other: Accounts) -> bool:
        same_year = one.periods[one.latest] == other.periods[other.latest]
        named_apart = tabs[one] and tabs[other] and phrase(tabs[one]) != phrase(tabs[other])
        return one is not other and one.is_like(other) and bool(same_year or named_apart)

    shared = {
        name: len(group)
        for name, group in headed.items()
        if any(differ(one, other) for one in group[:6] for other in group)
    }
    spellings: dict[str, str] = {}
    companies: list[str] = []
    for one in sheets:
        name = min(titles[one], key=lambda name: shared.get(phrase(name), 0), default="")
        group, tab = headed[phrase(name)], tabs[one]
        on_tab = phrase(name).split()[:1] == phrase(tab).split()[:1]
        # Two versions of one company's accounts may have any tabs. They stay together, and are asked about.
        versions = len(group) == 2 and has_legal_form(name) and not is_adviser(name)
        versions = versions and not all(has_legal_form(tabs[each]) for each in group) and _alike(*group)
        nameless = not name and any(differ(one, other) for other in sheets)
        if tab and (nameless or (phrase(name) in shared and not on_tab and not versions)):
            name = tab
        name = name or next(reversed(companies), "")
        companies.append(spellings.setdefault(phrase(name), name))
    named = {name for name in companies if name}
    return [named.copy().pop()] * len(sheets) if len(named) == 1 else companies


def _alike(one: Accounts, other: Accounts) -> bool:
    """Whether the figures could be one company's: an audit changes some lines, and leaves others be."""
    if (one.sheet.unit, one.sheet.currency) != (other.sheet.unit, other.sheet.currency):
        return True
    pairs = [
        (abs(one.amounts[item][row]), abs(other.amounts[item][other.periods.index(period)]))
        for item in one.items.keys() & other.items.keys()
        for row, period in enumerate(one.periods)
        if period in other.periods
    ]
    near = [isclose(here, there, rel_tol=0.05) for here, there in pairs if here > 0 and there > 0]
    return len(near) < _FEWEST_FIGURES or 3 * sum(near) >= len(near)
